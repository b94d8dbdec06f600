"""Looks at a whole import, and settles how each file is read. It changes nothing in the project."""

import posixpath
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from sqlalchemy import select

from fewmask_ml.masks import Rle
from fewmask_server.annotations.document import Document
from fewmask_server.annotations.tables import Labels
from fewmask_server.exchange.importing.assembly import names_of_boxes_round
from fewmask_server.exchange.importing.classes import ProjectClasses
from fewmask_server.exchange.importing.images import Arrival, Sent, open_images
from fewmask_server.exchange.importing.manifests import Manifests
from fewmask_server.exchange.importing.mask_sets import MaskSets
from fewmask_server.exchange.importing.pairing import Candidate, ImageIndex
from fewmask_server.exchange.importing.reading import Reading
from fewmask_server.exchange.importing.report import Reporter
from fewmask_server.exchange.importing.returning import StoredFile, find_returning
from fewmask_server.exchange.importing.sequences import with_folders
from fewmask_server.exchange.importing.sorting import sort_files
from fewmask_server.exchange.importing.sources import list_files
from fewmask_server.exchange.importing.stack_pairing import StackIndex
from fewmask_server.exchange.importing.summary import describe_sets
from fewmask_server.exchange.importing.targets import find_targets
from fewmask_server.exchange.importing.tracks import find_tracks
from fewmask_server.exchange.labels import ClassRef, Drawing
from fewmask_server.exchange.parallel import map_ahead
from fewmask_server.exchange.readers.labelme import embedded_images
from fewmask_server.exchange.readers.registry import read_label_file, reading_order
from fewmask_server.exchange.schemas import ImportOptions
from fewmask_server.exchange.spool import Spool
from fewmask_server.exchange.staging import StagedImport
from fewmask_server.images.frames import DICOM_TYPE
from fewmask_server.images.ingest import PreparedImage
from fewmask_server.images.tables import Image, live_in
from fewmask_server.jobs.running import RunningJob


@dataclass(frozen=True)
class Survey:
    arrivals: list[Arrival]
    reading: Reading
    """Each image's labels, as objects."""
    used: dict[ClassRef, ClassRef]
    """Each class that an object has, and what it stands for."""
    image_ids: Mapping[str, int]
    """Of the images that the project has already."""


def survey(
    job: RunningJob,
    staged: StagedImport,
    options: ImportOptions,
    reporter: Reporter,
    drawings: Spool[Drawing],
    rowless: list[PreparedImage] | None = None,
) -> Survey:
    """With `rowless`, the images are also decoded and their files stored, so that each is opened once."""
    context, limit = job.context, job.context.settings.max_image_pixels
    job.report(0, "Listing the files")
    files = list_files(staged, context.settings, options.encoding, reporter)
    manifests = Manifests(files, reporter)
    files = [file for file in files if file not in manifests.files]
    columns = (Image.name, Image.width, Image.height, Image.orientation, Image.frame, Image.media_type)
    with context.database.read() as session:
        query = select(*columns, Image.id, Image.size_bytes, Image.sha256).where(live_in(job.project_id))
        rows, classes = session.execute(query).all(), ProjectClasses.read(session, job.project_id)
    stored = {_file_name(row.name, row.frame): StoredFile(row.size_bytes, row.sha256) for row in rows}
    named = {manifests.image_name(file) or file.name: file for file in files if file.role == "auto"}
    returning = {} if options.keep_copies else find_returning(named, stored)
    sizes = {name: file.size for name, file in stored.items()} | {
        name: named[name].size for name in returning
    }
    roles = sort_files(files, sizes, manifests, options.roles, limit)
    labels = [file for file, role in roles.items() if role == "labels"]
    roles |= dict.fromkeys(
        embedded_images(labels, [*stored, *(file.name for file in roles if roles[file] == "images")]),
        "images",
    )
    sent = [
        Sent(file, name := manifests.image_name(file) or file.name, returning.get(name, name))
        for file, role in roles.items()
        if role == "images"
    ]
    reporter.note(
        "Files that the project has under another folder kept their names there: {count}. To add them again,"
        " give --keep-copies.",
        sum(item.name != item.sent_as for item in sent),
    )
    share = 0.6 * len(sent) / max(len(sent) + len(labels), 1) + 0.2 * (not labels)
    arrivals = open_images(
        context, sent, stored, options, reporter, stage(job, "Opening images", 0, share), rowless
    )
    _note_copies(arrivals, stored, reporter)
    if options.sequences:
        with context.database.read() as session:
            arrivals = with_folders(session, job.project_id, arrivals, reporter)

    shown = _as_stored(arrivals, rows)
    index = ImageIndex(_candidates(rows, sent, shown) if labels else (), [file.name for file in labels])
    stacks = StackIndex(find_targets(job, sent, shown) if labels else (), [file.name for file in labels])
    progress = stage(job, "Reading labels", share, 0.7)
    reading = Reading(labels, index, stacks, manifests, options, limit, reporter, drawings, progress)
    for group in reading_order(labels):
        deque(map_ahead(partial(read_label_file, reading=reading), group), maxlen=0)
    reading.drop_namesakes_labels()

    image_ids = {row.name: row.id for row in rows}
    reading.progress = lambda *_: job.report(0.7, "Looking at the masks")
    masks = MaskSets(reading, classes, lambda name: _stored_masks(job, image_ids.get(name)))
    used = _draw(reading, masks, stage(job, "Finding objects", 0.75, 0.85))
    reading.progress = lambda *_: job.report(0.85, "Following objects through the slices")
    find_tracks(reading)
    reporter.totals.sets = describe_sets(roles, reading, masks)
    was_given = reading.formats or any(file.role == "labels" for file in files)
    is_read = any(part.drawing_key for parts in reading.parts.values() for part in parts)
    reporter.totals.no_labels_read = bool(was_given) and not is_read
    if not is_read:
        reading.declared.clear()
    return Survey(arrivals, reading, used, image_ids)


