"""A mask's pixels by value. Each value costs its own extent, and not the whole picture."""

from collections.abc import Iterable, Iterator

import numpy as np

from fewmask_ml.mask_files.levels import MaskPixels
from fewmask_ml.masks import Patch

_STRIP_PIXELS = 4_000_000


def value_patches(mask: MaskPixels, wanted: Iterable[int]) -> Iterator[tuple[int, Patch]]:
    """Each of the `wanted` among the mask's values, with its pixels inside their tight box."""
    height, width = mask.pixels.shape
    left, top = np.full((2, len(mask.values)), max(height, width))
    right, bottom = np.zeros((2, len(mask.values)), left.dtype)
    rows = max(1, _STRIP_PIXELS // width)
    for first_row in range(0, height, rows):
        strip = mask.pixels[first_row : first_row + rows]
        starts_run = np.ones(strip.shape, bool)
        np.not_equal(strip[:, 1:], strip[:, :-1], out=starts_run[:, 1:])
        starts = np.flatnonzero(starts_run)
        y, x = np.divmod(starts, width)
        places = np.searchsorted(mask.values, strip[y, x])
        np.minimum.at(left, places, x)
        np.minimum.at(top, places, first_row + y)
        np.maximum.at(right, places, x + np.diff(starts, append=strip.size))
        np.maximum.at(bottom, places, first_row + y + 1)
    boxes = dict(zip(mask.values, np.stack([left, top, right, bottom], 1).tolist(), strict=True))
    for value in wanted:
        x0, y0, x1, y1 = boxes[value]
        yield value, Patch(x0, y0, mask.pixels[y0:y1, x0:x1] == value)
