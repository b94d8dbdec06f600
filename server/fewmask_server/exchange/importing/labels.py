"""Stores what was read: classes first, then labels, a batch to a transaction."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from fewmask_ml.mask_files.meanings import Meaning
from fewmask_ml.mask_files.values import COLOUR, channels
from fewmask_server.annotations.batches import in_batches
from fewmask_server.annotations.imported import ImportedLabels, ImportOutcome, import_labels
from fewmask_server.annotations.reader import HAS_LABELS
from fewmask_server.exchange.importing.assembly import Assembler
from fewmask_server.exchange.importing.classes import ClassResolver
from fewmask_server.exchange.importing.images import BATCH
from fewmask_server.exchange.importing.reading import Reading, Use
from fewmask_server.exchange.importing.report import Reporter
from fewmask_server.exchange.labels import BACKGROUND, ClassRef
from fewmask_server.exchange.parallel import map_ahead
from fewmask_server.exchange.schemas import ImportOptions
from fewmask_server.images.tables import Image
from fewmask_server.jobs.running import RunningJob

_KEPT = {
    ImportOutcome.KEPT_PERSONS_WORK: "A person has labelled the image differently, and their work was kept:"
    " to replace it, clear the image's labels first.",
    ImportOutcome.KEPT_MASKS: "The image has masks, which fewer masks or weak labels do not replace:"
    " to replace them, clear the image's labels first.",
}


class Assembled(NamedTuple):
    file: str
    image: str
    labels: ImportedLabels
    incidental: bool


def store_labels(
    job: RunningJob, reading: Reading, options: ImportOptions, progress: Callable[[int, int], None]
) -> None:
    reporter, keys = reading.reporter, sorted(reading.drawings.list_keys(), key=int)
    if not keys:
        return
    reporter.totals.formats = sorted(reading.formats)
    assembler = _assembler(job, reading, options)

    def assemble(key: str) -> Assembled | None:
        contributions = reading.drawings.get(key)
        first = min(contributions, key=lambda part: part.file)
        with reporter.attempt(first.file):
            labels = assembler.assemble(int(key), contributions)
            return Assembled(first.file, first.image, labels, all(part.incidental for part in contributions))
        return None

    def all_assembled() -> Iterator[Assembled]:
        for done, assembled in enumerate(map_ahead(assemble, keys), 1):
            progress(done, len(keys))
            if assembled:
                yield assembled

    for batch in in_batches(all_assembled(), lambda item: len(item.labels.objects), BATCH):
        _save(job, batch, options, reporter)


def _assembler(job: RunningJob, reading: Reading, options: ImportOptions) -> Assembler:
    reserved = {options.ignore} if isinstance(options.ignore, int) else set()
    with job.write() as session:
        resolver = ClassResolver(session, job.project_id, reserved)
        names = {*resolver.by_name, *(label.name for label in reading.declared if label.name)}
        meanings = {use: _meaning(use, reading, names) for use in reading.used}
        class_ids = resolver.resolve(reading.declared, filter(None, set(meanings.values()) - {BACKGROUND}))
    reading.reporter.totals.classes_added = resolver.added
    for label, class_id in class_ids.items():
        if (
            label.format == "masks"
            and label.number is not None
            and label.number != class_id
            and label.number < COLOUR
        ):
            reading.reporter.note(f"Mask value {label.number} is class id {class_id} here, and in exports.")
    for values in reading.mask_values.values():
        if values.backdrop is not None:
            colour = bytes(channels(values.backdrop)).hex()
            reading.reporter.note(
                f"The masks have no black, so #{colour} is background. If it is a class, set background to 0."
            )
        for value in values.ignored_by_default:
            reading.reporter.note(f"Mask value {value} is ignored. If it is a class, set ignore to none.")
    return Assembler(options, meanings, class_ids, reading.reporter)


def _meaning(use: Use, reading: Reading, class_names: set[str]) -> ClassRef | None:
    """A bare mask value gets its meaning from its whole set of files, and from the classes that there are."""
    source, folder, label = use
    if label.format != "masks" or label.name is not None or label.number is None:
        return label
    match reading.mask_values[source].of(label.number):
        case Meaning.IGNORED:
            return None
        case Meaning.BACKGROUND:
            return BACKGROUND
        case int(value):
            return ClassRef(None, "masks", value)
    if folder in class_names:
        return ClassRef(folder)
    return label if label.number == 1 and len(class_names) > 1 else ClassRef()


def _spared(session: Session, batch: Sequence[Assembled]) -> set[int]:
    """One set of labels often serves several folders of images, some as masks and some as weak labels."""
    incidental = [item.labels.image_id for item in batch if item.incidental]
    return set(session.scalars(select(Image.id).where(Image.id.in_(incidental), HAS_LABELS)))


def _save(job: RunningJob, batch: Sequence[Assembled], options: ImportOptions, reporter: Reporter) -> None:
    with job.write() as session:
        spared = _spared(session, batch)
        batch = [item for item in batch if item.labels.image_id not in spared]
        results = import_labels(session, job.project_id, [item.labels for item in batch], job.user_id)
    reporter.totals.labels_present += len(spared)
    reporter.note(
        "Images that are not among those given kept the labels that they had: {count}. To change those, give"
        " these images too.",
        len(spared),
    )
    for (file, image, labels, _), result in zip(batch, results, strict=True):
        if result.outcome in (ImportOutcome.ADDED, ImportOutcome.REPLACED):
            reporter.totals.images_labelled += 1
            reporter.totals.objects += len(labels.objects)
            if not labels.objects and labels.complete:
                reporter.note("Images whose labels mark nothing, and so count as empty: {count}.")
        if result.outcome == ImportOutcome.REPLACED:
            reporter.note("Images whose earlier imported labels were replaced (see their history): {count}.")
        elif result.outcome == ImportOutcome.UNCHANGED:
            reporter.totals.labels_present += 1
        elif result.outcome == ImportOutcome.KEPT_MASKS and options.weak:
            reporter.totals.labels_present += 1
            reporter.note("Images that kept their masks instead of taking weak labels: {count}.")
        elif result.outcome != ImportOutcome.ADDED:
            reporter.leave_out(file, f"Labels of {image!r}: " + (result.problem or _KEPT[result.outcome]))
