"""Per-image work done before anyone asks for it. It stops mid-network whenever a real request is served."""

import logging
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import NamedTuple

logger = logging.getLogger(__name__)

_MOST_WAITING = 8
# Whoever asked for it has moved on by then.
STALE_SECONDS = 30.0

Preparation = Callable[[Callable[[], None]], None]
"""Is given a function to call often, which returns once no real request needs the CPU."""


class Work(NamedTuple):
    picture_key: str
    kind: str


def pausing(pause: Callable[[], None]) -> AbstractContextManager[object]:
    """Within it, networks call `pause` before each operation. It imports torch: load a model first."""
    from fewmask_ml.inference.pausing import Pausing

    return Pausing(pause)


class Ahead:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._waiting: OrderedDict[Work, tuple[float, Preparation]] = OrderedDict()
        self._current: Work | None = None
        self._serving = False
        self._closed = False
        self._thread: threading.Thread | None = None

    def add(self, key: Work, preparation: Preparation) -> None:
        with self._changed:
            if key != self._current:
                self._waiting[key] = (time.monotonic(), preparation)
            if len(self._waiting) > _MOST_WAITING:
                self._waiting.popitem(last=False)
            if self._thread is None:
                self._thread = threading.Thread(target=self._work, name="encode ahead", daemon=True)
                self._thread.start()
            self._changed.notify_all()

    @contextmanager
    def real_request(self, key: Work) -> Iterator[None]:
        """If this very image is half prepared, finishing that is quicker than starting again."""
        with self._changed:
            self._waiting.pop(key, None)
            self._changed.wait_for(lambda: self._current != key)
            self._serving = True
        try:
            yield
        finally:
            with self._changed:
                self._serving = False
                self._changed.notify_all()

    def take_over(self, key: Work) -> Callable[[], None]:
        """For work in another thread, which may need what is prepared for its image. Gives its `pause`."""
        with self._changed:
            self._waiting.pop(key, None)
            self._changed.wait_for(lambda: not self._current or self._current.picture_key != key.picture_key)
        return self.pause

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        if self._thread:
            self._thread.join(5)

    def pause(self) -> None:
        if self._serving:
            with self._changed:
                self._changed.wait_for(lambda: not self._serving)

    def _work(self) -> None:
        while True:
            with self._changed:
                self._current = None
                self._changed.notify_all()
                self._changed.wait_for(lambda: self._closed or (self._waiting and not self._serving))
                if self._closed:
                    return
                self._current, (added, preparation) = self._waiting.popitem(last=False)
            try:
                if time.monotonic() - added < STALE_SECONDS:
                    preparation(self.pause)
            except Exception as error:  # The real request will meet the same fault, and report it.
                logger.debug("An image could not be prepared: %s", error)
