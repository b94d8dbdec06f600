"""The models in memory: loaded one at a time on first use, bounded by bytes, and dropped when idle."""

import gc
import logging
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib import import_module

from fewmask_ml.inference import Predictor
from fewmask_server.context import Context
from fewmask_server.errors import Busy
from fewmask_server.models.files import ModelFiles
from fewmask_server.models.live import Model
from fewmask_server.predictions.memory import Trimmer, import_for_good
from fewmask_server.predictions.weights import Downloads, in_background
from fewmask_server.settings import MEGABYTE

logger = logging.getLogger(__name__)

_IDLE_SECONDS = 30 * 60
# Beside its weights, a model holds its runtime's buffers and a cache of embeddings.
_WORKING_BYTES = 200 * MEGABYTE
# Loading takes seconds, and people go from model to model with every click. So those in use may fill more.
_IN_USE_SECONDS, _IN_USE_ALLOWANCE = 60, 4


@dataclass
class _Entry:
    predictor: Future[Predictor]
    size: int
    used_at: float = field(default_factory=time.monotonic)


class Predictors:
    def __init__(self, context: Context, *, compiled: bool = True) -> None:
        self._context, self._compiled = context, compiled
        self.downloads = Downloads(context.settings.weights_dir)
        self._entries: dict[ModelFiles, _Entry] = {}
        self._lock, self._loading = threading.Lock(), threading.Lock()
        self._has_dropped = self._is_closed = False
        self._trimmer = Trimmer()

    def get(self, model: Model) -> Future[Predictor]:
        """Returns at once. The predictor takes and gives the model's own class ids."""
        with self._lock:
            entry = self._entries.pop(model.files, None)
            if entry is None or (entry.predictor.done() and entry.predictor.exception()):
                loading = in_background(lambda: self._load(model), "model loader")
                entry = _Entry(loading, model.size_bytes + _WORKING_BYTES)
            entry.used_at = time.monotonic()
            self._entries[model.files] = entry
            self._evict()
            return entry.predictor

    def is_ready(self, model: Model) -> bool:
        entry = self._entries.get(model.files)
        return entry is not None and entry.predictor.done() and not entry.predictor.exception()

    def drop(self, model: Model) -> None:
        with self._lock:
            self._has_dropped |= self._entries.pop(model.files, None) is not None

    def tidy(self) -> None:
        """Drops idle models, and gives memory back to the system. That takes too long for a request."""
        with self._lock:
            self._evict()
        if self._has_dropped:
            self._free_memory()
        self._trimmer.trim_if_grown()

    def close(self) -> None:
        """Waits for a load that is under way: a process that ends in the middle of one can crash."""
        with self._loading:
            self._is_closed = True

    @contextmanager
    def loading(self) -> Iterator[None]:
        """Networks are built one at a time, with PyTorch imported."""
        with self._loading:
            if self._is_closed:
                raise Busy("The server is shutting down.")
            import_for_good(lambda: import_module("fewmask_ml.inference.stock"))
            yield

    def _evict(self) -> None:
        """Drops those used longest ago, while they are idle or over their limit."""
        for files, entry in list(self._entries.items()):
            unused = time.monotonic() - entry.used_at
            limit = self._context.settings.model_cache_bytes
            limit *= _IN_USE_ALLOWANCE if unused < _IN_USE_SECONDS else 1
            over = len(self._entries) > 1 and sum(each.size for each in self._entries.values()) > limit
            if over or unused > _IDLE_SECONDS:
                del self._entries[files]
                self._has_dropped = True

    def _load(self, model: Model) -> Predictor:
        # Outside the lock, or a download would hold up every other model.
        for repository in model.files.pretrained:
            self.downloads[repository].fetch().result()
        with self.loading():
            started = time.monotonic()
            # Those that made room for it must be gone before it comes.
            self._free_memory()
            predictor = model.files.load(self._context, compiled=self._compiled)
            self._free_memory()
        logger.info("Loaded the model %s in %.1f s", model.name, time.monotonic() - started)
        return predictor

    def _free_memory(self) -> None:
        self._has_dropped = False
        # Networks hold reference cycles.
        gc.collect()
        self._trimmer.trim()
