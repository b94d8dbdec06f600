"""What the live models make of one image: suggested masks, their doubt, and a dispute of confirmed masks."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean, median

from fewmask_ml.inference import Picture, Prediction, Prompt
from fewmask_ml.inference.finishing import part_neighbours
from fewmask_ml.masks import Rle, area, decode_patch, encode_patch, iou
from fewmask_ml.pool import Sample
from fewmask_server.annotations.reader import ImageLabels, labelled_object
from fewmask_server.annotations.suggestions import Suggestions
from fewmask_server.models.live import LiveModels, Model
from fewmask_server.models.schemas import PrelabelRequest

_MOST_MASKS_CHECKED = 50
# A pixel or two decides the IoU of a speck.
_LEAST_AREA_CHECKED = 100
# Of an image's masked area.
_MAIN_OBJECT_SHARE = 0.1
_SURE = 0.9


Predict = Callable[[Model, Picture, Sequence[Prompt], int | None], Iterable[Prediction]]
"""As `PredictionService.predict`."""


@dataclass(frozen=True)
class Labeller:
    request: PrelabelRequest
    live: LiveModels
    predict: Predict
    doubt_of_nothing: float

    def suggest(self, labels: ImageLabels, sample: Sample) -> list[Suggestions]:
        """One entry for each model that had a say."""
        picture, image = Picture.of_sample(sample), labels.image
        entry = partial(Suggestions, image.id, image.revision)
        if not sample.objects and not image.complete:
            if not (self.request.untouched and "automatic" in self.live.by_slot):
                return []
            found = self._unprompted(picture)
            doubt = 1 - fmean(score for _, _, score in found) if found else self.doubt_of_nothing
            return [entry(self.live.choose("automatic").name, {}, found, doubt=doubt)]
        completed = self._completed(labels, picture) if self.request.weak else {}
        scores = [score for masks in completed.values() for _, score in masks.values()]
        entries = [entry(name, masks, doubt=1 - min(scores)) for name, masks in completed.items()]
        if self.request.disputes and (dispute := self._dispute(sample, picture)) is not None:
            entries.append(entry(self.live.choose("box").name, {}, dispute=dispute))
        return entries

    def _unprompted(self, picture: Picture) -> list[tuple[int, Rle, float]]:
        return [
            (each.class_id, encode_patch(each.mask, picture.height, picture.width), each.score)
            for each in self.predict(self.live.choose("automatic"), picture, (), None)
            if each.class_id and each.mask.pixels.size
        ]

    def _completed(self, labels: ImageLabels, picture: Picture) -> dict[str, dict[str, tuple[Rle, float]]]:
        answers: list[tuple[str, str, float]] = []
        masks: list[Rle] = []
        for item in labels.objects:
            model = self.live.choose("click" if item.points else "box", item.class_id)
            if (
                not item.is_weak
                or item.locked
                or (item.mask and (item.model == model.name or item.origin == "corrected"))
            ):
                continue
            prompt = Prompt(item.box, labelled_object(item).points)
            (found,) = self.predict(model, picture, [prompt], item.class_id)
            if found.mask.pixels.size:
                answers.append((model.name, item.id, found.score))
                masks.append(encode_patch(found.mask, picture.height, picture.width))
        list(part_neighbours(masks))
        completed: dict[str, dict[str, tuple[Rle, float]]] = {}
        for (name, object_id, score), mask in zip(answers, masks, strict=True):
            if area(mask):
                completed.setdefault(name, {})[object_id] = (mask, score)
        return completed

    def _dispute(self, sample: Sample, picture: Picture) -> float | None:
        """From 0 to 1. Stock SAM is no judge of a project's masks."""
        boxes, automatic = self.live.choose("box"), self.live.by_slot.get("automatic")
        if not sample.objects:
            scores = [score for _, _, score in self._unprompted(picture)] if automatic else []
            return max((score for score in scores if score >= _SURE), default=0.0)
        judge = boxes if boxes.class_ids else automatic
        return disagreement(self.predict, judge, sample, picture) if judge and sample.has_masks else None


def disagreement(predict: Predict, judge: Model, sample: Sample, picture: Picture) -> float:
    """One minus the IoU of the mask that the model agrees with least, of those where that is telling.

    Among dozens of small objects any model fails on one, which would dispute every image. So a minor object
    counts by itself only where the model is sure, and otherwise through the median of them all.
    """
    masks = [(area(each.mask), each.class_id, each.mask) for each in sample.objects if each.mask]
    if not all(size for size, _, _ in masks):
        return 1.0
    main_from = _MAIN_OBJECT_SHARE * sum(size for size, _, _ in masks)
    checkable = [each for each in masks if each[0] >= _LEAST_AREA_CHECKED and each[1] in judge.class_ids]
    ignore, errors, telling = decode_patch(sample.ignore) if sample.ignore else None, [], []
    for size, class_id, mask in sorted(checkable, key=lambda each: -each[0])[:_MOST_MASKS_CHECKED]:
        truth = decode_patch(mask)
        (found,) = predict(judge, picture, [Prompt(truth.window)], class_id)
        errors.append(1 - iou(found.mask, truth, ignore))
        if size >= main_from or found.score >= _SURE:
            telling.append(errors[-1])
    return max([median(errors), *telling]) if errors else 0.0
