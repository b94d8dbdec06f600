"""The pre-labelling job: suggested masks, the queue's doubt, and masks that deserve a second look."""

import time
from typing import Any

from sqlalchemy import ColumnElement, false, or_

from fewmask_ml.errors import FewmaskError
from fewmask_ml.inference import worth_compiling
from fewmask_server.annotations.reader import read_labels
from fewmask_server.annotations.suggestions import Suggestions, store_suggestions
from fewmask_server.images.tables import LIVE, MASKED, Image
from fewmask_server.jobs import leases
from fewmask_server.jobs.running import JobPaused, RunningJob
from fewmask_server.jobs.tables import JobRow
from fewmask_server.models.live import live_models
from fewmask_server.models.pool import count_images, sample_of
from fewmask_server.models.schemas import PrelabelRequest, PrelabelResult
from fewmask_server.predictions.service import PredictionService
from fewmask_worker.suggesting import Labeller

_STORE_EVERY_SECONDS = 1.0
# A turn starts with loading the models, which a shorter one would not repay.
_LEAST_TURN_SECONDS = 20.0
_DISPUTED = 0.5
_UNTOUCHED = ~Image.complete & (Image.mask_count == 0) & (Image.weak_count == 0)


class _SoFar(PrelabelResult):
    """Stored with each batch of suggestions, so that a later attempt goes on from there."""

    looked_at: int = 0
    last_image_id: int = 0


def run_prelabelling(job: RunningJob) -> dict[str, Any]:
    request = PrelabelRequest.model_validate(job.params)
    result = _SoFar.model_validate((job.claim.result or {}) | {"notes": []})
    with job.context.database.read() as session:
        live = live_models(session, job.project_id)
        has_automatic = "automatic" in live.by_slot
        has_trained = any(model.class_ids for model in live.by_slot.values())
        if request.untouched and not has_automatic:
            result.notes.append("Untouched images got no suggestions: train with `auto` or `pnl` first.")
        if request.disputes and not has_trained:
            result.notes.append("Confirmed masks were not checked: that needs a trained model.")
        wanted = _wanted(request, has_automatic, has_trained) & (Image.id > result.last_image_id)
        to_do = count_images(session, job.project_id, LIVE, wanted)
        masked = count_images(session, job.project_id, MASKED)
        empty = count_images(
            session, job.project_id, LIVE, Image.complete.is_(True), Image.mask_count + Image.weak_count == 0
        )
    total = result.looked_at + to_do
    if not total and not has_trained:
        raise FewmaskError("There is nothing to pre-label yet. Add boxes or points, or train a model first.")

    predict = PredictionService(job.context, compiled=worth_compiling(to_do)).predict
    # Finding nothing is as doubtful as empty images are rare in this project.
    labeller = Labeller(request, live, predict, doubt_of_nothing=(masked + 1) / (masked + empty + 2))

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
        if leases.is_overdue(session, JobRow.kind == "train"):
            raise JobPaused("A training job has its worker for now.")


def _wanted(request: PrelabelRequest, has_automatic: bool, has_trained: bool) -> ColumnElement[bool]:
    choices = (
        (request.weak, Image.weak_count > 0),
        (request.untouched and has_automatic, _UNTOUCHED),
        (
            request.disputes and has_trained,
            (Image.mask_count > 0) | (Image.complete & (Image.weak_count == 0)),
        ),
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
