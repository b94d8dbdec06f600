"""Pretrained weights: on this machine, on their way, or missing."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import TypeVar

from fewmask_ml.errors import WeightsMissing
from fewmask_ml.weights import fetch_weights
from fewmask_server.predictions.schemas import WeightsStatus

Result = TypeVar("Result")

# Without a network, each try can take many seconds to fail.
_TRY_AGAIN_SECONDS = 30.0


def in_background(work: Callable[[], Result], name: str) -> Future[Result]:
    """Unlike an executor's thread, this one does not keep the process from ending in mid-download."""
    future: Future[Result] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, name=name, daemon=True).start()
    return future


class Download:
    def __init__(self, repository: str, weights_dir: Path | None) -> None:
        self._repository, self._weights_dir = repository, weights_dir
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
                self._progress = (0, 0)
                self._fetch = in_background(self._run, "weights")
            return self._fetch

    def status(self, title: str) -> WeightsStatus:
        fetch, (done, total) = self._fetch or self.fetch(), self._progress
        if fetch.done() and (error := fetch.exception()):
            return WeightsStatus(state="missing", message=f"{error} Drawing by hand works without them.")
        if fetch.done():
            return WeightsStatus(state="ready", message=f"The weights of {title} are ready.")
        if not total:
            return WeightsStatus(state="loading", message=f"Looking for {title}'s weights.")
        message = f"Downloading {title}: {done >> 20} of {total >> 20} MB."
        return WeightsStatus(state="downloading", done_bytes=done, total_bytes=total, message=message)

    def _run(self) -> Path:
        def note(done: int, total: int) -> None:
            self._progress = (done, total)

        try:
            return fetch_weights(self._repository, self._weights_dir, note)
        except Exception as error:
            self._failed_at = time.monotonic()
            raise WeightsMissing(str(error)) from error


class Downloads:
    """One for each repository, however many models need it."""

    def __init__(self, weights_dir: Path | None) -> None:
        self._weights_dir = weights_dir
        self._downloads: dict[str, Download] = {}

    def __getitem__(self, repository: str) -> Download:
        return self._downloads.setdefault(repository, Download(repository, self._weights_dir))
