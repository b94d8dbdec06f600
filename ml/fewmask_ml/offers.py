"""Offers: the finds that are likely to save a person work, and the evidence that says which those are."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

import numpy as np

from fewmask_ml.evaluation.matching import pairs
from fewmask_ml.inference import Prediction, Prompt
from fewmask_ml.layers import overlaps
from fewmask_ml.masks import Rle, iou
from fewmask_ml.pool import LabelledObject

BOX_ACTIONS, DRAWING_ACTIONS = 2, 10
"""A click, or a dismissal, is one action."""
MOST_LOOKS = 48
"""An image of more tiles takes too long to search unasked."""
NEVER = 2.0
"""A threshold that no score reaches."""

# Redrawing takes as long as a box does, which a crowded image cannot spend on each object.
_MOST_REDRAWN = 5
_LEAST_AGREEMENT = 0.5
_THRESHOLDS = np.arange(0.3, 0.96, 0.05).round(2)
# What is assumed until a project's own images say otherwise: that offers pay from a score of 0.7 on.
_ASSUMED = [(score + 0.025, 2 * (score + 0.025 - 0.7)) for score in _THRESHOLDS.tolist()]


class Outcome(NamedTuple):
    """What became of a find, or would have, had it been offered."""

    score: float
    saving: float
    """In actions. It is negative for a false find, which has to be dismissed."""


def refined(
    finds: Iterable[Prediction], redraw: Callable[[Prompt, int | None], Prediction]
) -> list[Prediction]:
    """The finds, outlined again by the prompt model. The more the two agree, the higher the score.

    In a crowd only a few are tried. They speak for the rest, as on a kind of image that the finder misreads.
    """
    likely = sorted(finds, key=lambda each: -each.score)
    tried = likely[:: math.ceil(len(likely) / _MOST_REDRAWN) or 1]
    outlines = {id(each): redraw(Prompt(each.mask.window), each.class_id).mask for each in tried}
    agreements = {id(each): iou(outlines[id(each)], each.mask) for each in tried}
    usual, kept = fmean(agreements.values() or [0]), list[Prediction]()
    for found in likely:
        agreement = agreements.get(id(found), usual)
        offer = replace(found, score=found.score * (1 + agreement) / 2)
        if len(tried) == len(likely):
            offer = replace(offer, mask=outlines[id(found)]) if agreement > _LEAST_AGREEMENT else offer
            # Two parts of one object may both be redrawn as the whole.
            if any(iou(offer.mask, other.mask) > _LEAST_AGREEMENT for other in kept):
                continue
        kept.append(offer)
    return kept


def savings(finds: Sequence[Rle], masks: Sequence[Rle]) -> list[float]:
    """For each find, given a finished image's masks. A close one saves a box, and a rough one little."""
    ious = overlaps(finds, masks)
    matched = {
        find: float(np.interp(ious[find, mask], (0.5, 0.9), (0.5, BOX_ACTIONS))) for find, mask in pairs(ious)
    }
    return [matched.get(find, -1.0) for find in range(len(finds))]


def paying_threshold(outcomes: Iterable[Outcome]) -> float:
    """The least score to offer: the one that would have saved the most. `NEVER` where none would have."""
    scores, saved = np.array([*outcomes, *_ASSUMED]).T
    totals = (scores >= _THRESHOLDS[:, None]) @ saved
    return float(_THRESHOLDS[totals.argmax()]) if totals.max() > 0 else NEVER


def actions_of(labelled: LabelledObject, by_hand: bool) -> int:
    """What an object's prompts cost. An offer that was accepted as it came has none."""
    return BOX_ACTIONS * (labelled.box is not None) + len(labelled.points) + DRAWING_ACTIONS * by_hand
