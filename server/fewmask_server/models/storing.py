"""Makes a saved model a version: its files, its row, its scores and its slots."""

import secrets
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.orm import Session

from fewmask_ml.backbones import STOCK_NAME
from fewmask_ml.evaluation.comparison import Contender
from fewmask_ml.pool import Pool
from fewmask_ml.saved import WEIGHTS_FILE, read_info
from fewmask_server.context import Context
from fewmask_server.database import upsert
from fewmask_server.images.tables import Image
from fewmask_server.jobs.running import JobStopped, RunningJob
from fewmask_server.learning.state import chosen_slots
from fewmask_server.models import service
from fewmask_server.models.files import Record, VersionFiles
from fewmask_server.models.judging import CANDIDATE, Judgement
from fewmask_server.models.live import live_models
from fewmask_server.models.tables import ImageScoreRow, SlotChange, VersionRow
from fewmask_server.models.windows import learnt_windows


def store_version(
    context: Context,
    project_id: int,
    folder: Path,
    judgement: Judgement,
    pool: Pool,
    image_ids: Mapping[str, int],
    job: RunningJob | None = None,
) -> VersionRow:
    """The model in `folder` goes live in the slots where it passed. All of it appears together, or none.

    `pool` and `image_ids` are as `build_pool` gave them.
    """
    objects = [labelled for sample in pool.samples for labelled in sample.objects]
    verdicts = [verdict.model_copy() for verdict in judgement.verdicts]
    with storing(context, project_id, folder, judgement.record, job) as (session, row):
        service.lock_models(session, project_id)
        live = {slot: model.name for slot, model in live_models(session, project_id).by_slot.items()}
        row.windows = learnt_windows(pool.samples)
        row.learnt = job is not None and job.claim.kind == "learn"
        chosen = chosen_slots(session, project_id) if row.learnt else []
        for verdict in verdicts:
            if verdict.passed and (live.get(verdict.slot) != verdict.baseline or verdict.slot in chosen):
                verdict.passed = False
                verdict.reason = "Held back: another version went live while this one was being scored."
        row.scores = [verdict.model_dump() for verdict in verdicts]
        row.unchecked = all(verdict.basis != "held-out" for verdict in verdicts)
        row.masks = sum(labelled.mask is not None for labelled in objects)
        row.weak_labels, row.masked_images = len(objects) - row.masks, judgement.candidate.masked_count
        service.add_version(session, row)
        session.add_all(
            SlotChange(project_id=project_id, slot=verdict.slot, version_id=row.id)
            for verdict in verdicts
            if verdict.passed
        )
        _remember_scores(session, row, [judgement.candidate, *judgement.others], image_ids)
    return row


@contextmanager
def storing(
    context: Context, project_id: int, folder: Path, record: Record, job: RunningJob | None = None
) -> Iterator[tuple[Session, VersionRow]]:
    """Stores the files, then opens the transaction in which the caller completes the row and adds it."""
    files, info = VersionFiles(project_id, secrets.token_hex(16)), read_info(folder)
    row = VersionRow(
        project_id=project_id,
        method=info.method,
        job_id=job.id if job else None,
        token=files.token,
        info=info.model_dump(mode="json"),
        class_ids=info.class_ids,
        size_bytes=(folder / WEIGHTS_FILE).stat().st_size,
    )
    files.store(context.storage, folder, record)
    try:
        with job.write() if job else context.database.write() as session:
            yield session, row
    except JobStopped:
        context.storage.delete_folder(files.folder)
        raise


def _remember_scores(
    session: Session, version: VersionRow, contenders: Iterable[Contender], image_ids: Mapping[str, int]
) -> None:
    """Of several scores on one image, the newest."""
    kept = {STOCK_NAME, *(each.name for each in service.versions(session, version.project_id))}
    rows = {
        (image_ids[trial.key], name, trial.slot): {
            "labels": trial.labels,
            "iou": score.value,
            "predicted": score.predicted,
            "truth": score.truth,
        }
        for contender in contenders
        if (name := version.name if contender.name == CANDIDATE else contender.name) in kept
        for trial, score in contender.scores.items()
        if trial.key in image_ids
    }
    present = set(session.scalars(select(Image.id).where(Image.id.in_({key[0] for key in rows}))))
    for (image_id, name, slot), values in rows.items():
        if image_id in present:
            key = {"image_id": image_id, "model": name, "slot": slot}
            insert = upsert(session, ImageScoreRow).values(project_id=version.project_id, **key, **values)
            changed = ImageScoreRow.labels != insert.excluded.labels
            session.execute(
                insert.on_conflict_do_update(index_elements=list(key), set_=values, where=changed)
            )
