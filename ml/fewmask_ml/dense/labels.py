"""A chip's labels as planes: each pixel of each class is positive, negative or unknown."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from fewmask_ml.dense.chips import Chip, Shape, bounds, showing
from fewmask_ml.dense.levels import Plane
from fewmask_ml.errors import CannotTrain
from fewmask_ml.geometry import Point, Window
from fewmask_ml.pool import Sample


class Labels(NamedTuple):
    """Channels x size x size, from 0 to 255."""

    target: Plane
    weight: Plane
    """0 is unknown. Between 0 and 255 it is the trust in a pseudo-label."""


def require_background(samples: Iterable[Sample]) -> None:
    if not any(
        sample.complete
        and all(each.mask or each.box or not sample.in_regions(each) for each in sample.objects)
        for sample in samples
    ):
        raise CannotTrain(
            "No image with masks is marked complete, so nothing is known to be background. "
            "Finish a few images or regions with every object marked, then train again."
        )


def paint(chip: Chip, classes: int, separate: bool = False) -> Labels:
    """With `separate`, one more channel marks where two objects of a class touch."""
    size = len(chip.pixels)
    target, weight = np.zeros((2, classes + separate, size, size), np.uint8)
    if chip.complete:
        weight[[channel for channel in range(classes) if channel not in chip.open_channels]] = 255
    if chip.unfinished is not None:
        weight[:, chip.unfinished] = 0
    for shape in chip.shapes:
        if shape.outline is None:
            continue
        if shape.cover is None:
            weight[shape.channel][visible_box(shape, size).slices] = 0
        elif shape.trust < 1:
            near = weight[shape.channel][visible_box(shape, size, margin=0.15).slices]
            np.minimum(near, round(255 * shape.trust), out=near)
    for shape in (shown := showing(chip.shapes, size)):
        if shape.cover:
            window, values = shape.cover
            seen = target[shape.channel][window.slices]
            # Adding, not the maximum: two objects that meet inside a pixel fill it between them.
            seen += np.minimum(values, 255 - seen)
            weight[shape.channel][window.slices][values > 127] = round(255 * shape.trust)
    if separate:
        target[-1] = _contacts(shown, size)
        weight[-1] = np.where(target[:classes] > 127, weight[:classes], 0).max(0)
    if chip.counted is not None:
        weight &= chip.counted
    return Labels(target, weight)


def visible_box(shape: Shape, size: int, margin: float = 0) -> Window:
    """The part of a shape's box that is in the chip."""
    assert shape.outline is not None
    box = bounds(shape.outline)
    x, y = round(box.width * margin), round(box.height * margin)
    grown = Window(box.x0 - x, box.y0 - y, box.x1 + x, box.y1 + y)
    return grown.overlap(Window(0, 0, size, size)) or Window(0, 0, 0, 0)


def disc(points: Iterable[Point], radius: float, size: int) -> Plane:
    """255 within `radius` of each point's pixel."""
    plane = np.zeros((size, size), np.uint8)
    for point in points:
        cv2.circle(plane, (int(point.x), int(point.y)), round(radius), 255, cv2.FILLED)
    return plane


def _contacts(shapes: Sequence[Shape], size: int) -> Plane:
    contacts = np.zeros((size, size), np.uint8)
    kernel = np.ones((3, 3), np.uint8)
    for channel in {shape.channel for shape in shapes}:
        covers = [shape.cover for shape in shapes if shape.cover and shape.channel == channel]
        if len(covers) < 2:
            continue
        numbers = np.zeros((size, size), np.float32)
        for number, (window, values) in enumerate(covers, 1):
            numbers[window.slices][values > 100] = number
        # Two pixels each way, since most decoders answer at half the input's resolution.
        highest = cv2.dilate(numbers, kernel, iterations=2)
        lowest = cv2.erode(np.where(numbers > 0, numbers, np.float32(1e9)), kernel, iterations=2)
        contacts[highest > lowest] = 255
    return contacts
