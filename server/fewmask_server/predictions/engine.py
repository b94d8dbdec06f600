"""Runs models off the event loop. One thread does it all, since one answer already uses every core."""

import asyncio
import hashlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from typing import IO, Annotated, TypeVar

from fastapi import Depends, Request

from fewmask_ml.cache import ByteCache
from fewmask_ml.inference import Picture, Prediction, Predictor, Prompt
from fewmask_ml.masks import Pixels
from fewmask_server.context import Context
from fewmask_server.errors import Busy, NotFound, Throttled, TooLarge
from fewmask_server.images.decoding import decode_pixels
from fewmask_server.models.files import InProjectClasses
from fewmask_server.predictions.ahead import Ahead
from fewmask_server.predictions.choice import ChosenModel
from fewmask_server.predictions.predictors import Predictors
from fewmask_server.predictions.weights import StockWeights
from fewmask_server.settings import MEGABYTE

Result = TypeVar("Result")

_PIXEL_CACHE_BYTES = 96 * MEGABYTE
# Others get their turn in between, so a thousand boxes do not hold up a click.
_PROMPTS_A_TURN = 8
_LONGEST_DOWNLOAD_WAIT = 60.0
_LONGEST_LOAD_WAIT = 180.0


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
        self.weights = StockWeights(context.settings.weights_dir)
        self.predictors = Predictors(context)
        self._pixels: ByteCache[Pixels] = ByteCache(_PIXEL_CACHE_BYTES, lambda pixels: pixels.nbytes)
        self._thread = ThreadPoolExecutor(1, "inference")
        self._ahead = Ahead()
        self._answering = _Line(context.settings.prediction_queue)
        # A line of its own, or one project's new model would have every other project refused.
        self._loading = _Line(context.settings.prediction_queue)

    def close(self) -> None:
        self.predictors.close()
        self._thread.shutdown(wait=False, cancel_futures=True)
        self._ahead.close()

    def cached(self, picture: Picture) -> Picture:
        def load() -> Pixels:
            try:
                return self._pixels.get(picture.key, picture.load)
            except FileNotFoundError as error:
                raise NotFound("That image's file is gone. Upload it again.") from error

        return replace(picture, load=load)

    async def decode(self, upload: IO[bytes], size: int) -> Picture:
        if size > self._settings.max_file_bytes:
            raise TooLarge(
                f"The image is over {self._settings.max_file_bytes // MEGABYTE} MB. Send a smaller one."
            )

        def decode() -> Picture:
            data = upload.read()
            key = hashlib.sha256(data).hexdigest()
            pixels = self._pixels.get(key, lambda: decode_pixels(data, self._settings.max_image_pixels))
            return Picture(key, pixels.shape[1], pixels.shape[0], lambda: pixels)

        with self._answering.place():
            return await asyncio.wrap_future(self._thread.submit(decode))

    async def predict(
        self,
        model: ChosenModel,
        picture: Picture,
        prompts: Sequence[Prompt],
        class_id: int | None,
        finish: Callable[[list[Prediction]], Result],
    ) -> Result:
        """`finish` turns the predictions into a reply. It runs on the same thread, to save a hand-over."""
        if model.files is None:
            await self._wait_for(
                self.weights.fetch(), _LONGEST_DOWNLOAD_WAIT, "Stock SAM is still downloading"
            )
        loaded = await self._wait_for(
            self.predictors.get(model), _LONGEST_LOAD_WAIT, "The model is still loading"
        )
        predictor, found = InProjectClasses(loaded, model.classes), []

        def answer(part: Sequence[Prompt]) -> list[Prediction]:
            with self._ahead.real_request(f"{model.key} {picture.key}"):
                found.extend(predictor.predict(picture, part, class_id))
            return found

        *early, last = [
            prompts[at : at + _PROMPTS_A_TURN] for at in range(0, len(prompts) or 1, _PROMPTS_A_TURN)
        ]
        with self._answering.place():
            for part in early:
                await asyncio.wrap_future(self._thread.submit(answer, part))
            return await asyncio.wrap_future(self._thread.submit(lambda: finish(answer(last))))

    def warm(self, model: ChosenModel) -> None:
        """Starts to load it, and returns at once."""
        if model.files:
            self.predictors.get(model)
        else:
            self.weights.fetch().add_done_callback(
                lambda fetch: fetch.exception() or self.predictors.get(model)
            )

    def prepare(self, model: ChosenModel, picture: Picture) -> None:
        self.warm(model)

        def prepare(pause: Callable[[], None]) -> None:
            if model.files:
                # A tuned model's work depends on the prompt, and its runtime serves one thread only.
                picture.load()
                return
            self.weights.fetch().result(timeout=1)
            _prepare_pausing(self.predictors.get(model).result(), picture, pause)

        self._ahead.add(f"{model.key} {picture.key}", prepare)

    async def _wait_for(self, future: Future[Result], seconds: float, excuse: str) -> Result:
        if future.done():
            return future.result()
        with self._loading.place():
            try:
                # Shielded, since others wait for the same work.
                return await asyncio.wait_for(asyncio.shield(asyncio.wrap_future(future)), seconds)
            except TimeoutError:
                raise Busy(f"{excuse}. Try again in a moment.", retry_after=5) from None


def _prepare_pausing(predictor: Predictor, picture: Picture, pause: Callable[[], None]) -> None:
    from fewmask_ml.inference.pausing import Pausing

    with Pausing(pause):
        predictor.prepare(picture)


async def _engine_of(request: Request) -> Engine:
    engine: Engine = request.app.state.engine
    return engine


AppEngine = Annotated[Engine, Depends(_engine_of)]
