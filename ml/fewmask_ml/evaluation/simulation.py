"""The boxes and clicks that a person would give for a known mask."""

import numpy as np

from fewmask_ml.geometry import Box, Point, clip_box
from fewmask_ml.masks import Patch, depth, union


def shaken_box(box: Box, amount: float, width: int, height: int, rng: np.random.Generator) -> Box:
    """Each side moved by up to `amount` (under a half) of the box's size, and clipped to the image."""
    spans = np.array([box[2] - box[0], box[3] - box[1]] * 2)
    return clip_box((np.array(box) + rng.uniform(-amount, amount, 4) * spans).tolist(), width, height)


def random_click(mask: Patch, rng: np.random.Generator, least_depth: float = 0.5) -> Point:
    """A pixel's centre, among those at least `least_depth` as deep as the deepest. The mask is not empty."""
    depths = depth(mask.pixels)
    y, x = divmod(int(rng.choice(np.flatnonzero(depths >= depths.max() * least_depth))), depths.shape[1])
    return Point(mask.x + x + 0.5, mask.y + y + 0.5)


def correction(predicted: Patch, truth: Patch, ignore: Patch | None = None) -> Point | None:
    """A click at the deepest point of the error. None where there is no error."""
    window = union([predicted, truth]).window
    found, true = predicted.crop(window), truth.crop(window)
    wrong = (found != true) & ~ignore.crop(window) if ignore else found != true
    if not wrong.any():
        return None
    y, x = divmod(int(np.maximum(depth(wrong & true), depth(wrong & found)).argmax()), window.width)
    return Point(window.x0 + x + 0.5, window.y0 + y + 0.5, bool(true[y, x]))
