"""The training job. `minutes` bounds all of it, from the start of its process to the last upload."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from sqlalchemy import select

from fewmask_ml.catalogue import SLOTS, ModelKind, method_module
from fewmask_ml.errors import WeightsMissing
from fewmask_ml.options import Progress, TrainOptions
from fewmask_ml.pool import Pool
from fewmask_ml.training.dispatch import check_pool, train
from fewmask_ml.weights import SAM_REPOSITORY, fetch_weights
from fewmask_server.jobs import service as jobs
from fewmask_server.jobs.running import RunningJob
from fewmask_server.jobs.schemas import LossPoint
from fewmask_server.models import service
from fewmask_server.models.files import VersionFiles
from fewmask_server.models.live import STOCK_MODEL
from fewmask_server.models.pool import build_pool
from fewmask_server.models.schemas import PrelabelRequest, TrainRequest
from fewmask_server.models.tables import VersionRow
from fewmask_server.models.training import get_retraining
from fewmask_server.predictions.memory import import_for_good
from fewmask_worker.publishing import Publisher
from fewmask_worker.scratch import checkpoint_folder, job_folder

# Loading the model to score it, storing it, and the client's last look at the job.
_CLOSING_SECONDS = 1.5
# A job resumed at its very end must still load its checkpoint and save a model.
_LEAST_TRAINING_SECONDS = 3.0


class _History(BaseModel):
    """What the checkpoints beside it were trained on. Labels may change between attempts."""

    class_ids: list[int]
    seen: set[str]


def run_training(job: RunningJob) -> dict[str, Any]:
    request = TrainRequest.model_validate(job.params)
    kinds: Sequence[ModelKind] = ("prompt", "automatic") if request.method == "auto" else (request.method,)
    if len(_published(job)) < len(kinds):
        _train(job, request, kinds)
    made = _published(job)
    with job.write() as session:
        result = service.describe(session, job.project_id, made)
        went_live = any(version.live_slots for version in result.versions)
        wanted = went_live and get_retraining(session, job.project_id).prelabel
        if wanted and not jobs.has_unstarted_job(session, job.project_id, "prelabel"):
            jobs.submit(session, "prelabel", job.project_id, None, PrelabelRequest().model_dump())
    return result.model_dump(mode="json")


def _train(job: RunningJob, request: TrainRequest, kinds: Sequence[ModelKind]) -> None:
    budget = job.params["minutes"] * 60

    def report(message: str, point: LossPoint | None = None) -> None:
        job.report(min(job.elapsed() / budget, 0.99), message, max(budget - job.elapsed(), 0.0), point)

    def on_progress(progress: Progress) -> None:
        step, loss = progress.step, progress.loss
        measured = (
            None if step is None or loss is None else LossPoint(stage=progress.stage, step=step, loss=loss)
        )
        report(progress.stage, measured)

    report("Reading the labels")
    pool, image_ids = build_pool(job.context, job.project_id)
    check_pool(pool)
    import_for_good(lambda: method_module(kinds[0], "training"))
    out_dir, published = job_folder(job) / "models", {version.method: version for version in _published(job)}
    with checkpoint_folder(job) as checkpoints:
        publisher = Publisher(job, pool, image_ids, _note_history(checkpoints, pool))
        for kind, version in published.items():
            VersionFiles.of(version).download(job.context.storage, out_dir / kind)
        to_make = [kind for kind in kinds if kind not in published]
        if any(slot in STOCK_MODEL.slots for kind in to_make for slot in SLOTS[kind]):
            _fetch_stock_weights(job)
        report("Scoring the live models, for comparison")
        # The clock of training runs on while an earlier model is judged, so only the last needs time put by.
        *_, scoring = [publisher.rehearse(kind) for kind in to_make]
        report("Getting ready")
        left = max(budget - job.elapsed() - scoring - _CLOSING_SECONDS, _LEAST_TRAINING_SECONDS)
        options = TrainOptions(
            # The time also chooses the network, and a repeatable run must not depend on the clock.
            minutes=(budget if request.steps else left) / 60,
            seed=request.seed,
            steps=request.steps,
            preset=request.preset,
            settings=request.settings,
            weights_dir=job.context.settings.weights_dir,
            checkpoint_dir=checkpoints,
        )
        for folder in train(request.method, pool, out_dir, options, on_progress):
            if folder.name not in published:
                report(f"Scoring the {folder.name} model")
                publisher.publish(folder)


def _fetch_stock_weights(job: RunningJob) -> None:
    """Here, to show the progress. Some methods train without them, and then have no baseline."""

    def downloading(done: int, total: int) -> None:
        job.report(0, f"Downloading stock SAM: {done >> 20} of {total >> 20} MB")

    with suppress(WeightsMissing):
        fetch_weights(SAM_REPOSITORY, job.context.settings.weights_dir, downloading)


def _published(job: RunningJob) -> Sequence[VersionRow]:
    with job.context.database.read() as session:
        return session.scalars(
            select(VersionRow).where(VersionRow.job_id == job.id).order_by(VersionRow.id)
        ).all()


def _note_history(checkpoints: Path, pool: Pool) -> set[str]:
    """Every image that the model will have seen. Checkpoints made for other classes are thrown away."""
    path = checkpoints / "history.json"
    history = _History(class_ids=list(pool.class_ids), seen={sample.key for sample in pool.samples})
    earlier = _History.model_validate_json(path.read_bytes()) if path.exists() else None
    if earlier:
        history.seen |= earlier.seen
    if earlier is None or earlier.class_ids != history.class_ids:
        for stale in checkpoints.rglob("*.safetensors"):
            stale.unlink()
    path.with_suffix(".partial").write_text(history.model_dump_json())
    path.with_suffix(".partial").replace(path)
    return history.seen
