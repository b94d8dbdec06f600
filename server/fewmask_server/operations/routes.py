"""What load balancers and monitoring ask."""

from typing import Literal

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from pydantic import BaseModel

from fewmask_server.context import AppContext
from fewmask_server.errors import Busy
from fewmask_server.operations.readiness import Readiness, can_serve, readiness
from fewmask_server.users.access import CurrentUser

router = APIRouter(tags=["operations"])


class Health(BaseModel):
    status: Literal["ok"]


@router.get("/health")
async def health(context: AppContext, ready: bool = False) -> Health:
    """The process is alive. With `ready=true`: so are its database and its file store. Needs no token."""
    if ready and not await run_in_threadpool(can_serve, context):
        raise Busy(
            "The database or the file store is out of reach; the server's log says why.", retry_after=5
        )
    return Health(status="ok")


@router.get("/api/ready", responses={503: {"model": Readiness}})
def get_readiness(context: AppContext, _: CurrentUser, response: Response) -> Readiness:
    """The state of each service that the server depends on."""
    state = readiness(context)
    response.status_code = 200 if state.ready else 503
    return state


@router.get("/api/metrics", response_class=PlainTextResponse)
def get_metrics(request: Request, _: CurrentUser) -> Response:
    """Prometheus metrics. Any account may read them, so that a scraper needs no access to a project."""
    return Response(request.app.state.metrics.render(), media_type=CONTENT_TYPE_PLAIN_0_0_4)
