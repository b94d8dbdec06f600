"""Mask files: one picture an image, whose values are classes."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from fewmask_ml import masks
from fewmask_ml.geometry import Window
from fewmask_ml.masks import Rle
from fewmask_server.exchange.formats.interface import Page, Writer
from fewmask_server.mask_png import indexed_png, palette

OVERLAPS = "Where objects overlap, only the last one is kept."
_UNMASKED = "Where an object with no mask may lie, the ignore value was written instead of background."
_IGNORED_COLOUR = "#e0e0c0"


class MaskWriter(Writer):
    holds_boxes = holds_points = False
    holds_ignore = True

    def add(self, page: Page) -> None:
        folder = "masks/" if self.options.images else ""
        self.write_label(page, f"{folder}{page.stem}.png", self.class_mask(page))

    def class_mask(self, page: Page) -> bytes:
        layers = [(item.class_id, item.mask) for item in page.objects if item.mask]
        return paint_png(page, layers, self.ignore_value, self._palette)

    @cached_property
    def _palette(self) -> bytes:
        return palette([(255, _IGNORED_COLOUR), *((entry.id, entry.color) for entry in self.classes)])


def paint_png(
    page: Page, layers: Sequence[tuple[int, Rle]], ignore_value: int, colours: bytes | None
) -> bytes:
    """Paints in order, last on top, over the ignored region and the places of objects with no mask."""
    deep = ignore_value > 255
    canvas = np.zeros((page.height, page.width), np.uint16 if deep else np.uint8)
    # A point says nothing of how far its object reaches.
    whole = Window(0, 0, page.width, page.height)
    for window in {Window.covering(item.box) if item.box else whole for item in page.unmasked}:
        page.changes.add(_UNMASKED)
        canvas[window.slices] = ignore_value
    for place, (value, rle) in enumerate([(ignore_value, page.ignore), *layers] if page.ignore else layers):
        patch = masks.decode_patch(rle)
        target = canvas[patch.window.slices]
        if place and (patch.pixels & (target != 0) & (target != ignore_value)).any():
            page.changes.add(OVERLAPS)
        np.copyto(target, value, where=patch.pixels)
    return indexed_png(canvas, colours, deep=deep)
