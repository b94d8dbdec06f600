"""Mask files: one picture an image, whose values are classes."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from fewmask_ml import masks
from fewmask_ml.geometry import Window
from fewmask_ml.masks import Patch, Rle
from fewmask_server.errors import BadInput
from fewmask_server.exchange.formats.class_lists import is_class, is_class_list, value_names
from fewmask_server.exchange.formats.interface import Page, Reader, Writer
from fewmask_server.exchange.formats.mask_pixels import read_mask
from fewmask_server.exchange.formats.value_patches import value_patches
from fewmask_server.exchange.importing.reading import Reading
from fewmask_server.exchange.importing.sources import SourceFile
from fewmask_server.exchange.labels import ClassRef, Drawing
from fewmask_server.mask_png import indexed_png, palette

MAX_REGIONS = 5000
"""Of one class in one file. Any further ones, the smallest, make one object together."""
OVERLAPS = "Where objects overlap, only the last one is kept."
_UNMASKED = "Where an object with no mask may lie, the ignore value was written instead of background."
_IGNORED_COLOUR = "#e0e0c0"


def read(file: SourceFile, reading: Reading) -> None:
    if "SegmentationObject" in file.folder.split("/"):
        raise BadInput(
            "It numbers objects, but no Pascal VOC file lists them: add that, or use the class masks."
        )
    manifest, meanings = reading.manifests.over(file), reading.mask_values[file.source]
    mask = read_mask(file.read(), reading.max_pixels, as_stored=manifest is not None)
    names = (
        manifest.class_names
        if manifest
        else reading.neighbours.nearest(file, is_class_list, value_names) or {}
    )
    background = 0 if manifest else meanings.background
    ignore = manifest.head.ignore_value if manifest else meanings.ignore

    def draw(drawing: Drawing) -> None:
        # Only now that the file has an image, so that a stray one cannot change what the others mean.
        if not manifest:
            meanings.see(mask.values, lossy=mask.lossy)
            listed = (item for item in names.items() if item[0] not in (background, ignore))
            classes = (ClassRef(name, "masks", value) for value, name in listed if is_class(name, value))
            reading.declare_list(names, classes)
        if mask.snapped:
            reading.reporter.note("Masks whose soft edges or JPEG noise went to the nearest value: {count}.")
        marked = (value for value in mask.values if value == ignore or value != background)
        for value, patch in value_patches(mask, marked):
            name = names.get(value)
            if value == ignore:
                drawing.ignore = drawing.encode(patch)
            elif manifest or not name or not value or is_class(name, value):
                for region in _regions(patch):
                    drawing.add_mask(ClassRef(name, "masks", value), region)

    reading.label(file, "masks", draw, size=(mask.pixels.shape[1], mask.pixels.shape[0]))


def _regions(patch: Patch) -> list[Patch]:
    regions = [Patch(patch.x + x, patch.y + y, pixels) for x, y, pixels in masks.regions(patch.pixels)]
    if len(regions) <= MAX_REGIONS:
        return regions
    regions.sort(key=lambda region: -np.count_nonzero(region.pixels))
    return [*regions[: MAX_REGIONS - 1], masks.union(regions[MAX_REGIONS - 1 :])]


READER = Reader(["picture"], read)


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
