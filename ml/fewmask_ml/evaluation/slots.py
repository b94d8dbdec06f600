"""The score on which models compete for a slot."""

import zlib
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from fewmask_ml.catalogue import Slot
from fewmask_ml.evaluation.simulation import random_click, shaken_box
from fewmask_ml.inference import Picture, Predictor, Prompt
from fewmask_ml.masks import Patch, decode_patch, iou, union
from fewmask_ml.pool import LabelledObject, Sample

_MOST_OBJECTS = {"box": 10, "click": 4}
"""An image. A click takes the prompt model two looks."""
# Specks in an imported mask are nothing that a person would prompt for.
_LEAST_SHARE_OF_LARGEST = 0.02
_BOX_SHAKE = 0.05


@dataclass(frozen=True)
class ImageScore:
    key: str
    iou: float
    """From 0 to 1."""
    predicted: Patch
    truth: Patch
    """The union of the masks that were scored."""


def score_image(
    predictor: Predictor, sample: Sample, slot: Slot, leave_out: Collection[str] = ()
) -> ImageScore | None:
    """None where the image has nothing to score. Every predictor gets the same prompts for an image.

    Masks accepted unchanged from a model in `leave_out` do not count.
    """
    ignore = decode_patch(sample.ignore) if sample.ignore else None
    fair = [each for each in sample.objects if each.mask and each.made_by not in leave_out]
    if slot != "automatic":
        return _score_prompted(predictor, sample, slot, fair, ignore)
    if not sample.fully_masked or len(fair) < len(sample.objects):
        return None
    found: dict[int | None, list[Patch]] = defaultdict(list)
    true: dict[int | None, list[Patch]] = defaultdict(list)
    for prediction in predictor.predict(Picture.of_sample(sample)):
        found[prediction.class_id].append(prediction.mask)
    for labelled, patch in _decoded(fair):
        true[labelled.class_id].append(patch)
    pairs = [(union(found[class_id]), union(true[class_id])) for class_id in found.keys() | true.keys()]
    return _summed_up(sample, pairs, ignore)


def score_slot(
    predictor: Predictor, samples: Sequence[Sample], slot: Slot, leave_out: Collection[str] = ()
) -> list[ImageScore]:
    return [score for sample in samples if (score := score_image(predictor, sample, slot, leave_out))]


def _score_prompted(
    predictor: Predictor, sample: Sample, slot: Slot, objects: list[LabelledObject], ignore: Patch | None
) -> ImageScore | None:
    decoded = _decoded(objects)
    if not decoded:
        return None
    rng = np.random.default_rng(zlib.crc32(sample.key.encode()))
    areas = np.array([np.count_nonzero(patch.pixels) for _, patch in decoded])
    _, classes = np.unique([labelled.class_id for labelled, _ in decoded], return_inverse=True)
    largest = np.zeros(len(decoded))
    np.maximum.at(largest, classes, areas)
    worthy = np.flatnonzero(areas >= largest[classes] * _LEAST_SHARE_OF_LARGEST)
    chosen = rng.permutation(worthy)[: _MOST_OBJECTS[slot]]
    picture, pairs = Picture.of_sample(sample), []
    # Where a click lands is luck, so a lone object gets two.
    for index in np.resize(chosen, max(len(chosen), 2 if slot == "click" else 1)):
        labelled, truth = decoded[index]
        if slot == "box":
            prompt = Prompt(shaken_box(truth.window, _BOX_SHAKE, sample.width, sample.height, rng))
        else:
            prompt = Prompt(points=[random_click(truth, rng)])
        pairs.append((predictor.predict(picture, [prompt], labelled.class_id)[0].mask, truth))
    return _summed_up(sample, pairs, ignore)


def _decoded(objects: list[LabelledObject]) -> list[tuple[LabelledObject, Patch]]:
    decoded = ((each, decode_patch(each.mask)) for each in objects if each.mask)
    return [(each, patch) for each, patch in decoded if patch.pixels.size]


def _summed_up(sample: Sample, pairs: list[tuple[Patch, Patch]], ignore: Patch | None) -> ImageScore:
    score = fmean(iou(predicted, truth, ignore) for predicted, truth in pairs) if pairs else 1.0
    return ImageScore(sample.key, score, union(p for p, _ in pairs), union(t for _, t in pairs))
