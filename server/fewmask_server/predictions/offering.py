"""Works out offers, ahead where it can. Nobody asked for them, so they give way to every prompt."""

import asyncio
import threading
import time
from collections import OrderedDict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from fewmask_ml.inference import Picture, Prediction
from fewmask_server.context import Context
from fewmask_server.predictions.ahead import STALE_SECONDS, Ahead, Work, pausing
from fewmask_server.predictions.pixels import PixelCache
from fewmask_server.predictions.service import Offering, PredictionService

_MOST_EXPECTED, _EXPECTED_SECONDS = 4, 120.0


class _Abandoned(Exception):
    pass


class Offerer:
    def __init__(
        self, context: Context, service: PredictionService, ahead: Ahead, pixels: PixelCache
    ) -> None:
        self._context, self._service, self._ahead, self._pixels = context, service, ahead, pixels
        self._thread = ThreadPoolExecutor(1, "offers")
        self._expected: OrderedDict[str, tuple[float, int, Picture]] = OrderedDict()
        self._lock = threading.Lock()

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)

    async def likely_objects(
        self, offering: Offering, picture: Picture, class_id: int | None, seconds: float
    ) -> list[Prediction]:
        """None at all where that would take longer than `seconds`, as on a huge image. Cancel to stop it."""
        with self._lock:
            self._expected.pop(picture.key, None)
        left = threading.Event()

        def work() -> list[Prediction]:
            pause = self._ahead.take_over(Work(picture.key, "offers"))
            return self._work(offering, picture, class_id, pause, seconds, left)

        try:
            return await asyncio.wrap_future(self._thread.submit(work))
        finally:
            left.set()

    def expect(self, project_id: int, picture: Picture) -> None:
        """Somebody is about to open this image."""
        with self._lock:
            self._expected[picture.key] = (time.monotonic(), project_id, picture)
            if len(self._expected) > _MOST_EXPECTED:
                self._expected.popitem(last=False)
        self._prepare(project_id, picture)

    def renew(self) -> None:
        """After a new model has gone live, so that the expected images open with what it knows."""
        with self._lock:
            expected = list(self._expected.values())
        for since, project_id, picture in expected:
            if time.monotonic() - since < _EXPECTED_SECONDS:
                self._prepare(project_id, picture)

    def _prepare(self, project_id: int, picture: Picture) -> None:
        def prepare(pause: Callable[[], None]) -> None:
            with self._context.database.read() as session:
                offering = self._service.offering_now(session, project_id)
            if offering:
                self._work(offering, self._pixels.decode_ahead(picture), None, pause, STALE_SECONDS)

        self._ahead.add(Work(picture.key, "offers"), prepare)

    def _work(
        self,
        offering: Offering,
        picture: Picture,
        class_id: int | None,
        pause: Callable[[], None],
        seconds: float,
        left: threading.Event | None = None,
    ) -> list[Prediction]:
        for model in (offering.finder, offering.outliner):
            self._service.predictors.get(model).result()
        ends = time.monotonic() + seconds

        def pause_or_abandon() -> None:
            pause()
            if time.monotonic() > ends or (left and left.is_set()):
                raise _Abandoned

        with suppress(_Abandoned), pausing(pause_or_abandon):
            return self._service.likely_objects(offering, picture, class_id)
        return []
