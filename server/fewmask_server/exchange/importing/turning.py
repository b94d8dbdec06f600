"""Labels that were made on a photo's stored pixels, turned as its EXIF orientation turns the photo."""

import math
from dataclasses import replace

import numpy as np

from fewmask_ml import masks
from fewmask_ml.geometry import Box, Point
from fewmask_ml.mask_files.runs import ValueRuns
from fewmask_ml.masks import Patch, Rle
from fewmask_server.exchange.labels import Drawing

# Each of these orientations transposes, and then perhaps mirrors x and y.
_MIRRORS = {5: (False, False), 6: (True, False), 7: (True, True), 8: (False, True)}


def turned(drawing: Drawing, orientation: int) -> Drawing:
    width, height = drawing.height, drawing.width
    mirror_x, mirror_y = _MIRRORS[orientation]

    def box(stored: Box) -> Box:
        y0, x0, y1, x1 = stored
        x0, x1 = (width - x1, width - x0) if mirror_x else (x0, x1)
        y0, y1 = (height - y1, height - y0) if mirror_y else (y0, y1)
        return x0, y0, x1, y1

    def point(stored: Point) -> Point:
        x = _mirrored(stored.y, width) if mirror_x else stored.y
        y = _mirrored(stored.x, height) if mirror_y else stored.x
        return Point(x, y, stored.positive)

    def mask(stored: Rle) -> Rle:
        patch = masks.decode_patch(stored)
        x, y, _, _ = box(patch.window)
        pixels = patch.pixels.T[:: -1 if mirror_y else 1, :: -1 if mirror_x else 1]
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
        runs = ValueRuns.of(values.pixels().T[:: -1 if mirror_y else 1, :: -1 if mirror_x else 1])
        values = replace(values, height=height, width=width, starts=runs.starts, values=runs.values)
    return Drawing(width, height, marks, drawing.ignore and mask(drawing.ignore), drawing.problems, values)


def _mirrored(position: float, length: int) -> float:
    """The same place in the mirrored pixel. Mirroring the number itself would cross into the next one."""
    return length - 1 - math.floor(position) + position % 1
