"""Keeps worker processes running for as long as `fewmask serve` or `fewmask worker` does."""

import logging
import secrets
import subprocess
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from fewmask_server import processes
from fewmask_server.context import Context
from fewmask_server.errors import Busy
from fewmask_server.jobs import leases
from fewmask_server.jobs.schemas import Lane

logger = logging.getLogger(__name__)

_HEALTHY_AFTER_SECONDS = 5.0
_LONGEST_PAUSE_SECONDS = 8.0


@contextmanager
def supervised_workers(context: Context, lanes: Sequence[Lane]) -> Iterator[None]:
    """On leaving, running jobs are handed back, to be resumed by the next worker."""
    # A Celery worker has one pool for all its queues, and training must never fill the pool of exports.
    groups = [[lane] for lane in lanes] if context.settings.redis_url else [list(lanes)]
    stop = threading.Event()
    threads = [
        threading.Thread(target=_supervise, args=(context, each, stop), daemon=True) for each in groups
    ]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        for thread in threads:
            thread.join()


def _supervise(context: Context, lanes: list[Lane], stop: threading.Event) -> None:
    pause = 0.0
    while not stop.wait(pause):
        started = time.monotonic()
        try:
            _run_once(context, lanes, stop)
        except OSError as error:
            logger.error("The worker could not be started: %s", error)
        healthy = time.monotonic() - started > _HEALTHY_AFTER_SECONDS
        pause = 0.0 if healthy else min(pause * 2 + 0.25, _LONGEST_PAUSE_SECONDS)


def _run_once(context: Context, lanes: list[Lane], stop: threading.Event) -> None:
    process_id = secrets.token_hex(6)
    orders = {"process_id": process_id, "lanes": lanes}
    with processes.start("fewmask_worker.worker", context.settings, orders) as worker:
        while worker.poll() is None and not stop.wait(0.2):
            pass
        if worker.returncode is None:
            _ask_to_end(worker)
            return
    cause = f"The worker {processes.describe_exit(worker.returncode)}."
    logger.error("%s A new one is starting.", cause)
    with suppress(Busy), context.database.write() as session:  # Failing that, the leases run out.
        leases.release_process(session, process_id, leases.Outcome("crashed", error=cause))


def _ask_to_end(worker: subprocess.Popen[bytes]) -> None:
    try:
        worker.communicate(timeout=8)
    except subprocess.TimeoutExpired:
        worker.kill()
