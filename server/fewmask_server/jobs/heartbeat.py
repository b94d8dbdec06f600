"""Keeps a running job's lease, stores its progress, and notices when it should stop."""

import math
import threading
import time
from typing import Any

from fewmask_server.database import Database
from fewmask_server.jobs import leases
from fewmask_server.jobs.running import JobProgress

SECONDS = 0.4
_QUIET_SECONDS = 1.5
_MOST_POINTS = 400


class Heartbeat:
    def __init__(self, database: Database, claim: leases.Claim) -> None:
        self.stop = threading.Event()
        """Set once the job is cancelled, lost or over."""
        self._database, self._claim = database, claim
        self._curve = list(claim.curve)
        self._latest: JobProgress | None = None
        self._stored: JobProgress | None = None
        self._started = self._reported_at = self._renewed_at = time.monotonic()

    def note(self, progress: JobProgress) -> None:
        point = progress.point
        if point and math.isfinite(point.loss):
            # A resumed run repeats the steps since its checkpoint.
            kept = [each for each in self._curve if each["stage"] != point.stage or each["step"] < point.step]
            if len(kept) >= _MOST_POINTS:
                kept.pop(_most_crowded(kept))
            self._curve = [*kept, point.model_dump()]
        self._latest, self._reported_at = progress, time.monotonic()

    def beat(self) -> None:
        latest = self._latest
        if latest is self._stored and time.monotonic() - self._renewed_at < _QUIET_SECONDS:
            return
        with self._database.write() as session:
            if not leases.renew(session, self._claim, **self.columns()):
                self.stop.set()
        self._stored, self._renewed_at = latest, time.monotonic()

    def columns(self) -> dict[str, Any]:
        moment, latest = time.monotonic(), self._latest
        columns = {"seconds_spent": self._claim.seconds_spent + moment - self._started, "curve": self._curve}
        if latest is None:
            return columns
        left = latest.seconds_left and max(latest.seconds_left - (moment - self._reported_at), 0.0)
        return {**columns, "fraction": latest.fraction, "message": latest.message, "seconds_left": left}


def _most_crowded(curve: list[dict[str, Any]]) -> int:
    """The point whose neighbours in its stage are closest together, so that a long curve stays even."""
    gaps = {
        place: after["step"] - before["step"]
        for place, (before, after) in enumerate(zip(curve, curve[2:], strict=False), 1)
        if before["stage"] == after["stage"]
    }
    return min(gaps, key=gaps.__getitem__, default=0)
