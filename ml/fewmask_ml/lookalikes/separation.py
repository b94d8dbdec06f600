"""Parts a foreground into objects, at its necks."""

from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray
from skimage.segmentation import watershed

from fewmask_ml.lookalikes.foreground import Plane
from fewmask_ml.masks import Mask

Labels: TypeAlias = NDArray[np.int32]
"""Each pixel's object, numbered from 1."""

# Two hills are one object if the pass between them is this high, as a share of the lower.
_PASS = 0.85
_SMOOTHING = 0.05
# As shares of the usual area.
_LEAST_PART, _GAP = 0.1, 0.1


def separate(logits: Plane, size: float) -> Labels:
    """The objects in what is above zero. `size` is how wide they usually are."""
    foreground = _without_gaps(logits > 0, _GAP * size**2)
    depths = cv2.distanceTransform(foreground.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    heights = cv2.GaussianBlur(np.minimum(depths, max(depths.shape)), (0, 0), max(size * _SMOOTHING, 1))
    tops = foreground & (heights >= cv2.dilate(heights * foreground, np.ones((3, 3), np.uint8)))
    count, markers = cv2.connectedComponents(tops.view(np.uint8))
    hills = watershed(-heights, markers, mask=foreground)
    peaks = np.zeros(count, np.float32)
    peaks[markers[tops]] = heights[tops]
    areas, parents = np.bincount(hills.ravel(), minlength=count), list(range(count))

    def root(hill: int) -> int:
        while parents[hill] != hill:
            parents[hill] = parents[parents[hill]]
            hill = parents[hill]
        return hill

    for first, second, height in _passes(hills, heights):
        low, high = sorted((root(first), root(second)), key=lambda hill: peaks[hill])
        if low != high and (height > _PASS * peaks[low] or areas[low] < _LEAST_PART * size**2):
            parents[low] = high
            areas[high] += areas[low]
    numbers = np.unique([root(hill) for hill in range(count)], return_inverse=True)[1]
    return np.asarray(numbers.astype(np.int32)[hills])


def _without_gaps(foreground: Mask, largest: float) -> Mask:
    """A gap in a mottled object would part it."""
    gaps = np.asarray(cv2.connectedComponents((~foreground).view(np.uint8), connectivity=4)[1], np.int32)
    return np.asarray(foreground | (np.bincount(gaps.ravel()) < largest)[gaps])


def _passes(hills: Labels, heights: Plane) -> list[tuple[int, int, float]]:
    """Each pair of hills that touch, with the highest point of their border. The highest come first."""
    pairs, levels = [], []
    for here, there in ((np.s_[1:], np.s_[:-1]), (np.s_[:, 1:], np.s_[:, :-1])):
        border = (hills[here] != hills[there]) & (hills[here] > 0) & (hills[there] > 0)
        pairs.append(np.sort(np.stack([hills[here][border], hills[there][border]], 1)))
        levels.append(np.minimum(heights[here][border], heights[there][border]))
    level = np.concatenate(levels)
    order = np.argsort(-level, kind="stable")
    ordered = np.concatenate(pairs)[order]
    firsts = np.sort(np.unique(ordered, axis=0, return_index=True)[1])
    return list(zip(*ordered[firsts].T.tolist(), level[order][firsts].tolist(), strict=True))
