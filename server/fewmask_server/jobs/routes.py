from typing import Annotated

from fastapi import APIRouter, Query

from fewmask_server.context import AppContext
from fewmask_server.fields import Id
from fewmask_server.jobs import service, workers
from fewmask_server.jobs.schemas import Job, JobKind, Workers
from fewmask_server.users.access import CurrentUser, Role, require_role

router = APIRouter(prefix="/api", tags=["jobs"])


@router.get("/projects/{project_id}/jobs")
def list_jobs(
    context: AppContext,
    user: CurrentUser,
    project_id: Id,
    kind: JobKind | None = None,
    before: Id | None = None,
    limit: Annotated[int, Query(ge=1, le=100)] = 20,
    all_unfinished: Annotated[bool, Query(description="Add older jobs that still wait or run.")] = False,
) -> list[Job]:
    """The project's jobs, newest first."""
    with context.database.read() as session:
        role = require_role(session, user, project_id, Role.ANNOTATOR)
        return service.list_jobs(
            session, project_id, role, kind, before, limit, all_unfinished=all_unfinished
        )


@router.get("/jobs/{job_id}")
def get_job(context: AppContext, user: CurrentUser, job_id: Id) -> Job:
    with context.database.read() as session:
        return service.describe(session, service.find_job(session, user, job_id))


@router.post("/jobs/{job_id}/cancel")
def cancel_job(context: AppContext, user: CurrentUser, job_id: Id) -> Job:
    with context.database.write() as session:
        return service.cancel(session, user, job_id)


@router.get("/workers")
def list_workers(context: AppContext, user: CurrentUser) -> Workers:
    """Workers, their devices and the queue. Only admins of the server see host names."""
    with context.database.read() as session:
        return workers.overview(session, user)
