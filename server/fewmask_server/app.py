"""Puts the features together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress
from importlib.metadata import version

from fastapi import FastAPI

from fewmask_server import background
from fewmask_server.annotations import routes as annotations
from fewmask_server.context import Context
from fewmask_server.dashboard import routes as dashboard
from fewmask_server.database.migrate import migrate
from fewmask_server.error_replies import add_error_replies
from fewmask_server.errors import Busy, ErrorBody
from fewmask_server.exchange import routes as exchange
from fewmask_server.following import routes as following
from fewmask_server.frontend import BUILT, Frontend
from fewmask_server.gallery import routes as gallery
from fewmask_server.images import routes as images
from fewmask_server.jobs import routes as jobs
from fewmask_server.learning import routes as learning
from fewmask_server.models import routes as models
from fewmask_server.operations import routes as operations
from fewmask_server.predictions import routes as predictions
from fewmask_server.projects import routes as projects
from fewmask_server.queue import routes as queue
from fewmask_server.security import protect
from fewmask_server.sequences import routes as sequences
from fewmask_server.sequences.upgrading import place_stored_frames
from fewmask_server.settings import Settings
from fewmask_server.trash import routes as trash
from fewmask_server.users import routes as users
from fewmask_server.windows import routes as windows

# After an upgrade: how long a start may wait for old frames to join their sequences. A chore does the rest.
_PLACING_SECONDS = 5

# Routes are tried in order, so the busiest come first.
FEATURES = (
    predictions,
    annotations,
    gallery,
    queue,
    images,
    sequences,
    following,
    windows,
    projects,
    dashboard,
    trash,
    exchange,
    jobs,
    models,
    learning,
    users,
    operations,
)


def create_app(settings: Settings) -> FastAPI:
    """Touches no database until it starts, so its OpenAPI document can be had without one."""
    context = Context.open(settings)
    app = FastAPI(
        title="Fewmask",
        version=version("fewmask"),
        lifespan=_lifespan,
        generate_unique_id_function=lambda route: route.name,
        responses={"4XX": {"model": ErrorBody, "description": "Refused: `detail` gives the cause and cure."}},
        # FastAPI's pages load scripts from the internet. The frontend has its own /docs.
        docs_url=None,
        redoc_url=None,
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
    )
    app.state.context = context
    for feature in FEATURES:
        app.include_router(feature.router)
    app.router.default = Frontend(BUILT)
    add_error_replies(app)
    protect(app, context)
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    with closing(app.state.context) as context:
        migrate(context.database)
        with suppress(Busy):
            place_stored_frames(context, _PLACING_SECONDS)
        with background.running(app, context):
            yield
