"""Boxes, points and windows.

Coordinates are pixels of the upright image, origin top left. A box is (x0, y0, x1, y1) with the right and
bottom exclusive. A point (x, y) lies in pixel (floor(x), floor(y)).
"""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fewmask_ml.errors import InvalidPrompt

Box = tuple[float, float, float, float]


class Point(NamedTuple):
    x: float
    y: float
    positive: bool = True


class Window(NamedTuple):
    """A rectangle of whole pixels, which maps pixels, points and boxes into a resized crop together."""

    x0: int
    y0: int
    x1: int
    y1: int

    @classmethod
    def covering(cls, box: Box) -> "Window":
        """Every pixel that the box touches."""
        return cls(math.floor(box[0]), math.floor(box[1]), math.ceil(box[2]), math.ceil(box[3]))

    @property
    def width(self) -> int:
        return self.x1 - self.x0

    @property
    def height(self) -> int:
        return self.y1 - self.y0

    @property
    def slices(self) -> tuple[slice, slice]:
        """Rows and columns, for indexing an image."""
        return slice(self.y0, self.y1), slice(self.x0, self.x1)

    def contains(self, point: Point) -> bool:
        return self.x0 <= point.x < self.x1 and self.y0 <= point.y < self.y1

    def overlap(self, other: "Window") -> "Window | None":
        shared = Window(
            max(self.x0, other.x0), max(self.y0, other.y0), min(self.x1, other.x1), min(self.y1, other.y1)
        )
        return shared if shared.width > 0 and shared.height > 0 else None

    def relative_to(self, outer: "Window") -> "Window":
        return Window(self.x0 - outer.x0, self.y0 - outer.y0, self.x1 - outer.x0, self.y1 - outer.y0)

    def map_point(self, point: Point, size: tuple[int, int]) -> Point:
        """From the image into this window resized to `size` (width, height)."""
        x = (point.x - self.x0) * size[0] / self.width
        y = (point.y - self.y0) * size[1] / self.height
        return Point(x, y, point.positive)

    def map_box(self, box: Box, size: tuple[int, int]) -> Box:
        """From the image into this window resized to `size` (width, height)."""
        first = self.map_point(Point(box[0], box[1]), size)
        last = self.map_point(Point(box[2], box[3]), size)
        return first.x, first.y, last.x, last.y


def clip_box(box: Sequence[float], width: int, height: int) -> Box:
    """The part of a box that lies in the image. Refuses a box that leaves nothing."""
    if len(box) != 4 or not all(math.isfinite(value) for value in box):
        raise InvalidPrompt(f"The box {list(box)} is not four finite numbers. Give [x0, y0, x1, y1].")
    if box[2] <= box[0] or box[3] <= box[1]:
        raise InvalidPrompt(f"The box {list(box)} has no area. Give [x0, y0, x1, y1] with x0 < x1, y0 < y1.")
    x0, y0, x1, y1 = max(box[0], 0), max(box[1], 0), min(box[2], width), min(box[3], height)
    if x1 <= x0 or y1 <= y0:
        raise InvalidPrompt(
            f"The box {list(box)} lies wholly outside the {width} x {height} image. Give it in pixels."
        )
    return x0, y0, x1, y1


def check_point(point: Sequence[float], width: int, height: int) -> Point:
    """Reads [x, y, 1 or 0]. Refuses a point outside the image."""
    if len(point) != 3 or not all(math.isfinite(value) for value in point) or point[2] not in (0, 1):
        raise InvalidPrompt(f"The point {list(point)} is malformed. Give [x, y, 1 or 0], all finite.")
    if not (0 <= point[0] < width and 0 <= point[1] < height):
        raise InvalidPrompt(
            f"The point {list(point)} lies outside the {width} x {height} image. Give it in pixels."
        )
    return Point(point[0], point[1], bool(point[2]))


def enclosing(boxes: Iterable[Box]) -> Box:
    x0, y0, x1, y1 = zip(*boxes, strict=True)
    return min(x0), min(y0), max(x1), max(y1)


def box_area(box: Box) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


def box_ious(boxes: ArrayLike, other: Box) -> NDArray[np.float64]:
    """Of each of several boxes with one that has an area."""
    starts, ends = np.hsplit(np.asarray(boxes, np.float64), 2)
    shared = (np.minimum(ends, other[2:]) - np.maximum(starts, other[:2])).clip(0).prod(1)
    return np.asarray(shared / ((ends - starts).prod(1) + box_area(other) - shared))


def pixel_box(point: Point) -> Box:
    """The pixel that a point lies in."""
    x, y = math.floor(point.x), math.floor(point.y)
    return x, y, x + 1, y + 1


def on_grid(box: Box, cells: int, least: float = 0) -> Window:
    """Grown to a grid of `cells` or more along its longer side, so boxes that differ little become equal."""
    step = 2 ** max(math.floor(math.log2(max(box[2] - box[0], box[3] - box[1], least) / cells)), 0)
    x0, y0, x1, y1 = Window.covering((box[0] / step, box[1] / step, box[2] / step, box[3] / step))
    return Window(x0 * step, y0 * step, x1 * step, y1 * step)


def window_around(
    box: Box, width: int, height: int, margin: float, least: float, max_aspect: float = 2.0
) -> Window:
    """The box plus `margin` of its size a side, at least `least` pixels each way, kept inside the image."""
    span_x = max((box[2] - box[0]) * (1 + 2 * margin), least)
    span_y = max((box[3] - box[1]) * (1 + 2 * margin), least)
    x0, x1 = _interval((box[0] + box[2]) / 2, max(span_x, span_y / max_aspect), width)
    y0, y1 = _interval((box[1] + box[3]) / 2, max(span_y, span_x / max_aspect), height)
    return Window(x0, y0, x1, y1)


def _interval(centre: float, span: float, limit: int) -> tuple[int, int]:
    start = min(max(centre - span / 2, 0), max(limit - span, 0))
    return math.floor(start), min(math.ceil(start + span), limit)
