"""Labels that were made on an image's stored pixels, turned as its orientation turns the image."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fewmask_ml import masks
from fewmask_ml.geometry import Box, Point
from fewmask_ml.mask_files.runs import ValueRuns
from fewmask_ml.masks import Patch, Rle
from fewmask_server.exchange.labels import Drawing

# Whether orientations 1 to 4 mirror x and y. Those from 5 transpose, and then do the same.
_MIRRORS = ((False, False), (True, False), (True, True), (False, True))


def turned(drawing: Drawing, orientation: int) -> Drawing:
    transposes, (mirror_x, mirror_y) = orientation > 4, _MIRRORS[(orientation - 1) % 4]
    width, height = (drawing.height, drawing.width) if transposes else (drawing.width, drawing.height)

    def array(stored: NDArray[Any]) -> NDArray[Any]:
        return (stored.T if transposes else stored)[:: -1 if mirror_y else 1, :: -1 if mirror_x else 1]

    def box(stored: Box) -> Box:
        x0, y0, x1, y1 = (stored[1], stored[0], stored[3], stored[2]) if transposes else stored
        x0, x1 = (width - x1, width - x0) if mirror_x else (x0, x1)
        y0, y1 = (height - y1, height - y0) if mirror_y else (y0, y1)
        return x0, y0, x1, y1

    def point(stored: Point) -> Point:
        x, y = (stored.y, stored.x) if transposes else (stored.x, stored.y)
        x = _mirrored(x, width) if mirror_x else x
        y = _mirrored(y, height) if mirror_y else y
        return Point(x, y, stored.positive)

    def mask(stored: Rle) -> Rle:
        patch = masks.decode_patch(stored)
        x, y, _, _ = box(patch.window)
        pixels = array(patch.pixels)
        return masks.encode_patch(Patch(int(x), int(y), np.ascontiguousarray(pixels)), height, width)

    marks = [
        mark._replace(
            box=mark.box and box(mark.box),
            points=list(map(point, mark.points)),
            mask=mark.mask and mask(mark.mask),
        )
        for mark in drawing.marks
    ]
    if values := drawing.values:
        runs = ValueRuns.of(array(values.pixels()))
        values = replace(values, height=height, width=width, starts=runs.starts, values=runs.values)
    return Drawing(width, height, marks, drawing.ignore and mask(drawing.ignore), drawing.problems, values)


def _mirrored(position: float, length: int) -> float:
    """The same place in the mirrored pixel. Mirroring the number itself would cross into the next one."""
    return length - 1 - math.floor(position) + position % 1
