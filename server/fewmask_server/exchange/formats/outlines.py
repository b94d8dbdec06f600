"""Pixels to polygons that a format's own way of filling turns back into exactly those pixels."""

from collections import defaultdict

import cv2
import numpy as np
from numpy.typing import NDArray

from fewmask_ml import masks
from fewmask_ml.masks import Patch

Pixel = tuple[int, int]


def outlines(patch: Patch) -> list[NDArray[np.int64]]:
    """For `shapes.fill_opencv`: an (n, 2) polygon a region, through its border pixels, with n at least 3."""
    return [
        _outline(region.pixels) + np.array([patch.x + region.x, patch.y + region.y])
        for region in masks.regions(patch.pixels)
    ]


def _outline(pixels: masks.Mask) -> NDArray[np.int64]:
    """A hole's border is reached along a cut of no width, which runs through the region's own pixels."""
    padded = np.pad(pixels, 1)
    contours, hierarchy = cv2.findContours(padded.view(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_NONE)
    pending: list[Pixel] = []
    cuts: dict[Pixel, list[list[Pixel]]] = defaultdict(list)
    for contour, (*_, parent) in zip(contours, hierarchy[0].tolist(), strict=True):
        border: list[Pixel] = [(x, y) for x, y in contour[:, 0].tolist()]
        if parent < 0:
            pending = border[::-1]
            continue
        # Going left from a hole's leftmost border pixel ends on the outer border, or on a hole further left.
        start = border.index(min(border))
        x, y = border[start]
        end = int(np.flatnonzero(~padded[y, :x])[-1]) + 1, y
        cuts[end].append([*border[start:], *border[: start + 1], end])
    path = []
    while pending:
        path.append(pending.pop())
        for detour in cuts.pop(path[-1], ()):
            pending += detour[::-1]
    return _corners(np.array(path) - 1)


def _corners(path: NDArray[np.int64]) -> NDArray[np.int64]:
    arriving, leaving = np.sign(path - np.roll(path, 1, 0)), np.sign(np.roll(path, -1, 0) - path)
    corners = path[(arriving != leaving).any(1)]
    corners = corners if len(corners) else path[:1]
    return np.concatenate([corners, corners[-1:].repeat(max(3 - len(corners), 0), 0)])


def edge_outline(patch: Patch) -> NDArray[np.int64]:
    """One polygon along the pixels' edges, which `shapes.fill_coco` turns back into exactly those pixels.

    Seams of no width join the pieces.
    """
    # At twice the size, each border pixel lies in one corner of a pixel of the mask.
    doubled = Patch(0, 0, patch.pixels.repeat(2, 0).repeat(2, 1))
    rings = [_without_repeats((ring + 1) // 2) for ring in outlines(doubled)]
    there = [part for ring in rings for part in (ring, ring[:1])]
    back = [ring[:1] for ring in rings[-2::-1]]
    return _without_repeats(np.concatenate(there + back) + np.array([patch.x, patch.y]))


def _without_repeats(path: NDArray[np.int64]) -> NDArray[np.int64]:
    return np.asarray(path[(path != np.roll(path, -1, 0)).any(1)])
