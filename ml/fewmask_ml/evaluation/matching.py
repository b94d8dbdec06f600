"""Scores what a model found with no prompt, object by object."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fewmask_ml.layers import merged, overlaps
from fewmask_ml.masks import Rle, area, decode_patch, depth
from fewmask_ml.training.survey import is_thin, thickness

_MATCHING_IOU = 0.5


@dataclass(frozen=True)
class Matches:
    """Adds up over classes."""

    total_iou: float = 0.0
    pairs: int = 0
    errors: int = 0
    """Misses and false finds."""

    def __add__(self, other: "Matches") -> "Matches":
        return Matches(self.total_iou + other.total_iou, self.pairs + other.pairs, self.errors + other.errors)

    @property
    def panoptic_quality(self) -> float:
        """From 0 to 1 (Kirillov et al., 2019). For one object, found once, it is the IoU."""
        return self.total_iou / (self.pairs + self.errors / 2) if self.pairs or self.errors else 1.0


def match(found: Sequence[Rle], true: Sequence[Rle], uncounted: Sequence[Rle], complete: bool) -> Matches:
    """One class's finds on one image. A find and a true object make a pair where their IoU is over a half.

    `uncounted` are real objects that are neither owed nor false when found. Unless the image is `complete`,
    nor is a find that touches no true object. Where a crack or a vessel ends is anyone's guess, so thin
    objects are scored as a whole, by their IoU.
    """
    excused = overlaps(found, uncounted, share_of_find=True).max(1, initial=0) > _MATCHING_IOU
    ious = overlaps(found, true)
    best = ious.max(1, initial=0)
    counted = np.flatnonzero((best > _MATCHING_IOU) | (~excused & (complete | (best > 0))))
    if counted.size and true and _is_thin(max(true, key=area)):
        whole = overlaps([merged([found[index] for index in counted.tolist()])], [merged(true)])
        return Matches(float(whole[0, 0]), 1, 0)
    paired = pairs(ious)
    total = float(sum(ious[at] for at in paired))
    return Matches(total, len(paired), counted.size + len(true) - 2 * len(paired))


def pairs(ious: np.ndarray) -> list[tuple[int, int]]:
    """Rows and columns that match. Overlapping objects could claim one partner, so the best choose first."""
    rows, columns = np.nonzero(ious > _MATCHING_IOU)
    partners: dict[int, int] = {}
    taken: set[int] = set()
    for row, column in sorted(zip(rows.tolist(), columns.tolist(), strict=True), key=lambda at: -ious[at]):
        if row not in partners and column not in taken:
            partners[row] = column
            taken.add(column)
    return list(partners.items())


def _is_thin(mask: Rle) -> bool:
    pixels = decode_patch(mask).pixels
    depths = depth(pixels)[pixels]
    return is_thin(depths.size, thickness(depths))
