"""Which workers are there. Each writes its own row every few seconds."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import get_args

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from fewmask_server.jobs.schemas import Job, Lane, LaneLoad, Worker, Workers
from fewmask_server.jobs.tables import JobRow, WorkerRow
from fewmask_server.users.access import Caller, Role, role_in

_GONE_AFTER = timedelta(seconds=15)
_FORGOTTEN_AFTER = timedelta(hours=1)
_MOST_LISTED = 100
_WAITING = {"training": "Training and pre-labelling", "files": "Imports and exports"}


def database_time(session: Session) -> datetime:
    """Leases go by this one clock, since the workers' machines may disagree."""
    moment = session.scalars(select(func.current_timestamp())).one()
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def check_in(session: Session, worker_id: str, host: str, lane: Lane, device: str) -> None:
    moment = database_time(session)
    session.merge(WorkerRow(id=worker_id, host=host, lane=lane, device=device, seen_at=moment))
    session.execute(delete(WorkerRow).where(WorkerRow.seen_at < moment - _FORGOTTEN_AFTER))


def live_workers(session: Session) -> Sequence[WorkerRow]:
    recent = WorkerRow.seen_at > database_time(session) - _GONE_AFTER
    return session.scalars(select(WorkerRow).where(recent).order_by(WorkerRow.host, WorkerRow.id)).all()


def overview(session: Session, user: Caller) -> Workers:
    workers = live_workers(session)
    active = select(JobRow).where(JobRow.state.in_(("queued", "running"))).order_by(JobRow.id)
    jobs = session.scalars(active).all()
    roles = {project_id: role_in(session, user, project_id) for project_id in {j.project_id for j in jobs}}
    visible = [job for job in jobs if (role := roles[job.project_id]) and role.covers(Role.REVIEWER)]
    running = {job.worker_id: job.id for job in visible if job.state == "running"}
    lanes = [
        LaneLoad(
            lane=lane,
            workers=sum(worker.lane == lane for worker in workers),
            running=sum(job.lane == lane and job.state == "running" for job in jobs),
            queued=sum(job.lane == lane and job.state == "queued" for job in jobs),
        )
        for lane in get_args(Lane)
    ]
    warnings = [
        f"{_WAITING[load.lane]} will wait: no {load.lane} worker is running. "
        f"Start one with `fewmask worker --lane {load.lane}`."
        for load in lanes
        if not load.workers
    ]
    return Workers(
        workers=[
            Worker(
                id=w.id,
                host=w.host if user.is_admin else "",
                lane=w.lane,
                device=w.device,
                job_id=running.get(w.id),
                seen_at=w.seen_at,
            )
            for w in workers
        ],
        lanes=lanes,
        queue=[Job.model_validate(job) for job in visible[:_MOST_LISTED]],
        warning=" ".join(warnings) or None,
    )
