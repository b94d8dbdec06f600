"""Objects as cores, and back. Objects that touch have separate cores, and a thin one's pieces share one."""

import cv2
import numpy as np

from fewmask_ml.dense.chips import Chip, showing
from fewmask_ml.dense.levels import Plane
from fewmask_ml.dense.predictor import split
from fewmask_ml.masks import Mask, Patch, depth, regions
from fewmask_ml.training.survey import is_thin, thickness

_CORE_DEPTH = 0.4
_BRIDGE = np.ones((3, 3), np.uint8)


def paint_cores(chip: Chip) -> Plane:
    """255 in the deep part of each compact object, and on and beside each thin one."""
    cores = np.zeros(chip.pixels.shape[:2], np.uint8)
    for shape in showing(chip.shapes, len(cores)):
        if shape.cover is None or not (mask := shape.cover.values > 100).any():
            continue
        depths = depth(mask)
        if is_thin(int(mask.sum()), thickness(depths[mask])):
            core = cv2.dilate(mask.view(np.uint8), _BRIDGE) > 0
        else:
            core = depths > depths.max() * _CORE_DEPTH
        cores[shape.cover.window.slices][core] = 255
    return cores


def objects_of(marked: Mask, cores: Mask, least_core: float | None) -> list[Patch]:
    """Each marked pixel goes to the nearest core that it is joined to. With no `least_core`, none parts."""
    parts = regions(marked | cores)
    if least_core:
        parts = [part for whole in parts for part in split(whole, ~cores[whole.window.slices], least_core)]
    found = (Patch(part.x, part.y, part.pixels & marked[part.window.slices]).trimmed() for part in parts)
    return [each for each in found if each.pixels.size]
