"""What stock SAM and the prompt model share: a first mask, then corrections that act where they are made."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from fewmask_ml.cache import ByteCache
from fewmask_ml.errors import InvalidPrompt
from fewmask_ml.geometry import Point, Window, enclosing, pixel_box
from fewmask_ml.inference.contract import Picture, Prediction, Predictor, Prompt
from fewmask_ml.inference.windows import Logits, square_mask
from fewmask_ml.masks import Patch, depth

LEAN = 3.0
"""In logits: the most that a correction may tip an answer its way."""
_FORCED_LOGIT = 1.0
_LEFT_OF_THE_ERROR = 0.03


class InteractivePredictor(Predictor):
    slots = ("box", "click")

    def __init__(self, lean: float) -> None:
        self._lean = lean
        self._answers: ByteCache[Prediction] = ByteCache(
            16 << 20, lambda answer: answer.mask.pixels.size + 512
        )

    @abstractmethod
    def first_mask(self, picture: Picture, prompt: Prompt, class_id: int | None) -> Prediction:
        """The answer to a box alone, or to one positive click."""

    @abstractmethod
    def look_again(
        self, picture: Picture, prompt: Prompt, previous: Patch, class_id: int | None
    ) -> tuple[Logits, float]:
        """New logits and a score, in a window that holds the prompt's last point."""

    def predict(
        self, picture: Picture, prompts: Sequence[Prompt] = (), class_id: int | None = None
    ) -> list[Prediction]:
        if not prompts:
            raise InvalidPrompt("This model needs a box or a click. Give one, or train an automatic model.")
        return [self._answer(picture, prompt, class_id) for prompt in prompts]

    def _answer(self, picture: Picture, prompt: Prompt, class_id: int | None) -> Prediction:
        points = list(prompt.points)
        if prompt.mask is not None and points:
            return self._corrected(picture, prompt, Prediction(prompt.mask, 1.0, class_id), class_id)
        known = 0
        if prompt.box is None:
            seed = next((point for point in points if point.positive), None)
            if seed is None:
                raise InvalidPrompt("Negative points alone make no object. Add a positive point or a box.")
            points.remove(seed)
            points, known = [seed, *points], 1

        # The clicks are played in order. All but the newest were asked before, and come from the cache.
        answer = None
        for count in range(known, len(points) + 1):
            answer = self._next(picture, Prompt(prompt.box, tuple(points[:count])), answer, class_id)
        assert answer is not None
        return answer

    def _next(
        self, picture: Picture, prompt: Prompt, last: Prediction | None, class_id: int | None
    ) -> Prediction:
        def compute() -> Prediction:
            if last is None:
                answer = self.first_mask(picture, prompt, class_id)
            else:
                answer = self._corrected(picture, prompt, last, class_id)
            # A trimmed mask is a view, which would keep its whole window alive in the cache.
            return replace(answer, mask=answer.mask._replace(pixels=answer.mask.pixels.copy()))

        return self._answers.get((picture.key, prompt.box, prompt.points, class_id), compute)

    def _corrected(
        self, picture: Picture, prompt: Prompt, last: Prediction, class_id: int | None
    ) -> Prediction:
        logits, score = self.look_again(picture, prompt, last.mask, class_id)
        click = prompt.points[-1]
        logits = leaning(logits, click, last.mask, self._lean)
        mask = changed_at(click, last.mask, obeying(logits, click), logits.window, prompt.points[:-1])
        return Prediction(mask, score, last.class_id)


def leaning(logits: Logits, click: Point, previous: Patch, most: float) -> Logits:
    """People click in the middle of an error, so it reaches as far beyond the click as the mask lies short.

    A timid answer is tipped until it takes in that disc, and so moves along its own contours.
    """
    side, sign = len(logits.values), 1 if click.positive else -1
    x, y, _ = logits.window.map_point(click, (side, side))
    row, column = int(y), int(x)
    radius = depth((square_mask(previous, logits.window, side) >= 0.5) != click.positive)[row, column]
    down, across = np.ogrid[-row : side - row, -column : side - column]
    disc = sign * logits.values[down**2 + across**2 <= max(radius, 1) ** 2]
    tip = float(np.clip(-np.quantile(disc, _LEFT_OF_THE_ERROR), 0, most))
    return Logits(logits.window, logits.values + np.float32(sign * tip))


def obeying(logits: Logits, click: Point) -> Patch:
    """The mask, bent round the click where the network alone would leave that pixel wrong."""
    rows, columns = logits.values.shape
    x, y, _ = logits.window.map_point(click, (columns, rows))
    sign = 1 if click.positive else -1
    row, column = int(y), int(x)
    shortfall = _FORCED_LOGIT - sign * float(logits.values[row, column])
    if shortfall <= 0:
        return logits.mask()
    radius = min(max(float(depth(sign * logits.values <= 0)[row, column]), 2), rows / 12)
    across, down = (
        np.exp(-0.5 * ((np.arange(n) - at) / radius) ** 2) for n, at in ((columns, column), (rows, row))
    )
    # A flat top makes the change a small disc even where the network is very sure.
    bent = logits.values + sign * shortfall * np.minimum(1.3 * np.outer(down, across), 1)
    return Logits(logits.window, bent.astype(np.float32)).mask()


def changed_at(click: Point, old: Patch, new: Patch, seen: Window, earlier: Sequence[Point]) -> Patch:
    """`old`, with only that change from `new` which is joined to the click, so the rest stays as it was."""
    window = Window.covering(
        enclosing([pixel_box(click), *(each.window for each in (old, new) if each.pixels.size)])
    )
    before, after = old.crop(window), new.crop(window)
    changed = np.zeros_like(before)
    if inside := seen.overlap(window):
        part = inside.relative_to(window).slices
        changed[part] = (after & ~before if click.positive else before & ~after)[part]
    for point in earlier:
        if point.positive != click.positive and window.contains(point):
            changed[int(point.y) - window.y0, int(point.x) - window.x0] = False
    column, row = int(click.x) - window.x0, int(click.y) - window.y0
    if before[row, column] != click.positive:
        changed[row, column] = True
        filled = changed.astype(np.uint8)
        cv2.floodFill(filled, None, (column, row), (2,), flags=8)
        changed = filled == 2
    return Patch(window.x0, window.y0, before ^ changed).trimmed()
