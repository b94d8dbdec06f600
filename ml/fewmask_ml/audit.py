"""The label audit: finds masks that make no sense. Training, the gate and the model report all use it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from statistics import median

import numpy as np

from fewmask_ml.masks import Rle, decode_patch
from fewmask_ml.pool import Sample
from fewmask_ml.runlength import Runs, unpack

_MOST_OF_THE_BORDER = 0.8
# Of a class's images. Beyond it, running round the image is no slip but what the class is like.
_USUAL_SHARE = 0.25
# The mean height, in pixels, of a mask's vertical runs.
_SPECK_HEIGHT = 3
# A few classes may really be tiny. Dozens are the edge values of a blurred or compressed mask file.
_MANY_CLASSES = 10


@dataclass(frozen=True)
class Audit:
    samples: list[Sample]
    """In the order given, without empty and inverted masks. Their objects keep any box and points."""
    inverted: list[str]
    """Keys of the images with a mask that runs all round the image, though its class does not."""
    surrounding_classes: set[int]
    """Those that often run all round the image: a background, or a whole set of inverted masks."""
    surrounded_only: list[str]
    """Keys of the images where such a class surrounds no labelled object, which suggests the latter."""
    speck_classes: set[int]
    """Classes made of specks, where there are too many to be meant."""


def audit(samples: Sequence[Sample], never_surrounding: Collection[int] = ()) -> Audit:
    """`never_surrounding` names classes where a mask round the image is inverted, however usual that is."""
    heights: dict[int, list[float]] = defaultdict(list)
    empty: set[tuple[int, int]] = set()
    wrapping: dict[tuple[int, int], int] = {}
    for number, sample in enumerate(samples):
        for place, labelled in enumerate(sample.objects):
            if not labelled.mask:
                continue
            runs = unpack(labelled.mask)
            if not runs[1::2].any():
                empty.add((number, place))
                continue
            heights[labelled.class_id].append(float(runs[1::2].mean()))
            if _runs_round(labelled.mask, runs):
                wrapping[number, place] = labelled.class_id

    shown = Counter(class_id for sample in samples for class_id in _masked_classes(sample))
    wrapped = Counter(class_id for _, class_id in {(at[0], class_id) for at, class_id in wrapping.items()})
    surrounding = {each for each, count in wrapped.items() if count > shown[each] * _USUAL_SHARE}
    surrounding -= set(never_surrounding)
    inverted = {at for at, class_id in wrapping.items() if class_id not in surrounding}
    alone = {number for number, _ in wrapping.keys() - inverted if len(_masked_classes(samples[number])) == 1}
    specks = {class_id for class_id, each in heights.items() if median(each) <= _SPECK_HEIGHT}
    return Audit(
        samples=_without_masks(samples, empty | inverted),
        inverted=sorted({samples[number].key for number, _ in inverted}),
        surrounding_classes=surrounding,
        surrounded_only=sorted(samples[number].key for number in alone),
        speck_classes=specks if len(specks) >= _MANY_CLASSES else set(),
    )


def _masked_classes(sample: Sample) -> set[int]:
    return {labelled.class_id for labelled in sample.objects if labelled.mask}


def _runs_round(mask: Rle, runs: Runs) -> bool:
    height, width = mask["size"]
    # Most masks do not reach the first column, and need not be decoded.
    if runs[0] >= height:
        return False
    pixels = decode_patch(mask).pixels
    if pixels.shape != (height, width):
        return False
    return bool(np.concatenate([*pixels[[0, -1]], *pixels.T[[0, -1]]]).mean() > _MOST_OF_THE_BORDER)


def _without_masks(samples: Sequence[Sample], places: Collection[tuple[int, int]]) -> list[Sample]:
    kept = list(samples)
    for number, place in places:
        objects = list(kept[number].objects)
        objects[place] = replace(objects[place], mask=None)
        kept[number] = replace(kept[number], objects=objects)
    return kept
