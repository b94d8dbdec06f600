"""Settles which of several objects a pixel belongs to."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from fewmask_ml.masks import Patch, depth

_NESTED_SHARE = 0.5


class Claim(NamedTuple):
    mask: Patch
    at_start: Patch


def without_overlaps(claims: Sequence[Claim]) -> list[Patch]:
    """A pixel goes to the object that it lies deeper in. A nucleus stays within its cell."""
    kept = [claim.mask._replace(pixels=claim.mask.pixels.copy()) for claim in claims]
    for (one, first), (other, second) in combinations(enumerate(claims), 2):
        window = first.mask.window.overlap(second.mask.window)
        if window is None or _are_nested(first.at_start, second.at_start):
            continue
        parts = [window.relative_to(each.mask.window).slices for each in (first, second)]
        depths = depth(first.mask.pixels)[parts[0]], depth(second.mask.pixels)[parts[1]]
        kept[one].pixels[parts[0]] &= depths[0] >= depths[1]
        kept[other].pixels[parts[1]] &= depths[1] > depths[0]
    return [each.trimmed() for each in kept]


def _are_nested(first: Patch, second: Patch) -> bool:
    common = np.count_nonzero(first.pixels & second.crop(first.window))
    return bool(common > _NESTED_SHARE * min(np.count_nonzero(each.pixels) for each in (first, second)))
