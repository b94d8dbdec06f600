"""Tells Celery workers of waiting jobs. A message holds only an id, and losing one costs a few seconds."""

from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit

from sqlalchemy import select, update

from fewmask_server.database import Database
from fewmask_server.jobs import leases
from fewmask_server.jobs.schemas import Lane
from fewmask_server.jobs.tables import JobRow
from fewmask_server.jobs.workers import database_time, live_workers

TASK = "fewmask.run"
_SEND_AGAIN_AFTER = timedelta(seconds=5)


def queue_name(lane: Lane) -> str:
    return f"fewmask-{lane}"


def celery_app(redis_url: str) -> Any:
    from celery import Celery

    app = Celery("fewmask", broker=redis_url, set_as_current=False)
    app.conf.update(
        accept_content=["json"],
        task_ignore_result=True,
        task_publish_retry=False,
        # Celery's default trusts any certificate. Options in the address replace this one.
        broker_use_ssl={"ssl_cert_reqs": "required"} if urlsplit(redis_url).scheme == "rediss" else False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_transport_options={"socket_connect_timeout": 2, "socket_keepalive": True},
        # Messages are acknowledged on receipt, so Redis never starts a long job a second time: leases decide.
        task_acks_late=False,
        worker_disable_prefetch=True,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
        worker_redirect_stdouts=False,
    )
    return app


class Dispatcher:
    """Runs beside the requests and never in one, so that nobody waits for Redis while it is down."""

    def __init__(self, database: Database, redis_url: str) -> None:
        self._database, self._redis_url = database, redis_url
        self._app: Any = None

    def send_waiting(self) -> None:
        due = self._due()
        if not due:
            return
        self._app = self._app or celery_app(self._redis_url)
        limits = {"socket_connect_timeout": 2, "socket_timeout": 5, "max_retries": 0}
        with self._app.connection_for_write(transport_options=limits) as connection:
            for job_id, lane in due:
                self._app.send_task(TASK, [job_id], queue=queue_name(lane), connection=connection)
        with self._database.write() as session:
            sent = update(JobRow).where(
                JobRow.id.in_([job_id for job_id, _ in due]), JobRow.state == "queued"
            )
            session.execute(sent.values(sent_at=database_time(session)))

    def _due(self) -> list[tuple[int, Lane]]:
        """New jobs, and those that a free worker should have taken by now."""
        with self._database.read() as session:
            waiting = leases.waiting(session)
            if not waiting:
                return []
            busy = set(session.scalars(select(JobRow.worker_id).where(JobRow.state == "running")))
            free = {worker.lane for worker in live_workers(session) if worker.id not in busy}
            overdue = database_time(session) - _SEND_AGAIN_AFTER
        return [
            (job, lane) for job, lane, sent in waiting if sent is None or (sent < overdue and lane in free)
        ]
