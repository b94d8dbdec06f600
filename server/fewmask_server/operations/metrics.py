"""Prometheus metrics. They hold counts only: no name of a project, person or file."""

from collections.abc import Iterator
from typing import get_args

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from sqlalchemy import func, select

from fewmask_server.database import Database, now
from fewmask_server.jobs.schemas import JobState, Lane
from fewmask_server.jobs.tables import JobRow
from fewmask_server.jobs.workers import live_workers

_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)


class Metrics:
    """Requests and memory are this process's. Jobs and workers are the whole installation's."""

    def __init__(self, database: Database) -> None:
        self._registry = CollectorRegistry()
        self._requests = Counter(
            "fewmask_requests", "Requests answered.", ["route", "status"], registry=self._registry
        )
        self._seconds = Histogram(
            "fewmask_request_seconds", "Time to answer.", ["route"], registry=self._registry, buckets=_SECONDS
        )
        ProcessCollector(registry=self._registry)
        self._registry.register(_Queue(database))

    def count_request(self, route: str, status: int, seconds: float) -> None:
        self._requests.labels(route, status).inc()
        self._seconds.labels(route).observe(seconds)

    def render(self) -> bytes:
        return generate_latest(self._registry)


class _Queue(Collector):
    def __init__(self, database: Database) -> None:
        self._database = database

    def collect(self) -> Iterator[GaugeMetricFamily]:
        jobs = GaugeMetricFamily("fewmask_jobs", "Jobs in each state.", labels=["lane", "state"])
        waited = GaugeMetricFamily(
            "fewmask_queue_wait_seconds", "Age of the oldest queued job.", labels=["lane"]
        )
        workers = GaugeMetricFamily("fewmask_workers", "Workers that are alive.", labels=["lane"])
        group = (JobRow.lane, JobRow.state)
        with self._database.read() as session:
            rows = session.execute(select(*group, func.count(), func.min(JobRow.created_at)).group_by(*group))
            found = {(lane, state): (count, oldest) for lane, state, count, oldest in rows}
            alive = [worker.lane for worker in live_workers(session)]
        moment = now()
        for lane in get_args(Lane):
            for state in get_args(JobState):
                count, oldest = found.get((lane, state), (0, moment))
                jobs.add_metric([lane, state], count)
                if state == "queued":
                    waited.add_metric([lane], (moment - oldest).total_seconds())
            workers.add_metric([lane], alive.count(lane))
        yield from (jobs, waited, workers)
