"""What a job's handler is given."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from sqlalchemy.orm import Session

from fewmask_server.context import Context
from fewmask_server.jobs import leases
from fewmask_server.jobs.schemas import LossPoint


class JobStopped(BaseException):
    """The job was cancelled, or another worker has it now. No `except Exception` may swallow this."""


class JobPaused(BaseException):
    """Raised by a handler, with the reason, to give up its worker and wait in the queue again."""


@dataclass(frozen=True)
class JobProgress:
    fraction: float
    message: str
    seconds_left: float | None = None
    point: LossPoint | None = None


class RunningJob:
    def __init__(
        self,
        context: Context,
        claim: leases.Claim,
        on_progress: Callable[[JobProgress], None] = lambda _: None,
        stop: threading.Event | None = None,
        started: float | None = None,
    ) -> None:
        """`started` is the `time.time()` at which this attempt was claimed."""
        self.context, self.claim = context, claim
        self.id, self.attempt, self.params = claim.id, claim.attempt, claim.params
        self.project_id, self.user_id = claim.project_id, claim.user_id
        self._on_progress, self._stop = on_progress, stop or threading.Event()
        waited = 0.0 if started is None else time.time() - started
        self._origin = time.monotonic() - waited - claim.seconds_spent

    def elapsed(self) -> float:
        """Seconds that the job has run, earlier attempts included."""
        return time.monotonic() - self._origin

    def report(
        self, fraction: float, message: str, seconds_left: float | None = None, point: LossPoint | None = None
    ) -> None:
        """Costs microseconds and opens no transaction, so call it freely. Raises `JobStopped`."""
        if self._stop.is_set():
            raise JobStopped
        self._on_progress(JobProgress(min(max(fraction, 0.0), 1.0), message, seconds_left, point))

    @contextmanager
    def write(self) -> Iterator[Session]:
        """A transaction that begins only while this attempt holds the job. Write every result through it."""
        with self.context.database.write() as session:
            if not leases.renew(session, self.claim):
                raise JobStopped
            yield session

    def keep(self, session: Session, result: dict[str, Any]) -> None:
        """Stores the result so far in a `write` block. A later attempt finds it in its claim."""
        leases.renew(session, self.claim, result=result)
