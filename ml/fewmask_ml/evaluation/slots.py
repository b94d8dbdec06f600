"""The score on which models compete for a slot."""

import hashlib
import math
import zlib
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np

from fewmask_ml.catalogue import Slot
from fewmask_ml.evaluation.matching import Matches, match
from fewmask_ml.evaluation.simulation import random_click, shaken_box
from fewmask_ml.geometry import enclosing, window_around
from fewmask_ml.inference import Picture, Prediction, Predictor, Prompt
from fewmask_ml.layers import inverted, merged, rectangles, showing, without
from fewmask_ml.masks import Rle, area, decode_patch, encode_patch, iou, union
from fewmask_ml.pool import LabelledObject, Sample

PROTOCOL = 4
"""Raise it whenever `score_image` picks other objects or prompts, so that old scores are not reused."""
PROMPTS_AN_IMAGE = {"box": 5, "click": 2}
"""At most. Where a click lands is luck, so a lone object gets both."""

# Specks in an imported mask are nothing that a person would prompt for, or miss.
_LEAST_SHARE_OF_LARGEST = 0.02
_BOX_JITTER = 0.05


@dataclass(frozen=True)
class ImageScore:
    value: float
    """From 0 to 1: the mean IoU of prompted masks, or with no prompt the panoptic quality."""
    predicted: Rle
    truth: Rle
    """The union of the masks that were scored."""


def fingerprint(sample: Sample, leave_out: Collection[str]) -> str | None:
    """Of all that a score depends on, beside the model and the pixels. None where no mask is left."""
    masks = [(each.class_id, each.mask, each.made_by in leave_out) for each in sample.objects if each.mask]
    if all(left_out for _, _, left_out in masks):
        return None
    described = repr((PROTOCOL, masks, sample.ignore, sample.fully_masked, sample.regions))
    return hashlib.blake2b(described.encode(), digest_size=16).hexdigest()


def score_image(
    predictor: Predictor, sample: Sample, slot: Slot, leave_out: Collection[str] = ()
) -> ImageScore:
    """Every predictor gets the same prompts. Masks made by the models in `leave_out` do not count.

    The sample has passed the label audit, and has a `fingerprint`.
    """
    scored = _without_specks([each for each in sample.objects if each.made_by not in leave_out])
    if slot == "automatic":
        return _score_unprompted(predictor, sample, scored)
    return _score_prompted(predictor, sample, slot, scored)


def _without_specks(objects: Sequence[LabelledObject]) -> list[tuple[int, Rle]]:
    masks = [(each.class_id, each.mask, area(each.mask)) for each in objects if each.mask]
    largest = {class_id: size for class_id, _, size in sorted(masks, key=lambda each: each[2])}
    return [(each, mask) for each, mask, size in masks if size >= largest[each] * _LEAST_SHARE_OF_LARGEST]


def _score_prompted(
    predictor: Predictor, sample: Sample, slot: Slot, objects: Sequence[tuple[int, Rle]]
) -> ImageScore:
    rng = np.random.default_rng(zlib.crc32(sample.key.encode()))
    chosen = rng.permutation(len(objects))[: PROMPTS_AN_IMAGE[slot]]
    ignore = decode_patch(sample.ignore) if sample.ignore else None
    picture, ious, answers = Picture.of_sample(sample), [], []
    for index in np.resize(chosen, PROMPTS_AN_IMAGE[slot]) if slot == "click" else chosen:
        class_id, truth = objects[index][0], decode_patch(objects[index][1])
        if slot == "box":
            prompt = Prompt(shaken_box(truth.window, _BOX_JITTER, sample.width, sample.height, rng))
        else:
            prompt = Prompt(points=[random_click(truth, rng)])
        answer = predictor.predict(picture, [prompt], class_id)[0].mask
        ious.append(iou(answer, truth, ignore))
        answers.append(encode_patch(answer, sample.height, sample.width))
    return ImageScore(fmean(ious), merged(answers), merged([objects[index][1] for index in chosen]))


def _score_unprompted(predictor: Predictor, sample: Sample, objects: Sequence[tuple[int, Rle]]) -> ImageScore:
    unknown = [sample.ignore] if sample.ignore else []
    if sample.regions:
        unknown.append(inverted(rectangles(sample.regions, sample.height, sample.width)))
    found: dict[int | None, list[Rle]] = defaultdict(list)
    true: dict[int | None, list[Rle]] = defaultdict(list)
    uncounted: dict[int | None, list[Rle]] = defaultdict(list)

    def add(masks: list[Rle], mask: Rle) -> None:
        """What lies on known pixels, if anything."""
        if area(known := without(mask, unknown)):
            masks.append(known)

    for prediction in _finds(predictor, sample):
        add(found[prediction.class_id], encode_patch(prediction.mask, sample.height, sample.width))
    owed = {(class_id, mask["counts"]) for class_id, mask in objects}
    layers = [(each.class_id, each.mask) for each in sample.objects if each.mask]
    for (class_id, mask), shown in zip(layers, showing(layers), strict=True):
        add((true if (class_id, mask["counts"]) in owed else uncounted)[class_id], shown)
    matches = sum(
        (match(found[each], true[each], uncounted[each], sample.fully_masked) for each in {*found, *true}),
        Matches(),
    )
    nothing = encode_patch(union([]), sample.height, sample.width)
    predicted = merged([nothing, *(mask for masks in found.values() for mask in masks)])
    return ImageScore(
        matches.panoptic_quality, predicted, merged([each.mask for each in sample.objects if each.mask])
    )


def _finds(predictor: Predictor, sample: Sample) -> list[Prediction]:
    """Where only regions count, a model that works in tiles is shown those, and no less than a tile."""
    whole = Picture.of_sample(sample)
    if not sample.regions or (looks := predictor.looks(whole)) == 1:
        return predictor.predict(whole)
    # Tiles overlap, so each is larger than its share of the image.
    tile = 1.5 * math.sqrt(sample.width * sample.height / looks)
    part = window_around(enclosing(sample.regions), sample.width, sample.height, 0.05, tile)
    return [
        replace(each, mask=each.mask._replace(x=each.mask.x + part.x0, y=each.mask.y + part.y0))
        for each in predictor.predict(whole.cropped(part))
    ]
