"""Every metric of both papers, from pixel counts. Each runs from 0 to 1."""

from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from fewmask_ml.masks import Mask


class Counts(NamedTuple):
    true_positive: int
    false_positive: int
    false_negative: int
    true_negative: int

    @classmethod
    def of(cls, predicted: Mask, truth: Mask, ignore: Mask | None = None) -> "Counts":
        if ignore is not None:
            predicted, truth = predicted[~ignore], truth[~ignore]
        both, found, true = (int(np.count_nonzero(each)) for each in (predicted & truth, predicted, truth))
        return cls(both, found - both, true - both, truth.size - found - true + both)


class Metrics(NamedTuple):
    iou: float
    mean_iou: float
    """The mean of the foreground's and the background's IoU."""
    dice: float
    """Also called F1."""
    precision: float
    recall: float
    pixel_accuracy: float

    @classmethod
    def of(cls, counts: Counts) -> "Metrics":
        """Where a ratio has nothing to count, it is 1 if the masks agree and 0 if they do not."""
        hits, false_alarms, misses, rejections = counts
        errors = false_alarms + misses

        def ratio(part: int, whole: int) -> float:
            return part / whole if whole else float(errors == 0)

        return cls(
            iou=ratio(hits, hits + errors),
            mean_iou=(ratio(hits, hits + errors) + ratio(rejections, rejections + errors)) / 2,
            dice=ratio(2 * hits, 2 * hits + errors),
            precision=ratio(hits, hits + false_alarms),
            recall=ratio(hits, hits + misses),
            pixel_accuracy=ratio(hits + rejections, sum(counts)),
        )


def pooled(counts: Iterable[Counts]) -> Metrics:
    """Micro-averaged, as in the box-guided paper: the counts are summed first."""
    return Metrics.of(Counts(*map(sum, zip(*counts, strict=True))))


def averaged(counts: Sequence[Counts]) -> Metrics:
    """The mean of each image's metrics, as in the PNL paper."""
    return Metrics(*map(fmean, zip(*map(Metrics.of, counts), strict=True)))
