"""Tells YOLO's poses, a box and then key points, from its polygons. Nothing in a line says which it is."""

from collections.abc import Iterable
from enum import Enum, auto
from itertools import islice

import numpy as np

Vertex = tuple[float, float]

_ROUNDING = 0.001
_JUDGED_LINES = 200
_MOST_NUMBERS = 4 + 3 * 150
_KEY_POINT_REACH = 0.6
"""From a box's middle, in its widths and heights: labelled key points often lie a little outside it."""


class Shape(Enum):
    POSE = auto()
    POLYGON_OR_BOX = auto()
    TRACK = auto()
    """Each line ends in the id of its track."""
    EITHER = auto()


def is_pose(values: list[float], declared: int | None) -> bool:
    """By one line alone: it has as many numbers after its box as are `declared`, or visibility flags."""
    after_box = values[4:]
    if declared and len(after_box) in (declared, declared + 1):  # Saved predictions add a confidence.
        return True
    visibilities = set(after_box[2::3])
    if len(after_box) % 3 or not visibilities or not visibilities <= {0, 1, 2}:
        return False
    # A polygon along the image's border has 0 and 1 there too, but it does not start with a box round itself.
    return 2 in visibilities or bool(_key_points(values, 3, reach=0.5))


def judge_lines(lines: Iterable[list[float]]) -> Shape:
    """Poses are all of one length, start with a box round their points, and as outlines cross themselves."""
    judged = list(islice(lines, _JUDGED_LINES))
    ends_in_ids = all(len(values) == 6 for values in judged) or any(values[-1:] > [1] for values in judged)
    if judged and ends_in_ids and all(map(_may_be_tracked, judged)):
        return Shape.TRACK
    if not all(6 <= len(values) <= _MOST_NUMBERS and len(values) == len(judged[0]) for values in judged):
        return Shape.POLYGON_OR_BOX
    boxed = [
        (values, points) for values in judged if (points := _key_points(values, 2) or _key_points(values, 3))
    ]
    if not boxed or len(boxed) < 0.9 * len(judged):
        return Shape.POLYGON_OR_BOX
    # Equal lengths say little of a line or two, and a hand-drawn outline may cross itself where it closes.
    telling = sum(
        _crosses_itself(values) and (len(boxed) > 2 or _fills_box(values, points)) for values, points in boxed
    )
    return Shape.POSE if telling >= len(boxed) / 4 else Shape.EITHER


def _may_be_tracked(values: list[float]) -> bool:
    """A triangle may end on the image's lower edge, at 1, but its first corners seldom make a box."""
    if len(values) < 5 or values[-1] < 1 or not values[-1].is_integer() or is_pose(values, None):
        return False
    return values[-1] > 1 or len(values) != 6 or bool(_key_points([*values[:4], 0, 0], 2))


def _key_points(values: list[float], stride: int, reach: float = _KEY_POINT_REACH) -> list[Vertex]:
    """The line's points, if it starts with a box that lies in the image and holds those that are given."""
    x, y, width, height = values[:4]
    margin = min(x - width / 2, y - height / 2, 1 - x - width / 2, 1 - y - height / 2)
    if min(width, height) <= 0 or margin <= -_ROUNDING or (len(values) - 4) % stride > 1:
        return []
    points = zip(values[4::stride], values[5::stride], strict=False)
    points_or_middle = [(x, y) if point == (0, 0) else point for point in points]
    is_held = all(
        abs(px - x) <= reach * width and abs(py - y) <= reach * height for px, py in points_or_middle
    )
    return points_or_middle if is_held else []


def _fills_box(values: list[float], points: list[Vertex]) -> bool:
    """A polygon's would-be box is centred on one of its corners, so it lies to one side of the middle."""
    return bool((np.ptp(points, axis=0) > _KEY_POINT_REACH * np.array(values[2:4])).all())


def _crosses_itself(values: list[float]) -> bool:
    starts = np.array(values[: len(values) // 2 * 2]).view(complex)
    edges = np.roll(starts, -1) - starts
    # For each edge and each corner: on which side of the edge the corner lies, and 0 if on its line.
    sides = np.sign((edges.conj()[:, None] * (starts - starts[:, None])).imag.round(6))
    parts = sides * np.roll(sides, -1, axis=1) < 0
    return bool((parts & parts.T).any())
