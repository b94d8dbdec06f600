"""Submitting, reading and cancelling jobs."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import ColumnElement, select, update
from sqlalchemy.orm import Session

from fewmask_server.database import now
from fewmask_server.errors import Conflict, NotFound
from fewmask_server.jobs.schemas import Job, JobKind, JobLane
from fewmask_server.jobs.tables import JobRow
from fewmask_server.jobs.workers import live_workers
from fewmask_server.users.access import MISSING_OR_HIDDEN, Caller, Role, require_role

LANES: Mapping[JobKind, JobLane] = {
    "train": "training",
    "prelabel": "training",
    "learn": "training",
    "propagate": "serving",
    "plan": "files",
    "import": "files",
    "export": "files",
}
_MAY_CANCEL: Mapping[JobLane, Role] = {
    "training": Role.ADMIN,
    "files": Role.REVIEWER,
    "serving": Role.REVIEWER,
}


def submit(
    session: Session, kind: JobKind, project_id: int, user_id: int | None, params: Mapping[str, Any]
) -> Job:
    """Adds a job in the caller's transaction. Workers hear of it only once that commits."""
    row = JobRow(kind=kind, lane=LANES[kind], project_id=project_id, user_id=user_id, params=dict(params))
    session.add(row)
    session.flush()
    return describe(session, row)


def describe(session: Session, row: JobRow) -> Job:
    job = Job.model_validate(row)
    if row.state == "queued" and row.lane == "serving":
        job.message = job.message or "Waiting for its turn"
    elif row.state == "queued":
        if not any(worker.lane == row.lane for worker in live_workers(session)):
            job.message = f"Waiting: no {row.lane} worker is running. Start one with `fewmask worker`."
        elif not row.message:
            job.message = "Waiting for a free worker"
    return job


def find_job(session: Session, user: Caller, job_id: int, needed: Role = Role.ANNOTATOR) -> JobRow:
    row = session.get(JobRow, job_id)
    if row is None:
        raise NotFound(MISSING_OR_HIDDEN)
    # Import and export reports are for those who may import and export.
    require_role(session, user, row.project_id, needed)
    if row.lane == "files":
        require_role(session, user, row.project_id, Role.REVIEWER)
    return row


def list_jobs(
    session: Session,
    project_id: int,
    role: Role,
    kind: JobKind | None,
    before: int | None,
    limit: int,
    *,
    all_unfinished: bool,
) -> list[Job]:
    query = select(JobRow).where(JobRow.project_id == project_id).order_by(JobRow.id.desc())
    if not role.covers(Role.REVIEWER):
        query = query.where(JobRow.lane != "files")
    # Nobody asked for a learner, each changed option makes a plan, and each key press a propagation.
    query = query.where(JobRow.kind == kind if kind else JobRow.kind.not_in(["learn", "plan", "propagate"]))
    if before is not None:
        query = query.where(JobRow.id < before)
    rows = list(session.scalars(query.limit(limit)))
    if all_unfinished and rows:
        rows += session.scalars(query.where(JobRow.id < rows[-1].id, JobRow.finished_at.is_(None)))
    return [describe(session, row) for row in rows]


def has_job(session: Session, project_id: int, kind: JobKind, *states: str) -> bool:
    query = select(JobRow.id).where(JobRow.project_id == project_id, JobRow.kind == kind)
    return session.scalar(query.where(JobRow.state.in_(states)).limit(1)) is not None


def has_unstarted_job(session: Session, project_id: int, kind: JobKind) -> bool:
    query = select(JobRow.id).filter_by(project_id=project_id, kind=kind, state="queued", attempt=0)
    return session.scalar(query.limit(1)) is not None


def cancel(session: Session, user: Caller, job_id: int) -> Job:
    row = find_job(session, user, job_id)
    if not (row.lane == "serving" and row.user_id == user.id):
        require_role(session, user, row.project_id, _MAY_CANCEL[row.lane])
    cancel_where(session, JobRow.id == job_id)
    session.refresh(row)
    if not row.cancel_requested:
        raise Conflict(f"The job has already {row.state}, so there is nothing to cancel.")
    return describe(session, row)


def cancel_training(session: Session, project_id: int) -> None:
    """For a project that goes to the trash: its jobs would hold the lane, out of everyone's reach."""
    cancel_where(session, (JobRow.project_id == project_id) & (JobRow.lane != "files"))


def cancel_where(session: Session, which: ColumnElement[bool]) -> None:
    """A waiting job is cancelled at once. A running one is flagged, and its worker stops it."""
    flag = update(JobRow).where(which).values(cancel_requested=True)
    session.execute(
        flag.where(JobRow.state == "queued").values(state="cancelled", message="Cancelled", finished_at=now())
    )
    session.execute(flag.where(JobRow.state == "running"))
