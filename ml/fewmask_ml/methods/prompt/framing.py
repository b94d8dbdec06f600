"""Which part of an image the prompt model looks at, and how prompts are shown to it.

Training and serving both go through here, so that the network meets what it was taught.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from fewmask_ml.geometry import Box, Point, Window, pixel_box, window_around
from fewmask_ml.masks import Mask, depth
from fewmask_ml.models.prompt import GRID, HINTS, SIZE, TOKENS

MARGIN = 0.2
LEAST_SPAN = 64

_PADDING, _TOP_LEFT, _BOTTOM_RIGHT = -1, 2, 3
_CLICK_RADIUS = 1.2
_CELLS = np.arange(GRID, dtype=np.float32) + 0.5


class Framing(BaseModel):
    """Measured from the project's masks, and saved with the model. Spans are in image pixels."""

    detail: int = Field(ge=SIZE, le=2 * SIZE, multiple_of=SIZE)
    click_span: int = Field(ge=LEAST_SPAN)
    """The first window round a lone click, which holds nearly any object."""
    most_span: int = Field(ge=SIZE)
    """In a larger window the project's thin objects would vanish, so it is cut into tiles."""
    lean: float = Field(default=0, ge=0, le=10)
    """How far a correction may tip its answer. A model that was saved without it answers as it did."""

    @property
    def thin(self) -> bool:
        """The project's objects are like cracks or vessels, which a model finds in pieces."""
        return self.detail > SIZE

    def click_window(self, click: Point, width: int, height: int) -> Window:
        return window_around(pixel_box(click), width, height, 0, min(self.click_span, self.most_span))


def box_within(box: Box | None, window: Window) -> Box | None:
    """The part of the box in the window, in the network's frame."""
    if box is None or not Window.covering(box).overlap(window):
        return None
    x0, y0, x1, y1 = (min(max(value, 0), SIZE) for value in window.map_box(box, (SIZE, SIZE)))
    return x0, y0, x1, y1


def describe(
    box: Box | None, points: Sequence[Point], previous: NDArray[np.float32] | None
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The tokens and hints for prompts in the network's frame. `previous`: GRID x GRID, from 0 to 1."""
    tokens = np.zeros((TOKENS, 3), np.float32)
    tokens[:, 2] = _PADDING
    hints = np.zeros((HINTS, GRID, GRID), np.float32)
    if previous is not None:
        hints[0] = previous * 2 - 1
    if box is not None:
        tokens[:2] = (box[0], box[1], _TOP_LEFT), (box[2], box[3], _BOTTOM_RIGHT)
        x0, y0, x1, y1 = (value * GRID / SIZE for value in box)
        hints[3] = np.outer(_coverage(y0, y1), _coverage(x0, x1))
    for slot, point in zip(range(2, TOKENS), reversed(points), strict=False):
        tokens[slot] = point
    for index, point in enumerate(points):
        x, y = point.x * GRID / SIZE, point.y * GRID / SIZE
        radius = _CLICK_RADIUS
        if previous is not None and index == len(points) - 1:
            radius = max(radius, _reach(previous >= 0.5, x, y, point.positive))
        bump = np.outer(
            np.exp(-0.5 * ((_CELLS - y) / radius) ** 2), np.exp(-0.5 * ((_CELLS - x) / radius) ** 2)
        )
        channel = hints[1 if point.positive else 2]
        np.maximum(channel, bump, out=channel)
    # Denormal tails would slow every convolution that reads them.
    hints[1:3][hints[1:3] < 1e-3] = 0
    return tokens, hints


def _coverage(start: float, end: float) -> NDArray[np.float32]:
    return np.clip(np.minimum(_CELLS - start, end - _CELLS) + 0.5, 0, 1)


def _reach(previous: Mask, x: float, y: float, positive: bool) -> float:
    """People click in the middle of an error, so the distance to the mask's edge tells its size."""
    distance = depth(~previous if positive else previous)[min(int(y), GRID - 1), min(int(x), GRID - 1)]
    return min(float(distance), GRID / 8)
