"""The propagator in memory: there at once in plain PyTorch, compiled soon after, and dropped when idle."""

import gc
import threading
import time
from concurrent.futures import Future, wait
from pathlib import Path

from fewmask_ml.following import Propagator, load_propagator
from fewmask_ml.weights import SAM_REPOSITORY
from fewmask_server.predictions.memory import Trimmer
from fewmask_server.predictions.predictors import Predictors
from fewmask_server.predictions.weights import in_background

_IDLE_SECONDS = 10 * 60


class LoadedPropagator:
    def __init__(self, predictors: Predictors, weights_dir: Path | None) -> None:
        self._predictors, self._weights_dir = predictors, weights_dir
        self._lock, self._trimmer = threading.Lock(), Trimmer()
        self._ready: Future[Propagator] | None = None
        self._compiling: Future[None] | None = None
        self._used_at = 0.0

    def get(self) -> Future[Propagator]:
        with self._lock:
            self._used_at = time.monotonic()
            if self._ready is None or (self._ready.done() and self._ready.exception()):
                self._ready = in_background(self._load, "propagator loader")
            return self._ready

    def speed_up(self) -> None:
        """Starts to compile it, unless that is under way or done. It goes on answering meanwhile."""
        ready = self.get()

        def compile_it() -> None:
            ready.result().speed_up()
            self._free_memory()

        with self._lock:
            if self._compiling is None or (self._compiling.done() and self._compiling.exception()):
                self._compiling = in_background(compile_it, "propagator compiler")

    def drop_if_idle(self) -> None:
        with self._lock:
            is_busy = self._compiling and not self._compiling.done()
            if self._ready is None or is_busy or time.monotonic() - self._used_at < _IDLE_SECONDS:
                return
            self._ready = self._compiling = None
        self._free_memory()

    def close(self) -> None:
        """Waits for a compilation that is under way: a process that ends in the middle of one can crash."""
        if self._compiling and self._ready and self._ready.done():
            wait([self._compiling])

    def _free_memory(self) -> None:
        # Networks hold reference cycles.
        gc.collect()
        self._trimmer.trim()

    def _load(self) -> Propagator:
        self._predictors.downloads[SAM_REPOSITORY].fetch().result()
        with self._predictors.loading():
            return load_propagator(self._weights_dir)
