"""A worker process. It hears of jobs from Celery where there is a Redis, and else by polling the table."""

import logging
import socket
import sys
import threading
from collections.abc import Sequence
from queue import Empty, SimpleQueue

from fewmask_server import processes
from fewmask_server.context import Context
from fewmask_server.errors import Busy
from fewmask_server.jobs import broker, leases
from fewmask_server.jobs.periodic import repeat
from fewmask_server.jobs.schemas import Lane
from fewmask_server.jobs.workers import check_in
from fewmask_worker.runner import run_job
from fewmask_worker.scratch import clear_finished
from fewmask_worker.stations import Station, find_stations

logger = logging.getLogger(__name__)

_POLL_SECONDS = 0.04
_CHECK_IN_SECONDS = 4.0
_TIDY_SECONDS = 30.0


class Worker:
    def __init__(self, context: Context, process_id: str, lanes: Sequence[Lane]) -> None:
        self._context, self._process_id, self._lanes = context, process_id, lanes
        self._stations = [station for lane in lanes for station in find_stations(process_id, lane)]
        self._free: dict[Lane, SimpleQueue[Station]] = {lane: SimpleQueue() for lane in lanes}
        for station in self._stations:
            self._free[station.lane].put(station)
        self._taken: set[int] = set()
        self._stop = threading.Event()

    def serve(self) -> None:
        repeat(self._check_in, _CHECK_IN_SECONDS, self._stop)
        if "training" in self._lanes:
            repeat(self._tidy, _TIDY_SECONDS, self._stop)
        if self._context.settings.redis_url:
            self._consume(self._context.settings.redis_url)
        else:
            repeat(self._poll, _POLL_SECONDS, self._stop)
            threading.Event().wait()

    def hand_back(self) -> None:
        self._stop.set()
        outcome = leases.Outcome("interrupted", error="Its worker was shut down.")
        with self._context.database.write() as session:
            leases.release_process(session, self._process_id, outcome)

    def _check_in(self) -> None:
        with self._context.database.write() as session:
            for station in self._stations:
                check_in(session, station.id, socket.gethostname(), station.lane, station.device)

    def _tidy(self) -> None:
        clear_finished(self._context)

    def _poll(self) -> None:
        with self._context.database.read() as session:
            waiting = leases.waiting(session)
        for job_id, lane, _ in waiting:
            if lane not in self._free or job_id in self._taken:
                continue
            try:
                station = self._free[lane].get_nowait()
            except Empty:
                continue
            self._taken.add(job_id)
            threading.Thread(target=self._run, args=(station, job_id), name=station.id, daemon=True).start()

    def _consume(self, redis_url: str) -> None:
        (lane,) = self._lanes
        app = broker.celery_app(redis_url)

        def run(job_id: int) -> None:
            self._run(self._free[lane].get(), job_id)

        app.task(run, name=broker.TASK)
        # Celery would log each message, and its failures to reach Redis at every try.
        logging.getLogger("celery").setLevel(logging.WARNING)
        app.WorkController(
            hostname=f"{self._process_id}@{socket.gethostname()}",
            queues=[broker.queue_name(lane)],
            pool_cls="threads",
            concurrency=len(self._stations),
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        ).start()

    def _run(self, station: Station, job_id: int) -> None:
        try:
            if not self._stop.is_set():
                run_job(self._context, station, job_id, in_child=station.lane == "training")
        except Busy as error:
            logger.warning("Job %s could not be claimed yet: %s", job_id, error)
            self._stop.wait(1)
        finally:
            self._taken.discard(job_id)
            self._free[station.lane].put(station)


def main() -> None:
    context, orders = processes.receive_orders()
    worker = Worker(context, orders["process_id"], orders["lanes"])
    processes.exit_with_parent(worker.hand_back)
    worker.serve()
    # Celery returns only when it has given up, and the supervisor then starts a new process.
    sys.exit(1)


if __name__ == "__main__":
    main()
