"""Tells a volume of labels from a scan by its voxels, whatever it is called."""

from typing import Literal

import numpy as np

from fewmask_ml.mask_files.levels import MOST_LEVELS
from fewmask_ml.mask_files.values import NEAR
from fewmask_server.exchange.importing.sources import SourceFile
from fewmask_server.exchange.problems import tolerating
from fewmask_server.images.volumes.reading import open_volume
from fewmask_server.images.volumes.volume import Volume
from fewmask_server.images.windowing import Pixels

Look = Literal["scan", "flat", "sparse", "labels"]
"""Flat and sparse (flat, and mostly 0) ones may be labels or phantoms. Names and neighbours decide."""


def look_of(file: SourceFile, max_pixels: int) -> Look:
    """A scan gives itself away on its first slices, so only the others are read to their end."""
    with tolerating(), file.open() as stream:
        volume = open_volume(stream)
        if volume.says_labels:
            return "labels"
        volume.check_limits(max_pixels)
        highest = marked = 0
        for plane in volume.planes():
            values = label_values(volume, plane)
            if not _is_flat(values):
                return "scan"
            highest, marked = max(highest, values.max()), marked + int(np.count_nonzero(values))
        if not 0 < 2 * marked < np.prod(volume.grid.shape):
            return "flat"
        return "labels" if highest < NEAR else "sparse"  # Nothing shows in an image of such values.
    return "scan"


def label_values(volume: Volume, plane: Pixels) -> Pixels:
    """Saved with a slope, as nibabel saves floats into whole numbers, they come back only nearly whole."""
    values = volume.scaled(plane)
    if values.dtype.kind != "f":
        return values
    whole = np.rint(values)
    return whole if (np.abs(values - whole) < 0.02).all() else values


def _is_flat(values: Pixels) -> bool:
    if (
        values.ndim > 2
        or values.min() < 0
        or (values.dtype.kind == "f" and (values != np.rint(values)).any())
    ):
        return False
    changes = int(np.count_nonzero((values[1:] != values[:-1]) & (values[1:] > 0)))
    is_grainy = 2 * changes > int(np.count_nonzero(values))
    return not is_grainy or (changes < 0.4 * values.size and len(np.unique(values)) <= MOST_LEVELS)
