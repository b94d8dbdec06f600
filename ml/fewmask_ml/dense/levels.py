"""A network's logits as bytes, and their way back to the image's own pixels."""

from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from fewmask_ml.geometry import Window

Plane: TypeAlias = NDArray[np.uint8]

# Logits travel as bytes, a quarter of the memory, which matters at 150 megapixels.
_LEVELS_A_LOGIT = 12
POSITIVE = 128
"""The least level whose logit is not negative."""
_PROBABILITIES = 1 / (1 + np.exp((POSITIVE - 0.5 - np.arange(256)) / _LEVELS_A_LOGIT))


def to_levels(logits: NDArray[np.float32]) -> Plane:
    return np.clip(np.floor(logits * _LEVELS_A_LOGIT + POSITIVE), 0, 255).astype(np.uint8)


def mean_probability(levels: Plane) -> float:
    counts = np.bincount(levels.ravel(), minlength=256)
    return float(counts @ _PROBABILITIES / max(levels.size, 1))


def project(levels: Plane, window: Window, part: Window) -> Plane:
    """What the network answered for `window`, in the image's own pixels, for `part` alone."""
    scale_x, scale_y = window.width / levels.shape[1], window.height / levels.shape[0]
    shift_x, shift_y = window.x0 - part.x0 + (scale_x - 1) / 2, window.y0 - part.y0 + (scale_y - 1) / 2
    matrix = np.array([[scale_x, 0, shift_x], [0, scale_y, shift_y]])
    size = (part.width, part.height)
    return np.asarray(cv2.warpAffine(levels, matrix, size, borderMode=cv2.BORDER_REPLICATE), np.uint8)
