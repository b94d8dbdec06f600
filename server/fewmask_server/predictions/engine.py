"""Shares the prediction service between an API process's requests, off the event loop.

One thread does it all, since one answer already uses every core. Requests take short turns on it.
"""

import asyncio
import hashlib
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import IO, TypeAlias, TypeVar

from fewmask_ml.geometry import Box
from fewmask_ml.inference import Picture, Prediction, Prompt
from fewmask_ml.inference.viewing import View
from fewmask_ml.masks import Pixels
from fewmask_server.context import Context
from fewmask_server.errors import Busy, Throttled, TooLarge
from fewmask_server.images.decoding import decode_pixels
from fewmask_server.images.files import view_version
from fewmask_server.images.sources import ImageSource
from fewmask_server.models.live import LOOK_ALIKE_MODEL, Model
from fewmask_server.predictions.ahead import STALE_SECONDS, Ahead, Work, pausing
from fewmask_server.predictions.offering import Offerer
from fewmask_server.predictions.pixels import PixelCache
from fewmask_server.predictions.service import Offering, PredictionService
from fewmask_server.settings import MEGABYTE
from fewmask_server.windows.schemas import DisplayWindow, ImageWindows

Result = TypeVar("Result")
Steps: TypeAlias = Generator[None, None, Result]
"""Work that yields wherever it can be interrupted, and returns its result."""

_TURN_SECONDS = 0.05
_LONGEST_DOWNLOAD_WAIT = 60.0
_LONGEST_LOAD_WAIT = 180.0


def completed(steps: Steps[Result]) -> Result:
    try:
        while True:
            next(steps)
    except StopIteration as finished:
        result: Result = finished.value
        return result


class _Line:
    """Counts requests in one stage, and refuses those past its length. Used only on the event loop."""

    def __init__(self, length: int) -> None:
        self._free = length

    @contextmanager
    def place(self) -> Iterator[None]:
        if self._free <= 0:
            raise Throttled("The model has more requests than it can answer. Try again in a moment.")
        self._free -= 1
        try:
            yield
        finally:
            self._free += 1


class Engine:
    def __init__(self, context: Context) -> None:
        self._settings = context.settings
        self.service = PredictionService(context)
        self.predictors = self.service.predictors
        self._pixels = PixelCache()
        self._thread = ThreadPoolExecutor(1, "inference")
        self._ahead = Ahead()
        self.offerer = Offerer(context, self.service, self._ahead, self._pixels)
        self._offering = _Line(context.settings.prediction_queue)
        self._answering = _Line(context.settings.prediction_queue)
        # A line of its own, or one project's new model would have every other project refused.
        self._loading = _Line(context.settings.prediction_queue)

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)
        self.offerer.close()
        self._ahead.close()
        self.predictors.close()

    def give_way(self) -> None:
        """For long work in another thread: returns once no prompt is being answered."""
        self._ahead.pause()

    def cached(self, picture: Picture) -> Picture:
        return self._pixels.cached(picture)

    async def decode(self, upload: IO[bytes], size: int, window: DisplayWindow | None = None) -> Picture:
        """`window` is the project's."""
        if size > self._settings.max_file_bytes:
            raise TooLarge(
                f"The image is over {self._settings.max_file_bytes // MEGABYTE} MB. Send a smaller one."
            )

        def decode() -> Picture:
            data = upload.read()
            content, windows = hashlib.sha256(data).hexdigest(), ImageWindows(project=window)

            def read(window: DisplayWindow | None) -> Pixels:
                decoding = partial(decode_pixels, data, self._settings.max_image_pixels, window)
                return self._pixels.get(view_version(content, window), decoding)

            pixels = read(windows.shown)
            source = ImageSource.of(content, (pixels.shape[1], pixels.shape[0]), read, windows)
            return replace(source, load=lambda: pixels)

        with self._answering.place():
            return await asyncio.wrap_future(self._thread.submit(decode))

    async def predict(
        self,
        model: Model,
        picture: Picture,
        prompts: Sequence[Prompt],
        class_id: int | None,
        reply: Callable[[Iterator[Prediction]], Steps[Result]],
    ) -> Result:
        """`reply` takes the predictions one by one, on the models' thread. Cancel to stop it."""
        await self._load(model)
        if (seen := model.sees(picture)) is not picture:
            picture = self.cached(seen)
        steps = reply(self.service.predict(model, picture, prompts, class_id))
        return await self._in_turns(_work_on(model, picture), steps, len(prompts))

    async def look_alikes(
        self,
        picture: Picture,
        examples: Sequence[Box],
        unlike: Sequence[Box],
        threshold: float,
        class_id: int | None,
        reply: Callable[[Iterator[Prediction]], Steps[Result]],
    ) -> Result:
        """As `predict`. Other requests get their turns between the picture's tiles."""
        await self._load(LOOK_ALIKE_MODEL)

        def steps() -> Steps[Result]:
            found = yield from self.service.look_alikes(picture, examples, unlike, threshold, class_id)
            return (yield from reply(iter(found)))

        return await self._in_turns(_work_on(LOOK_ALIKE_MODEL, picture), steps(), 0)

    async def _in_turns(self, work: Work, steps: Steps[Result], prompt_count: int) -> Result:
        left = prompt_count

        def take_turn() -> list[Result]:
            """The result, once there is one. After the last prompt, the reply does not queue again."""
            nonlocal left
            with self._ahead.real_request(work):
                ends = time.monotonic() + _TURN_SECONDS
                try:
                    while True:
                        next(steps)
                        left -= 1
                        if left != 0 and time.monotonic() > ends:
                            return []
                except StopIteration as finished:
                    return [finished.value]

        with self._answering.place():
            while True:
                if results := await asyncio.wrap_future(self._thread.submit(take_turn)):
                    return results[0]

    def prepare(self, model: Model, picture: Picture, view: View) -> None:
        """Starts the work that a first prompt on this image would need, and returns at once."""
        loading, picture = self.predictors.get(model), model.sees(picture)

        def prepare(pause: Callable[[], None]) -> None:
            decoded = self._pixels.decode_ahead(picture)
            predictor = loading.result(STALE_SECONDS)
            with pausing(pause):
                predictor.prepare(view.cropped(decoded))

        self._ahead.add(_work_on(model, view.cropped(picture)), prepare)

    async def likely_objects(
        self, offering: Offering, picture: Picture, class_id: int | None, *, unasked: bool
    ) -> list[Prediction]:
        for model in (offering.finder, offering.outliner):
            await self._load(model)
        with self._offering.place():
            return await self.offerer.likely_objects(offering, picture, class_id, unasked=unasked)

    async def _load(self, model: Model) -> None:
        for repository in model.files.pretrained:
            download = self.predictors.downloads[repository].fetch()
            await self._wait_for(download, _LONGEST_DOWNLOAD_WAIT, "The model is still downloading")
        await self._wait_for(self.predictors.get(model), _LONGEST_LOAD_WAIT, "The model is still loading")

    async def _wait_for(self, future: Future[Result], seconds: float, excuse: str) -> Result:
        if future.done():
            return future.result()
        with self._loading.place():
            try:
                # Shielded, since others wait for the same work.
                return await asyncio.wait_for(asyncio.shield(asyncio.wrap_future(future)), seconds)
            except TimeoutError:
                raise Busy(f"{excuse}. Try again in a moment.", retry_after=5) from None


def _work_on(model: Model, picture: Picture) -> Work:
    return Work(picture.key, model.files.token)