def stage(job: RunningJob, doing: str, start: float, end: float) -> Callable[[int, int], None]:
    return lambda done, total: job.report(
        start + (end - start) * done / total, f"{doing}: {done:,} of {total:,}"
    )


def _draw(
    reading: Reading, masks: MaskSets, progress: Callable[[int, int], None]
) -> dict[ClassRef, ClassRef]:
    """Returns the classes that are used. A mask's bare value takes the name of the boxes round it."""
    used, votes = set[ClassRef](), Counter[tuple[ClassRef, str]]()
    for done, parts in enumerate(reading.parts.values(), 1):
        progress(done, len(reading.parts))
        with reading.reporter.attempt(parts[0].file.shown if parts else ""):
            masks.draw(parts)
        for part in parts:
            part.drawing_key = None if part.awaits_meaning else part.drawing_key
        read = [part for part in parts if part.drawing_key]
        used.update(*(part.classes for part in read))
        if len({part.format for part in read}) > 1:
            votes += names_of_boxes_round([mark for part in read for mark in reading.drawing(part).marks])
    named = {label: label._replace(name=name) for (label, name), _ in reversed(votes.most_common())}
    return {label: named.get(label, label) for label in used}


def _file_name(name: str, frame: int | None) -> str:
    return name if frame is None else posixpath.dirname(name)


def _as_stored(arrivals: Sequence[Arrival], rows: Sequence[Any]) -> list[Arrival]:
    """An earlier release turned no DICOM slice. Labels go on the view and the sequence that it has."""
    unturned = {row.name: row for row in rows if row.media_type == DICOM_TYPE and row.orientation == 1}
    return [
        each._replace(
            image=each.image._replace(width=row.width, height=row.height, orientation=1), membership=None
        )
        if each.image.orientation > 1 and (row := unturned.get(each.image.name))
        else each
        for each in arrivals
    ]


def _candidates(
    rows: Sequence[Any], sent: Sequence[Sent], arrivals: Sequence[Arrival]
) -> list[tuple[str, Candidate]]:
    """A returning image answers to both of its names, since its labels may use either."""
    pictures = {
        row.name: (Candidate(*row[:4])._replace(is_dicom=row.media_type == DICOM_TYPE), row.frame)
        for row in rows
    }
    pictures |= {arrival.image.name: (arrival.image, arrival.frame) for arrival in arrivals}
    images = {name: image for name, (image, _) in pictures.items()}
    frames: dict[str, dict[int, str]] = defaultdict(dict)
    for name, (image, frame) in pictures.items():
        if frame is not None:
            whole = posixpath.dirname(name)
            frames[whole][frame] = name
            images[whole] = Candidate(
                whole, source=image.source, frames=frames[whole], is_dicom=image.is_dicom
            )
    opened = {arrival.file for arrival in arrivals}
    images |= {item.name: Candidate(item.name, source="") for item in sent if item.file not in opened}
    return [
        *images.items(),
        *((item.sent_as, images[item.name]) for item in sent if item.sent_as != item.name),
    ]


def _note_copies(arrivals: Sequence[Arrival], stored: Mapping[str, StoredFile], reporter: Reporter) -> None:
    new = [
        each.sha256
        for each in arrivals
        if not each.frame and _file_name(each.image.name, each.frame) not in stored
    ]
    copies = len(new) - len(set(new) - {file.sha256 for file in stored.values()})
    reporter.note(
        "New images that are copies of another in the project, under a different name: {count}.", copies
    )


def _stored_masks(job: RunningJob, image_id: int | None) -> list[Rle]:
    if image_id is None:
        return []
    with job.context.database.read() as session:
        packed = session.scalar(select(Labels.document).where(Labels.image_id == image_id))
    return [item.mask for item in Document.unpack(packed).objects if item.mask and item.is_confirmed]
