"""The life of a job in a worker's hands. Every change is conditional on the attempt that the worker holds."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Literal

from sqlalchemy import ColumnElement, delete, or_, select, update
from sqlalchemy.orm import Session

from fewmask_server.database import Database, lock, now
from fewmask_server.jobs.schemas import JobKind, Lane
from fewmask_server.jobs.tables import JobRow, WorkerRow
from fewmask_server.jobs.workers import database_time

LEASE = timedelta(seconds=20)
MOST_ATTEMPTS = 3
# Without a pause, a two-second outage of the file store would use up every attempt.
_PAUSE_PER_CRASH = timedelta(seconds=2)
_TAKEN_WITHIN = timedelta(seconds=3)
# Built once: idle processes run it many times a second.
_ANY_QUEUED = select(JobRow.id).where(JobRow.state == "queued").limit(1)
_RELEASED = {"worker_id": None, "gpu": None, "lease_until": None, "sent_at": None, "seconds_left": None}


@dataclass(frozen=True)
class Claim:
    id: int
    attempt: int
    kind: JobKind
    project_id: int
    user_id: int | None
    params: dict[str, Any]
    seconds_spent: float
    """By earlier attempts."""
    curve: list[dict[str, Any]]
    result: dict[str, Any] | None = None
    """As far as earlier attempts got, for a job that keeps one as it goes."""

    def held(self) -> ColumnElement[bool]:
        return (JobRow.id == self.id) & (JobRow.attempt == self.attempt) & (JobRow.state == "running")


@dataclass(frozen=True)
class Outcome:
    """`failed` is final, since the request is at fault. `crashed` and `interrupted` are tried again."""

    state: Literal["succeeded", "failed", "cancelled", "crashed", "interrupted"]
    result: dict[str, Any] | None = None
    error: str | None = None


def ready(session: Session) -> ColumnElement[bool]:
    """Waiting jobs that may start now. On a waiting job, `lease_until` is the end of a pause."""
    paused_until = JobRow.lease_until
    return (JobRow.state == "queued") & or_(paused_until.is_(None), paused_until <= database_time(session))


def waiting(session: Session) -> list[tuple[int, Lane, datetime | None]]:
    """The id, lane and time last sent of each job that a worker may start: oldest first, learners last."""
    if session.connection().execute(_ANY_QUEUED).first() is None:
        return []
    query = select(JobRow.id, JobRow.lane, JobRow.sent_at).where(ready(session))
    query = query.order_by(JobRow.kind == "learn", JobRow.kind == "prelabel", JobRow.id)
    return [(job_id, lane, sent_at) for job_id, lane, sent_at in session.execute(query) if lane != "serving"]


def is_overdue(session: Session, which: ColumnElement[bool]) -> bool:
    """Whether such a job has waited for so long that no worker can be free."""
    overdue = JobRow.created_at < database_time(session) - _TAKEN_WITHIN
    query = select(JobRow.id).where(ready(session), which, overdue)
    return session.scalar(query.limit(1)) is not None


def claim(session: Session, job_id: int, worker_id: str, gpu: str | None = None) -> Claim | None:
    """None if another worker was quicker, the job was cancelled, or the GPU is taken."""
    if gpu:
        lock(session, f"gpu {gpu}")
        if session.scalar(select(JobRow.id).where(JobRow.gpu == gpu)):
            return None
    row = session.scalar(
        update(JobRow)
        .where(JobRow.id == job_id, ready(session))
        .values(
            state="running",
            attempt=JobRow.attempt + 1,
            worker_id=worker_id,
            gpu=gpu,
            lease_until=database_time(session) + LEASE,
            message="Starting",
        )
        .returning(JobRow)
    )
    if row is None:
        return None
    row.started_at = row.started_at or now()
    return Claim(
        row.id,
        row.attempt,
        row.kind,
        row.project_id,
        row.user_id,
        row.params,
        row.seconds_spent,
        row.curve,
        row.result,
    )


def renew(session: Session, claim: Claim, **progress: Any) -> bool:
    """Extends the lease and locks the job's row. False if the job was cancelled or is no longer held."""
    cancelled = session.scalar(
        update(JobRow)
        .where(claim.held())
        .values(lease_until=database_time(session) + LEASE, **progress)
        .returning(JobRow.cancel_requested)
        .execution_options(synchronize_session=False)
    )
    return cancelled is False


def finish(session: Session, claim: Claim, outcome: Outcome) -> None:
    """Records how the attempt ended, if it is still held."""
    _release(session, claim.held(), outcome)


def release_expired(database: Database) -> None:
    with database.read() as session:
        expired = JobRow.lease_until < database_time(session)
        if session.scalar(select(JobRow.id).where(JobRow.state == "running", expired).limit(1)) is None:
            return
    outcome = Outcome("crashed", error="Its worker stopped answering; it may have been killed or lost power.")
    with database.write() as session:
        _release(session, expired, outcome)


def release_process(session: Session, process_id: str, outcome: Outcome) -> None:
    """Frees the jobs of a worker process that is known to be gone, without waiting for their leases."""
    _release(session, JobRow.worker_id.startswith(f"{process_id}/"), outcome)
    session.execute(delete(WorkerRow).where(WorkerRow.id.startswith(f"{process_id}/")))


def _release(session: Session, which: ColumnElement[bool], outcome: Outcome) -> None:
    for row in session.scalars(
        select(JobRow).where(JobRow.state == "running", which).with_for_update()
    ).all():
        _settle(session, row, outcome)


def _settle(session: Session, row: JobRow, outcome: Outcome) -> None:
    for name, value in _RELEASED.items():
        setattr(row, name, value)
    row.crashes += outcome.state == "crashed"
    if outcome.state == "succeeded":
        row.state, row.result, row.fraction, row.message = "succeeded", outcome.result, 1.0, "Done"
    elif row.cancel_requested or outcome.state == "cancelled":
        row.state, row.message = "cancelled", "Cancelled"
    elif outcome.state == "failed":
        row.state, row.error, row.message = "failed", outcome.error, "Failed"
    elif row.crashes >= MOST_ATTEMPTS:
        row.state, row.message = "failed", "Failed"
        row.error = f"The job failed {MOST_ATTEMPTS} times. {outcome.error}"
    else:
        plan = "Will be tried again" if outcome.state == "crashed" else "Will go on later"
        row.state, row.message = "queued", f"{plan}. {outcome.error}"
        if outcome.state == "crashed":
            row.lease_until = database_time(session) + _PAUSE_PER_CRASH * row.crashes
        return
    row.finished_at = now()
