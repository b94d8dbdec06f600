"""Stock SAM's weights: on this machine, on their way, or missing."""

import threading
import time
from concurrent.futures import Future
from pathlib import Path

from fewmask_ml.errors import WeightsMissing
from fewmask_ml.weights import SAM_REPOSITORY, fetch_weights
from fewmask_server.predictions.schemas import WeightsStatus

# Without a network, each try can take many seconds to fail.
_TRY_AGAIN_SECONDS = 30.0


class StockWeights:
    def __init__(self, weights_dir: Path | None) -> None:
        self._weights_dir = weights_dir
        self._lock = threading.Lock()
        self._fetch: Future[Path] | None = None
        self._failed_at = 0.0
        self._progress = (0, 0)

    def fetch(self, *, again: bool = False) -> Future[Path]:
        """Starts to find or download them, unless that is under way, done, or has only just failed."""
        with self._lock:
            failed = self._fetch is not None and self._fetch.done() and self._fetch.exception() is not None
            due = again or self._weights_dir or time.monotonic() - self._failed_at > _TRY_AGAIN_SECONDS
            if self._fetch is None or (failed and due):
                self._fetch, self._progress = Future(), (0, 0)
                self._fetch.set_running_or_notify_cancel()
                threading.Thread(target=self._run, args=(self._fetch,), name="weights", daemon=True).start()
            return self._fetch

    def status(self) -> WeightsStatus:
        fetch, (done, total) = self._fetch or self.fetch(), self._progress
        if fetch.done() and (error := fetch.exception()):
            return WeightsStatus(state="missing", message=f"{error} Drawing by hand works without them.")
        if fetch.done():
            return WeightsStatus(state="ready", message="Stock SAM is ready.")
        if not total:
            return WeightsStatus(state="loading", message="Looking for stock SAM's weights.")
        message = f"Downloading stock SAM: {done >> 20} of {total >> 20} MB."
        return WeightsStatus(state="downloading", done_bytes=done, total_bytes=total, message=message)

    def _run(self, fetch: Future[Path]) -> None:
        def note(done: int, total: int) -> None:
            self._progress = (done, total)

        try:
            fetch.set_result(fetch_weights(SAM_REPOSITORY, self._weights_dir, note))
        except Exception as error:  # Or every request would wait for a download that has ended.
            self._failed_at = time.monotonic()
            fetch.set_exception(WeightsMissing(str(error)))
