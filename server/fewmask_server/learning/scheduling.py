"""Starts a learner where one is due, and has it give way to the jobs that people start."""

from datetime import timedelta

from sqlalchemy import Select, delete, select, update
from sqlalchemy.orm import Session

from fewmask_server.database import Database, lock, now
from fewmask_server.jobs import leases
from fewmask_server.jobs import service as jobs
from fewmask_server.jobs.tables import JobRow
from fewmask_server.jobs.workers import live_workers
from fewmask_server.learning.tables import LearningRow
from fewmask_server.projects.tables import Project

_LEARNERS = JobRow.kind == "learn"
_UNFINISHED = JobRow.finished_at.is_(None)
_HAS_JOB = select(JobRow.id).where(JobRow.project_id == LearningRow.project_id, JobRow.lane == "training")
_DUE = (
    select(LearningRow.project_id)
    .join(Project)
    .where(LearningRow.enabled, LearningRow.due, Project.deleted_at.is_(None))
    # A person's job on the same project goes first, and the learner then goes on from its model.
    .where(~_HAS_JOB.where(_UNFINISHED).exists())
)
_FAILED = _HAS_JOB.where(_LEARNERS, JobRow.state == "failed")
_PAUSE_AFTER_FAILING = timedelta(minutes=10)
_WATCHED_FOR = timedelta(minutes=1)


def _due() -> Select[int]:
    """What made a learner fail would most likely do so again, so it waits for new labels, and for a while."""
    lately = _FAILED.where(JobRow.finished_at > now() - _PAUSE_AFTER_FAILING)
    return _DUE.where(~_FAILED.exists() | (LearningRow.changed & ~lately.exists()))


def learn_where_due(database: Database) -> None:
    """Every API process calls this; the lock lets only one of them act."""
    with database.read() as session:
        if not session.scalar(_due().limit(1)) and not _in_the_way(session):
            return
    with database.write() as session:
        lock(session, "learners")
        for job_id in _in_the_way(session):
            jobs.cancel_where(session, JobRow.id == job_id)
        for project_id in session.scalars(_due()).all():
            session.execute(delete(JobRow).where(_LEARNERS, JobRow.project_id == project_id))
            session.execute(update(LearningRow).filter_by(project_id=project_id).values(changed=False))
            jobs.submit(session, "learn", project_id, None, {})


def _in_the_way(session: Session) -> list[int]:
    """Running learners whose project has a person's job, and one for each such job that has no worker."""
    others = select(JobRow.project_id, JobRow.state).where(
        JobRow.state.in_(("queued", "running")), ~_LEARNERS
    )
    asked = session.execute(others.where(JobRow.lane == "training")).all()
    if not asked:
        return []
    learners = session.scalars(select(JobRow).where(_LEARNERS, JobRow.state == "running")).all()
    projects = {job.project_id for job in asked}
    staying = [each for each in learners if not each.cancel_requested and each.project_id not in projects]
    stations = sum(worker.lane == "training" for worker in live_workers(session))
    kept = {each.id for each in staying[: max(stations - len(asked), 0)]}
    return [each.id for each in learners if not each.cancel_requested and each.id not in kept]


def somebody_watches(session: Session) -> bool:
    """Whether a person has just had objects carried on. A longer run has to share the CPU."""
    running = select(JobRow.id).where(JobRow.state == "running", JobRow.lane == "serving")
    return session.scalar(running.where(JobRow.created_at > now() - _WATCHED_FOR).limit(1)) is not None


def another_waits(session: Session) -> bool:
    """Whether a job, or another project's learner, has waited for so long that no worker can be free."""
    return leases.is_overdue(session, JobRow.lane == "training")
