"""Works out offers, ahead where it can. Nobody asked for them, so they give way to every prompt."""

import asyncio
import threading
import time
from collections import OrderedDict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field

from fewmask_ml.inference import Picture, Prediction
from fewmask_ml.offers import MOST_LOOKS
from fewmask_server.context import Context
from fewmask_server.predictions.ahead import Ahead, Work, pausing
from fewmask_server.predictions.pixels import PixelCache
from fewmask_server.predictions.service import Offering, PredictionService

_MOST_EXPECTED, _EXPECTED_SECONDS = 6, 300.0
# With more, stock SAM's embeddings would push each other out of its cache, and be worked out again and again.
_MOST_RENEWED = 2
# Of the time. A crowded image is not worked out again for each of the finder's versions.
_MOST_RENEWING = 0.15


class _CallerLeft(Exception):
    pass


@dataclass
class _Expected:
    """An image that somebody is about to open."""

    project_id: int
    picture: Picture
    since: float = field(default_factory=time.monotonic)
    ready: tuple[Offering, list[Prediction]] | None = None
    renew_at: float = 0.0

    @property
    def is_stale(self) -> bool:
        return time.monotonic() - self.since > _EXPECTED_SECONDS


class Offerer:
    def __init__(
        self, context: Context, service: PredictionService, ahead: Ahead, pixels: PixelCache
    ) -> None:
        self._context, self._service, self._ahead, self._pixels = context, service, ahead, pixels
        self._thread = ThreadPoolExecutor(1, "offers")
        self._expected: OrderedDict[tuple[int, str], _Expected] = OrderedDict()
        self._lock = threading.Lock()

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)

    def expect(self, project_id: int, picture: Picture) -> None:
        with self._lock:
            expected = self._expected.get((project_id, picture.key))
            if expected is None or expected.is_stale:
                expected = self._expected[project_id, picture.key] = _Expected(project_id, picture)
            if len(self._expected) > _MOST_EXPECTED:
                self._expected.popitem(last=False)
        self._prepare(expected)

    def renew(self) -> None:
        """After a new model has gone live, so that the expected images open with what it knows."""
        with self._lock:
            expected = list(self._expected.values())[-_MOST_RENEWED:]
        for each in expected:
            self._prepare(each)

    def forget(self, project_id: int, picture: Picture) -> _Expected | None:
        """The image has been opened."""
        with self._lock:
            return self._expected.pop((project_id, picture.key), None)

    def take_ready(self, offering: Offering, picture: Picture) -> tuple[Offering, list[Prediction]] | None:
        """What was worked out ahead, by these models or by learnt ones that they replaced a moment ago."""
        expected = self.forget(offering.project_id, picture)
        if expected is None or expected.ready is None or expected.is_stale:
            return None
        then, now = expected.ready[0].finder, offering.finder
        return (
            expected.ready
            if then == now or (then.learnt and now.learnt and then.classes == now.classes)
            else None
        )

    async def likely_objects(
        self, offering: Offering, picture: Picture, class_id: int | None, *, unasked: bool
    ) -> list[Prediction]:
        """Cancel to stop it. An image that is too large gets no offers `unasked`."""
        left = threading.Event()

        def work() -> list[Prediction]:
            pause = self._ahead.take_over(Work(picture.key, "offers"))

            def pause_or_stop() -> None:
                pause()
                if left.is_set():
                    raise _CallerLeft

            with suppress(_CallerLeft):
                if not (unasked and self._is_too_large(offering, picture)):
                    with pausing(pause_or_stop):
                        return self._service.likely_objects(offering, picture, class_id)
            return []

        try:
            return await asyncio.wrap_future(self._thread.submit(work))
        finally:
            left.set()

    def _prepare(self, expected: _Expected) -> None:
        picture = expected.picture

        def prepare(pause: Callable[[], None]) -> None:
            with self._context.database.read() as session:
                offering = self._service.offering_now(session, expected.project_id)
            is_opened = (expected.project_id, picture.key) not in self._expected
            if is_opened or offering is None or self._is_too_large(offering, picture):
                return
            self._service.predictors.get(offering.outliner).result()
            started, decoded = time.monotonic(), self._pixels.decode_ahead(picture)
            with pausing(pause):
                expected.ready = offering, self._service.likely_objects(offering, decoded, None)
            expected.renew_at = started + (time.monotonic() - started) / _MOST_RENEWING

        if expected.renew_at <= time.monotonic() and not expected.is_stale:
            self._ahead.add(Work(picture.key, "offers"), prepare)

    def _is_too_large(self, offering: Offering, picture: Picture) -> bool:
        return self._service.predictors.get(offering.finder).result().looks(picture) > MOST_LOOKS
