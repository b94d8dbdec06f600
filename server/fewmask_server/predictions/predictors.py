"""The models in memory: loaded one at a time on first use, bounded by bytes, and dropped when idle."""

import gc
import logging
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field

from fewmask_ml.inference import Predictor, load_stock_sam
from fewmask_server.context import Context
from fewmask_server.predictions.choice import ChosenModel
from fewmask_server.settings import MEGABYTE

logger = logging.getLogger(__name__)

_IDLE_SECONDS = 30 * 60
# Beside its weights, a model holds its runtime's buffers and a cache of embeddings.
_WORKING_BYTES = 200 * MEGABYTE
# A person may switch between the models of two slots with every click.
_ALWAYS_KEPT = 2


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

    def get(self, model: ChosenModel) -> Future[Predictor]:
        """Stock SAM's weights must be there already, or their download would hold up every other model."""
        with self._lock:
            entry = self._entries.pop(model.key, None)
            if entry is None or (entry.predictor.done() and entry.predictor.exception()):
                entry = _Entry(self._loader.submit(self._load, model), model.size_bytes + _WORKING_BYTES)
            entry.used_at = time.monotonic()
            self._entries[model.key] = entry
            limit = self._context.settings.model_cache_bytes
            while len(self._entries) > _ALWAYS_KEPT and sum(e.size for e in self._entries.values()) > limit:
                del self._entries[next(iter(self._entries))]
            return entry.predictor

    def drop_idle(self) -> None:
        with self._lock:
            recent = time.monotonic() - _IDLE_SECONDS
            self._entries = {key: entry for key, entry in self._entries.items() if entry.used_at > recent}

    def close(self) -> None:
        self._loader.shutdown(wait=False, cancel_futures=True)

    def _load(self, model: ChosenModel) -> Predictor:
        started = time.monotonic()
        if model.files is None:
            predictor = load_stock_sam(self._context.settings.weights_dir)
        else:
            predictor = model.files.load(self._context, compiled=True)
        # Networks hold reference cycles, so the ones just dropped from the cache need a collection.
        gc.collect()
        logger.info("Loaded the model %s in %.1f s", model.name, time.monotonic() - started)
        return predictor
