"""Carries an import out. Every step may be repeated, so a killed job is simply run again."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from fewmask_server.annotations.batches import in_batches
from fewmask_server.annotations.imported import ImportedLabels, ImportOutcome, ImportResult, import_labels
from fewmask_server.annotations.reader import HAS_LABELS
from fewmask_server.exchange.importing.assembly import Assembler
from fewmask_server.exchange.importing.classes import ProjectClasses
from fewmask_server.exchange.importing.images import Arrival
from fewmask_server.exchange.importing.report import Reporter
from fewmask_server.exchange.importing.sequences import tell_stored
from fewmask_server.exchange.importing.survey import Survey, stage, survey
from fewmask_server.exchange.labels import Drawing
from fewmask_server.exchange.schemas import Footprint, ImportOptions, ImportReport
from fewmask_server.exchange.spool import Spool
from fewmask_server.exchange.staging import StagedImport
from fewmask_server.images.ingest import PreparedImage, discard_unregistered, register
from fewmask_server.images.tables import Image
from fewmask_server.jobs.running import RunningJob

BATCH = 100
_KEPT = {
    ImportOutcome.KEPT_PERSONS_WORK: "A person has labelled the image differently, and their work was kept:"
    " to replace it, clear the image's labels first.",
    ImportOutcome.KEPT_MASKS: "The image has masks, which fewer masks or weak labels do not replace:"
    " to replace them, clear the image's labels first.",
}


class _Item(NamedTuple):
    name: str
    arrival: Arrival | None
    labels: ImportedLabels | None


def import_files(job: RunningJob, staged: StagedImport, options: ImportOptions) -> ImportReport:
    reporter, rowless = Reporter(), list[PreparedImage]()
    footprint = reporter.totals.footprint = Footprint(**(job.claim.result or {}).get("footprint", {}))
    registered: set[PreparedImage | None] = set()
    frame_ids: list[int] = []
    try:
        with Spool(Drawing) as drawings:
            found = survey(job, staged, options, reporter, drawings, rowless)
            with job.write() as session:
                classes = ProjectClasses.locked(session, job.project_id)
                class_ids = classes.resolve(found.reading.declared, found.used, options, reporter)
                footprint.class_ids += classes.create(session)
                job.keep(session, reporter.totals.model_dump())
            items = _items(job, found, Assembler(found.reading, class_ids))
            for batch in in_batches(
                items, lambda item: len(item.labels.objects) if item.labels else 0, BATCH
            ):
                # Images go in with their labels, so that a job that is stopped leaves none without.
                with job.write() as session:
                    image_ids = _add_images(job, session, batch, reporter)
                    _add_labels(job, session, found, batch, image_ids, {*class_ids.values()}, reporter)
                    job.keep(session, reporter.totals.model_dump())
                registered |= {
                    item.arrival.prepared for item in batch if item.arrival and item.name in image_ids
                }
                frame_ids += [
                    image_ids[name]
                    for name, each, _ in batch
                    if each and each.membership and name in image_ids
                ]
        with job.context.database.read() as session:
            tell_stored(session, frame_ids, options, reporter)
    finally:
        discard_unregistered(job.context, [image for image in rowless if image not in registered])
    return reporter.finished()


def _items(job: RunningJob, found: Survey, assembler: Assembler) -> Iterator[_Item]:
    arrivals = {arrival.image.name: arrival for arrival in found.arrivals}
    names, progress = list(arrivals | found.reading.parts), stage(job, "Storing", 0.85, 1)
    for done, name in enumerate(names, 1):
        progress(done, len(names))
        yield _Item(name, arrivals.get(name), assembler.assemble(name))


def _add_images(
    job: RunningJob, session: Session, batch: Sequence[_Item], reporter: Reporter
) -> dict[str, int]:
    """Returns the ids of those that the project now has."""
    arrivals = [
        (each.file, replace(each.prepared, membership=each.membership))
        for _, each, _ in batch
        if each and each.prepared
    ]
    results = register(job.context, session, job.project_id, [prepared for _, prepared in arrivals])
    for (file, prepared), result in zip(arrivals, results, strict=True):
        if result.problem:
            reporter.leave_out(file.shown, result.problem)
        if job.params.get("group_by") and prepared.group is None:
            reporter.note(f"Images with no {job.params['group_by']} were not grouped: {{count}}.")
    added = [result.image.id for result in results if result.outcome == "added"]
    reporter.totals.images_added += len(added)
    reporter.totals.images_present += sum(result.outcome == "existing" for result in results)
    reporter.totals.footprint.add_images(added)
    return {result.image.name: result.image.id for result in results if not result.problem}


def _add_labels(
    job: RunningJob,
    session: Session,
    found: Survey,
    batch: Sequence[_Item],
    arrived: dict[str, int],
    class_ids: set[int],
    reporter: Reporter,
) -> None:
    ids = {item.name: (arrived if item.arrival else found.image_ids).get(item.name) for item in batch}
    labels = {
        item.name: replace(item.labels, image_id=id_)
        for item in batch
        if item.labels and (id_ := ids[item.name])
    }
    # One set of labels often serves several folders of images, some as masks and some as weak labels.
    incidental = [
        ids[name]
        for name in labels
        if found.arrivals and name not in arrived
        if all(part.file.role == "labels" for part in found.reading.parts[name])
    ]
    for name in session.scalars(select(Image.name).where(Image.id.in_(incidental), HAS_LABELS)):
        reporter.totals.labels_present += 1
        reporter.note(
            "Images that are not among those given kept the labels that they had: {count}. To change those,"
            " give these images too."
        )
        del labels[name]
    results = import_labels(session, job.project_id, list(labels.values()), job.user_id, job.id, class_ids)
    for (name, its), result in zip(labels.items(), results, strict=True):
        _tell(found, name, its, result, reporter)


def _tell(found: Survey, name: str, labels: ImportedLabels, result: ImportResult, reporter: Reporter) -> None:
    if result.outcome in (ImportOutcome.ADDED, ImportOutcome.REPLACED):
        reporter.totals.images_labelled += 1
        reporter.totals.objects += len(labels.objects)
        if not labels.objects and labels.complete:
            reporter.note("Images whose labels mark nothing, and so count as empty: {count}.")
    if result.outcome == ImportOutcome.REPLACED:
        reporter.note("Images whose earlier imported labels were replaced (see their history): {count}.")
    elif result.outcome == ImportOutcome.UNCHANGED:
        reporter.totals.labels_present += 1
    elif result.outcome == ImportOutcome.KEPT_MASKS and found.reading.options.weak:
        reporter.totals.labels_present += 1
        reporter.note("Images that kept their masks instead of taking weak labels: {count}.")
    elif result.outcome != ImportOutcome.ADDED:
        reason = result.problem or _KEPT[result.outcome]
        reporter.leave_out(found.reading.parts[name][0].file.shown, f"Labels of {name!r}: {reason}")
