"""Mask files: one picture an image, whose values are classes."""

import numpy as np

from fewmask_ml import masks
from fewmask_ml.masks import Patch
from fewmask_server.errors import BadInput
from fewmask_server.exchange.importing.reading import Reading
from fewmask_server.exchange.importing.sources import SourceFile
from fewmask_server.exchange.labels import ClassRef, Drawing
from fewmask_server.exchange.readers.class_lists import is_class, is_class_list, value_names
from fewmask_server.exchange.readers.interface import Reader
from fewmask_server.exchange.readers.mask_pixels import read_mask
from fewmask_server.exchange.readers.value_patches import value_patches

MAX_REGIONS = 5000
"""Of one class in one file. Any further ones, the smallest, make one object together."""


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
