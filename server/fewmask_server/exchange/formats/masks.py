"""Mask files: one picture an image, whose values are classes."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from fewmask_ml import masks
from fewmask_ml.geometry import Window
from fewmask_ml.masks import Rle
from fewmask_server.exchange.formats.interface import Page, Writer
from fewmask_server.exchange.manifest import TURNED_COMMENT
from fewmask_server.mask_png import indexed_png, palette

OVERLAPS = "Where objects overlap, only the last one is kept."
_UNMASKED = "Where an object with no mask may lie, the ignore value was written instead of background."
_MERGED = "Touching objects of one class became one region. The instances format keeps them apart."
_NEIGHBOURHOOD = np.ones((3, 3), np.uint8)
_IGNORED_COLOUR = "#e0e0c0"


class MaskWriter(Writer):
    holds_boxes = holds_points = False
    holds_ignore = holds_regions = True

    def add(self, page: Page) -> None:
        folder = "masks/" if self.options.images else ""
        self.write_label(page, f"{folder}{page.stem}.png", self.class_mask(page))

    def class_mask(self, page: Page) -> bytes:
        layers = [(item.class_id, item.mask) for item in page.objects if item.mask]
        return paint_png(
            page, layers, self.ignore_value, self._palette, tell_merging=self.options.format == "masks"
        )

    @cached_property
    def _palette(self) -> bytes:
        return palette([(255, _IGNORED_COLOUR), *((entry.id, entry.color) for entry in self.classes)])


def paint_png(
    page: Page,
    layers: Sequence[tuple[int, Rle]],
    ignore_value: int,
    colours: bytes | None,
    *,
    tell_merging: bool = False,
) -> bytes:
    """Paints over the ignored region, the places of objects with no mask, and all beyond any regions."""
    deep = ignore_value > 255
    canvas = np.zeros((page.height, page.width), np.uint16 if deep else np.uint8)
    blank_beyond(page.regions, canvas, ignore_value)
    # A point says nothing of how far its object reaches.
    whole = Window(0, 0, page.width, page.height)
    for window in {Window.covering(item.box) if item.box else whole for item in page.unmasked}:
        page.changes.add(_UNMASKED)
        canvas[window.slices] = ignore_value
    if page.ignore:
        patch = masks.decode_patch(page.ignore)
        canvas[patch.window.slices][patch.pixels] = ignore_value
    paint(page, canvas, layers, ignore_value, tell_merging=tell_merging)
    return indexed_png(canvas, colours, deep=deep, comment=TURNED_COMMENT * page.turned)


def blank_beyond(regions: Sequence[Window], canvas: NDArray[Any], ignore_value: int) -> None:
    """Outside an unfinished image's regions, if it has any, nothing is known to be background."""
    if regions:
        beyond = np.ones(canvas.shape, bool)
        for region in regions:
            beyond[region.slices] = False
        canvas[beyond] = ignore_value


def paint(
    page: Page,
    canvas: NDArray[np.unsignedinteger],
    layers: Sequence[tuple[int, Rle]],
    ignore_value: int = 0,
    *,
    tell_merging: bool = False,
) -> None:
    """Paints in order, last on top, and notes on the page what is lost."""
    whole = Window(0, 0, page.width, page.height)
    for value, rle in layers:
        patch = masks.decode_patch(rle)
        x0, y0, x1, y1 = patch.window
        target = canvas[patch.window.slices]
        if OVERLAPS not in page.changes and (patch.pixels & (target != 0) & (target != ignore_value)).any():
            page.changes.add(OVERLAPS)
        if tell_merging and _MERGED not in page.changes:
            around = Window(x0 - 1, y0 - 1, x1 + 1, y1 + 1).overlap(whole) or whole
            same = canvas[around.slices] == value
            if same.any() and cv2.dilate(patch.crop(around).view(np.uint8), _NEIGHBOURHOOD)[same].any():
                page.changes.add(_MERGED)
        np.copyto(target, value, where=patch.pixels)
