"""Moving pixels into a network's square input, and its logits back to the image."""

import math
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from fewmask_ml.geometry import Box, Window, on_grid, window_around
from fewmask_ml.masks import Patch, Pixels

_SPECK_SHARE = 0.02


class Logits(NamedTuple):
    """A network's answer for one window, at the network's resolution."""

    window: Window
    values: NDArray[np.float32]

    def without_specks(self) -> "Logits":
        """Drops islands that are tiny beside the largest region, which a person would have to erase."""
        count, labels, stats, _ = cv2.connectedComponentsWithStats((self.values > 0).view(np.uint8))
        if count <= 2:
            return self
        areas = stats[1:, cv2.CC_STAT_AREA]
        specks = np.concatenate(([False], areas < areas.max() * _SPECK_SHARE))
        return Logits(self.window, np.where(specks[np.asarray(labels, np.int32)], -self.values, self.values))

    def mask(self) -> Patch:
        """Above zero, at the image's resolution. Only the part that holds the object is enlarged."""
        rows, columns = self.values.shape
        cells = Patch(0, 0, self.values > 0).trimmed().window
        whole = Window(0, 0, self.window.width, self.window.height)
        padded = (cells.x0 - 1, cells.y0 - 1, cells.x1 + 1, cells.y1 + 1)
        part = Window.covering(Window(0, 0, columns, rows).map_box(padded, whole[2:])).overlap(whole) or whole
        step_x, step_y = columns / whole.width, rows / whole.height
        matrix = np.array(
            [[step_x, 0, (part.x0 + 0.5) * step_x - 0.5], [0, step_y, (part.y0 + 0.5) * step_y - 0.5]]
        )
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        size = part.width, part.height
        enlarged = cv2.warpAffine(self.values, matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
        return Patch(self.window.x0 + part.x0, self.window.y0 + part.y0, enlarged > 0).trimmed()


def square_crop(pixels: Pixels, window: Window, side: int) -> Pixels:
    crop = pixels[window.slices]
    if max(window.width, window.height) > 1.5 * side:
        # Halving a picture twice the size smooths as an area filter does, at a cost that does not grow.
        doubled = cv2.resize(crop, (2 * side, 2 * side))
        return np.asarray(cv2.resize(doubled, (side, side), interpolation=cv2.INTER_AREA), np.uint8)
    return np.asarray(cv2.resize(crop, (side, side)), np.uint8)


def square_mask(mask: Patch, window: Window, side: int) -> NDArray[np.float32]:
    """The share of each cell that the mask covers."""
    halved = square_crop(
        mask.crop(window).view(np.uint8) * np.uint8(255), window.relative_to(window), 2 * side
    )
    return np.asarray(
        cv2.resize(halved, (side, side), interpolation=cv2.INTER_AREA), np.float32
    ) / np.float32(255)


def steady_window(box: Box, width: int, height: int, margin: float, least: float) -> Window:
    """Like `window_around`, but boxes that differ little share a window, and so its cached embedding."""
    return window_around(on_grid(box, 6, least / 2), width, height, margin, least)


def tiles(window: Window, span: int) -> list[tuple[Window, Window]]:
    """Overlapping tiles of at most `span`, each with the part of the window that it answers for."""
    return [
        (Window(x0, y0, x1, y1), Window(own_x0, own_y0, own_x1, own_y1))
        for y0, y1, own_y0, own_y1 in _strips(window.y0, window.y1, span)
        for x0, x1, own_x0, own_x1 in _strips(window.x0, window.x1, span)
    ]


def _strips(start: int, end: int, span: int) -> list[tuple[int, int, int, int]]:
    if end - start <= span:
        return [(start, end, start, end)]
    count = math.ceil((end - start - span) / (span * 7 / 8)) + 1
    starts = np.linspace(start, end - span, count).round().astype(int).tolist()
    cuts = [
        start,
        *((first + span + second) // 2 for first, second in pairwise(starts)),
        end,
    ]
    return [(first, first + span, cuts[index], cuts[index + 1]) for index, first in enumerate(starts)]
