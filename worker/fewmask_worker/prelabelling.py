"""The pre-labelling job: suggested masks, the queue's doubt, and masks that deserve a second look."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, partial
from statistics import fmean
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, false, or_

from fewmask_ml.catalogue import Slot
from fewmask_ml.errors import FewmaskError
from fewmask_ml.inference import Picture, Predictor, Prompt, load_stock_sam
from fewmask_ml.masks import Rle, decode_patch, encode_patch, iou
from fewmask_ml.pool import Sample
from fewmask_server.annotations.reader import ImageLabels, labelled_object, read_labels
from fewmask_server.annotations.service import Suggestions, store_suggestions
from fewmask_server.images.tables import LIVE, MASKED, Image
from fewmask_server.jobs import leases
from fewmask_server.jobs.running import JobPaused, RunningJob
from fewmask_server.models import service
from fewmask_server.models.files import InProjectClasses, load_for_project
from fewmask_server.models.pool import count_images, sample_of
from fewmask_server.models.schemas import PrelabelRequest, PrelabelResult
from fewmask_server.projects.classes import class_map

# Compiling a model takes as long as about a hundred answers gain from it.
_COMPILE_FROM_IMAGES = 100
_STORE_EVERY_SECONDS = 1.0
# A turn starts with loading the models, which a shorter one would not repay.
_LEAST_TURN_SECONDS = 20.0
_DISPUTED = 0.5
_MOST_MASKS_CHECKED = 50
# A pixel or two decides the IoU of a speck.
_LEAST_AREA_CHECKED = 100
_SURE = 0.9
_UNTOUCHED = ~Image.complete & (Image.mask_count == 0) & (Image.weak_count == 0)


@dataclass(frozen=True)
class _Model:
    name: str
    load: Callable[[], Predictor]


class _SoFar(PrelabelResult):
    """Stored with each batch of suggestions, so that a later attempt goes on from there."""

    looked_at: int = 0
    last_image_id: int = 0


def run_prelabelling(job: RunningJob) -> dict[str, Any]:
    request = PrelabelRequest.model_validate(job.params)
    result = _SoFar.model_validate((job.claim.result or {}) | {"notes": []})
    with job.context.database.read() as session:
        live = service.holders(session, job.project_id)
        if request.untouched and "automatic" not in live:
            result.notes.append("Untouched images got no suggestions: train with `auto` or `pnl` first.")
        if request.disputes and not live:
            result.notes.append("Confirmed masks were not checked: that needs a trained model.")
        wanted = _wanted(request, "automatic" in live, bool(live)) & (Image.id > result.last_image_id)
        to_do = count_images(session, job.project_id, LIVE, wanted)
        classes = class_map(session, job.project_id)
        masked = count_images(session, job.project_id, MASKED)
        empty = count_images(
            session, job.project_id, LIVE, Image.complete.is_(True), Image.mask_count + Image.weak_count == 0
        )
    total = result.looked_at + to_do
    if not total and not live:
        raise FewmaskError("There is nothing to pre-label yet. Add boxes or points, or train a model first.")

    compiled = to_do >= _COMPILE_FROM_IMAGES
    loaders = {
        version.name: cache(partial(load_for_project, job.context, version, classes, compiled=compiled))
        for version in live.values()
    }
    stock = _Model(
        service.STOCK, cache(lambda: InProjectClasses(load_stock_sam(job.context.settings.weights_dir), {}))
    )
    models = dict.fromkeys(service.STOCK_SLOTS, stock)
    models |= {slot: _Model(version.name, loaders[version.name]) for slot, version in live.items()}
    # Finding nothing is as doubtful as empty images are rare in this project.
    labeller = _Labeller(request, models, doubt_of_nothing=(masked + 1) / (masked + empty + 2))

    batch: list[Suggestions] = []
    started = stored_at = time.monotonic()
    job.report(result.looked_at / max(total, 1), "Loading the models")
    for done, labels in enumerate(read_labels(job.context.database, job.project_id, wanted), 1):
        batch += labeller.suggest(labels, sample_of(job.context.storage, labels))
        result.looked_at, result.last_image_id = result.looked_at + 1, labels.image.id
        left = max(to_do - done, 0) * (time.monotonic() - started) / done
        message = f"Pre-labelled {result.looked_at:,} of {total:,} images"
        job.report(result.looked_at / max(total, result.looked_at), message, left)
        if time.monotonic() - stored_at > _STORE_EVERY_SECONDS:
            _store(job, batch, result)
            batch, stored_at = [], time.monotonic()
            if stored_at - started > _LEAST_TURN_SECONDS:
                _give_way(job)
    _store(job, batch, result)
    return result.model_dump(include=set(PrelabelResult.model_fields))


def _give_way(job: RunningJob) -> None:
    """Pre-labelling can take hours, and it shares its workers with training, which somebody waits for."""
    with job.context.database.read() as session:
        if leases.training_waits(session):
            raise JobPaused("A training job has its worker for now.")


def _wanted(request: PrelabelRequest, has_automatic: bool, has_any: bool) -> ColumnElement[bool]:
    choices = (
        (request.weak, Image.weak_count > 0),
        (request.untouched and has_automatic, _UNTOUCHED),
        (request.disputes and has_any, (Image.mask_count > 0) | (Image.complete & (Image.weak_count == 0))),
    )
    return or_(false(), *(condition for chosen, condition in choices if chosen))


def _store(job: RunningJob, batch: list[Suggestions], result: _SoFar) -> None:
    """Image by image, to learn which were passed over because a person has saved them since."""
    with job.write() as session:
        taken = [entry for entry in batch if store_suggestions(session, job.project_id, [entry])]
        result.images += len({entry.image_id for entry in taken})
        result.weak_labels_completed += sum(len(entry.for_weak) for entry in taken)
        result.objects_suggested += sum(len(entry.found or ()) for entry in taken)
        result.disputed_images += sum((entry.dispute or 0) >= _DISPUTED for entry in taken)
        job.keep(session, result.model_dump())


@dataclass(frozen=True)
class _Labeller:
    request: PrelabelRequest
    models: Mapping[Slot, _Model]
    doubt_of_nothing: float

    def suggest(self, labels: ImageLabels, sample: Sample) -> list[Suggestions]:
        """One entry for each model that had a say."""
        picture, image = Picture.of_sample(sample), labels.image
        entry = partial(Suggestions, image.id, image.revision)
        if not sample.objects and not image.complete:
            if not (self.request.untouched and "automatic" in self.models):
                return []
            found = self._unprompted(picture)
            doubt = 1 - fmean(score for _, _, score in found) if found else self.doubt_of_nothing
            return [entry(self.models["automatic"].name, {}, found, doubt=doubt)]
        completed = self._completed(labels, picture) if self.request.weak else {}
        scores = [score for masks in completed.values() for _, score in masks.values()]
        entries = [entry(name, masks, doubt=1 - min(scores)) for name, masks in completed.items()]
        if self.request.disputes and (dispute := self._dispute(sample, picture)) is not None:
            entries.append(entry(self.models["box"].name, {}, dispute=dispute))
        return entries

    def _unprompted(self, picture: Picture) -> list[tuple[int, Rle, float]]:
        return [
            (each.class_id, encode_patch(each.mask, picture.height, picture.width), each.score)
            for each in self.models["automatic"].load().predict(picture)
            if each.class_id and each.mask.pixels.size
        ]

    def _completed(self, labels: ImageLabels, picture: Picture) -> dict[str, dict[str, tuple[Rle, float]]]:
        completed: dict[str, dict[str, tuple[Rle, float]]] = {}
        for item in labels.objects:
            model = self.models["click" if item.points else "box"]
            if not item.is_weak or (item.mask and (item.model == model.name or item.origin == "corrected")):
                continue
            prompt = Prompt(item.box, labelled_object(item).points)
            (found,) = model.load().predict(picture, [prompt], item.class_id)
            if found.mask.pixels.size:
                mask = encode_patch(found.mask, picture.height, picture.width)
                completed.setdefault(model.name, {})[item.id] = (mask, found.score)
        return completed

    def _dispute(self, sample: Sample, picture: Picture) -> float | None:
        """One minus the IoU of the mask that the model agrees with least. Stock SAM is no judge of that."""
        automatic = self.models.get("automatic")
        if not sample.objects:
            surest = (
                max((score for _, _, score in self._unprompted(picture)), default=0.0) if automatic else 0.0
            )
            return surest if surest >= _SURE else 0.0
        judge = automatic if self.models["box"].name == service.STOCK else self.models["box"]
        if judge is None or not sample.has_masks:
            return None
        ignore, worst = decode_patch(sample.ignore) if sample.ignore else None, 0.0
        for class_id, mask in [(each.class_id, each.mask) for each in sample.objects if each.mask][
            :_MOST_MASKS_CHECKED
        ]:
            truth = decode_patch(mask)
            if not truth.pixels.size:
                return 1.0
            if np.count_nonzero(truth.pixels) >= _LEAST_AREA_CHECKED:
                (found,) = judge.load().predict(picture, [Prompt(truth.window)], class_id)
                worst = max(worst, 1 - iou(found.mask, truth, ignore))
        return worst
