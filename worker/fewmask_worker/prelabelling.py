"""The pre-labelling job: suggested masks, the queue's doubt, and masks that deserve a second look."""

import time
from collections.abc import Mapping
from functools import cache, partial
from typing import Any

from sqlalchemy import ColumnElement, false, or_

from fewmask_ml.catalogue import SLOTS, Slot
from fewmask_ml.errors import FewmaskError
from fewmask_ml.inference import load_stock_sam
from fewmask_server.annotations.reader import read_labels
from fewmask_server.annotations.suggestions import Suggestions, store_suggestions
from fewmask_server.context import Context
from fewmask_server.images.tables import LIVE, MASKED, Image
from fewmask_server.jobs import leases
from fewmask_server.jobs.running import JobPaused, RunningJob
from fewmask_server.models import service
from fewmask_server.models.files import InProjectClasses, load_for_project
from fewmask_server.models.pool import count_images, sample_of
from fewmask_server.models.schemas import PrelabelRequest, PrelabelResult
from fewmask_server.models.tables import VersionRow
from fewmask_server.projects.classes import ClassMap, class_map
from fewmask_worker.suggesting import Labeller, LiveModel

# Compiling a model takes as long as about a hundred answers gain from it.
_COMPILE_FROM_IMAGES = 100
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

    models = _live_models(job.context, live, classes, compiled=to_do >= _COMPILE_FROM_IMAGES)
    # Finding nothing is as doubtful as empty images are rare in this project.
    labeller = Labeller(request, models, doubt_of_nothing=(masked + 1) / (masked + empty + 2))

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


def _live_models(
    context: Context, live: Mapping[Slot, VersionRow], classes: ClassMap, *, compiled: bool
) -> dict[Slot, LiveModel]:
    """Each is loaded when first needed, and once however many slots it holds."""
    load_stock = cache(lambda: InProjectClasses(load_stock_sam(context.settings.weights_dir), {}))
    stock = LiveModel(service.STOCK, load_stock, service.STOCK_SLOTS)
    trained = {
        version.name: LiveModel(
            version.name,
            cache(partial(load_for_project, context, version, classes, compiled=compiled)),
            SLOTS[version.method],
            version.present_classes(classes),
        )
        for version in live.values()
    }
    return dict.fromkeys(stock.slots, stock) | {slot: trained[each.name] for slot, each in live.items()}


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
