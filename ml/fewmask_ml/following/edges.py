"""SAM answers at a quarter of its input's side. This moves its outline to the edges that the pixels show."""

import cv2
import numpy as np
from numpy.typing import NDArray

from fewmask_ml.masks import Pixels

_REACH = 2
_COLOUR_SPREAD = 20.0


def snapped(logits: NDArray[np.float32], pixels: Pixels) -> NDArray[np.float32]:
    """Near the outline, each pixel follows its neighbours of like colour. Both arrays have the same size."""
    near = cv2.morphologyEx(
        (logits > 0).view(np.uint8), cv2.MORPH_GRADIENT, np.ones((2 * _REACH + 1,) * 2, np.uint8)
    )
    rows, columns = np.nonzero(near)
    down, across = np.mgrid[-_REACH : _REACH + 1, -_REACH : _REACH + 1].reshape(2, -1, 1)
    around = (rows + down).clip(0, len(logits) - 1), (columns + across).clip(0, logits.shape[1] - 1)
    differences = (pixels[around] - pixels[rows, columns].astype(np.float32)) / _COLOUR_SPREAD
    likeness = np.exp(-0.5 * np.einsum("npc,npc->np", differences, differences))
    result = logits.copy()
    result[rows, columns] = 2 * (likeness * np.tanh(logits[around] / 2)).sum(0) / likeness.sum(0)
    return result
