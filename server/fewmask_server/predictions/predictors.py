"""The models in memory: loaded one at a time on first use, bounded by bytes, and dropped when idle."""

import gc
import logging
import threading
import time
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from importlib import import_module

from fewmask_ml.inference import Predictor, load_stock_sam
from fewmask_server.context import Context
from fewmask_server.predictions.choice import ChosenModel
from fewmask_server.predictions.memory import Trimmer, import_for_good
from fewmask_server.settings import MEGABYTE

logger = logging.getLogger(__name__)

_IDLE_SECONDS = 30 * 60
# Beside its weights, a model holds its runtime's buffers and a cache of embeddings.
_WORKING_BYTES = 200 * MEGABYTE
# A person may go from slot to slot with every click, and loading a model again takes seconds.
_IN_USE_MODELS, _IN_USE_SECONDS = 3, 60


@dataclass
class _Entry:
    predictor: Future[Predictor]
    size: int
    used_at: float = field(default_factory=time.monotonic)


class Predictors:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._entries: dict[str, _Entry] = {}
        self._lock = threading.Lock()
        self._loader = ThreadPoolExecutor(1, "model loader")
        self._trimmer = Trimmer()

    def get(self, model: ChosenModel) -> Future[Predictor]:
        """Stock SAM's weights must be there already, or their download would hold up every other model."""
        with self._lock:
            entry = self._entries.pop(model.key, None)
            if entry is None or (entry.predictor.done() and entry.predictor.exception()):
                entry = _Entry(self._loader.submit(self._load, model), model.size_bytes + _WORKING_BYTES)
            entry.used_at = time.monotonic()
            self._entries[model.key] = entry
            self._evict()
            return entry.predictor

    def is_ready(self, model: ChosenModel) -> bool:
        entry = self._entries.get(model.key)
        return entry is not None and entry.predictor.done() and not entry.predictor.exception()

    def drop_idle(self) -> None:
        with self._lock:
            dropped = self._evict()
        if dropped:
            self._free_memory()
        self._trimmer.trim_if_grown()

    def drop(self, models: Iterable[ChosenModel]) -> None:
        with self._lock:
            dropped = sum(self._entries.pop(model.key, None) is not None for model in models)
        if dropped:
            self._free_memory()

    def close(self) -> None:
        self._loader.shutdown(wait=False, cancel_futures=True)

    def _evict(self) -> bool:
        """Drops those used longest ago, while they are idle or over the limit. True if it dropped any."""
        before, limit = len(self._entries), self._context.settings.model_cache_bytes
        for key, entry in list(self._entries.items()):
            unused = time.monotonic() - entry.used_at
            in_use = len(self._entries) <= _IN_USE_MODELS and unused < _IN_USE_SECONDS
            over = len(self._entries) > 1 and sum(each.size for each in self._entries.values()) > limit
            if unused > _IDLE_SECONDS or (over and not in_use):
                del self._entries[key]
        return len(self._entries) < before

    def _load(self, model: ChosenModel) -> Predictor:
        started = time.monotonic()
        import_for_good(lambda: import_module("fewmask_ml.inference.stock"))
        # Those that made room for it must be gone before it comes.
        self._free_memory()
        if model.files is None:
            predictor = load_stock_sam(self._context.settings.weights_dir)
        else:
            predictor = model.files.load(self._context, compiled=True)
        self._free_memory()
        logger.info("Loaded the model %s in %.1f s", model.name, time.monotonic() - started)
        return predictor

    def _free_memory(self) -> None:
        # Networks hold reference cycles.
        gc.collect()
        self._trimmer.trim()
