"""An export from start to finish, holding only the images' names and a few dozen labels in memory."""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, nullcontext
from functools import partial
from itertools import zip_longest
from tempfile import TemporaryFile
from typing import IO

from sqlalchemy import ColumnElement, and_, func, select

from fewmask_ml import masks
from fewmask_server.annotations.reader import ImageLabels, read_labels
from fewmask_server.annotations.schemas import AnnotatedObject, ImageState
from fewmask_server.errors import BadInput
from fewmask_server.exchange.exporting.archive import Archive, append_json
from fewmask_server.exchange.exporting.file_names import FileNames, choose_names
from fewmask_server.exchange.exporting.manifest_file import write_manifest
from fewmask_server.exchange.exporting.sequences import frame_places
from fewmask_server.exchange.formats.interface import FramePlace, Page, Writer
from fewmask_server.exchange.formats.registry import WRITERS
from fewmask_server.exchange.importing.classes import imported_as
from fewmask_server.exchange.manifest import (
    ManifestClass,
    ManifestHead,
    ManifestImage,
    ManifestObject,
    Split,
)
from fewmask_server.exchange.parallel import map_ahead
from fewmask_server.exchange.schemas import ExportOptions, ExportReport
from fewmask_server.exchange.staging import export_key
from fewmask_server.gallery.listing import conditions
from fewmask_server.gallery.schemas import ImageFilter
from fewmask_server.images.measured import RawReader
from fewmask_server.images.metadata import without_metadata
from fewmask_server.images.originals import is_turned_slice
from fewmask_server.images.sources import drawn_view
from fewmask_server.images.tables import Image, live_in
from fewmask_server.jobs.running import RunningJob
from fewmask_server.projects.classes import live_classes
from fewmask_server.projects.tables import LabelClass, Project
from fewmask_server.trash.service import CONDEMNED

_UNFINISHED = "Not every object in the image is marked, so the rest of it is not all background."
_IN_PART = "Only some regions are finished, so what is unmarked beyond them is ignored."
# With fewer pixels an object, the objects take longer than encoding the picture does.
_CROWDED_PIXELS = 10_000
_LEFT_OUT = "Objects were left out, because they have no mask that this export may hold."
_IGNORE_LOST = "The ignored region was left out."
_CROWD_LOST = "A crowd was written as one ordinary object."
_POINTS_LOST = "Points beside a box were left out."


def store_export(job: RunningJob, options: ExportOptions) -> ExportReport:
    key, before = export_key(job.project_id, job.id), _unerased(job)
    with TemporaryFile() as file:
        report = _write_export(job, options, file)
        job.report(0.95, "Storing the export")
        file.seek(0)
        job.context.storage.put(key, file)
    # Erasing an image deletes the stored exports, which this one was not yet among.
    if not before <= _unerased(job):
        job.context.storage.delete(key)
        raise BadInput("An image was erased while the export was being made: export again.")
    return report


def _unerased(job: RunningJob) -> set[int]:
    kept = Image.deleted_at.is_distinct_from(CONDEMNED)
    with job.context.database.read() as session:
        return set(session.scalars(select(Image.id).where(Image.project_id == job.project_id, kept)))


def _write_export(job: RunningJob, options: ExportOptions, file: IO[bytes]) -> ExportReport:
    live = live_in(job.project_id)
    with job.context.database.read() as session:
        project = session.get_one(Project, job.project_id)
        images = session.execute(
            select(Image.id, Image.name, Image.view_type).where(live).order_by(Image.id)
        ).all()
        wanted = and_(*conditions(session, job.project_id, options.filter or ImageFilter()))
        count = select(func.count()).select_from(Image).where(wanted)
        is_sent_back = Image.state == ImageState.REJECTED.value
        total, sent_back = session.scalars(count).one(), session.scalars(count.where(is_sent_back)).one()
        mask_count = Image.mask_count + Image.suggested_count * int(options.suggestions)
        masked = set(session.scalars(select(Image.id).where(wanted, mask_count > 0, ~is_sent_back)))
        classes = [_described(row) for row in live_classes(session, job.project_id)]
    if options.filter and not total:
        raise BadInput("No image matches the filter: widen it.")
    options = options.model_copy(update={"pixel_size": options.pixel_size or project.pixel_size})
    report = ExportReport(format=options.format, images=0, objects=0, unlabelled=0, bytes=0, changes=[])
    changes: Counter[str] = Counter()
    with Archive(file) as archive, closing(RawReader(job.context.storage)) as originals:
        # Boxes cannot be mixed with outlines, but on their own they are a YOLO data set too.
        written_as = "yolo-boxes" if options.format == "yolo" and not masked else options.format
        writer = WRITERS[written_as](archive, classes, options)
        names = choose_names([(row.id, row.name, row.view_type) for row in images], writer)
        places = frame_places(job.context, job.project_id, originals.read)
        names = {
            key: its
            for key, its in names.items()
            if writer.takes(places[key].stack if key in places else None)
        }
        if masked and not masked & names.keys():
            raise BadInput(f"No image with masks is part of {writer.needs}: choose another format.")
        changes[f"It is no part of {writer.needs}, so it was left out."] = len(masked - names.keys())
        listed_names: set[str] = set()
        entries, lists = archive.scratch(), {"train": archive.scratch(), "val": archive.scratch()}
        written = _write_images(job, writer, names, places, wanted, originals)
        for done, (entry, is_labelled) in enumerate(written, 1):
            job.report(0.95 * min(done / (total or 1), 1), f"Exporting images: {done:,} of {total:,}")
            report.images += is_labelled
            report.unlabelled += not is_labelled
            report.objects += len(entry.objects)
            changes.update(entry.changes)
            if is_labelled or entry.image_file:
                append_json(entries, entry.model_dump_json(exclude_none=True))
            if is_labelled:
                name = entry.image_file or (
                    entry.label_files[0] if writer.one_file_a_sequence else entry.label_name
                )
                lists[entry.split].write(f"{name}\n".encode() * (name not in listed_names))
                listed_names.add(name)
        if not report.images and not entries.tell():
            raise BadInput(
                f"No image has labels that a {options.format} export can hold: confirm some masks, ask for"
                " suggestions too, or choose a format that holds boxes and points."
            )
        writer.finish()
        for split, listed in lists.items() if options.split else ():
            archive.join(f"{split}.txt", [listed])
        head = ManifestHead(
            project=project.name,
            format=options.format,
            suggestions=options.suggestions,
            classes=classes,
            ignore_value=writer.ignore_value,
        )
        write_manifest(archive, head, entries)
    changes["A reviewer sent the image back, so it was left out."] = sent_back
    report.changes = writer.notes + [
        f"{count:,} {'image' if count == 1 else 'images'}: {text}"
        for text, count in changes.most_common()
        if count
    ]
    report.bytes = file.tell()
    return report


def _described(row: LabelClass) -> ManifestClass:
    imported_from, imported_id = imported_as(row)
    return ManifestClass(
        id=row.id,
        name=row.name,
        color=row.color,
        instructions=row.instructions,
        imported_from=imported_from,
        imported_id=imported_id,
    )


def _write_images(
    job: RunningJob,
    writer: Writer,
    names: dict[int, FileNames],
    places: dict[int, FramePlace],
    wanted: ColumnElement[bool],
    originals: RawReader,
) -> Iterator[tuple[ManifestImage, bool]]:
    def write(labels: ImageLabels) -> tuple[ManifestImage, bool]:
        image = labels.image
        page, complete = _page(labels, names[image.id], writer, originals)
        page.frame, page.turned = places.get(image.id), is_turned_slice(image)
        is_labelled = bool(page.objects) or complete or (bool(page.regions) and writer.holds_regions)
        if is_labelled:
            writer.add(page)
        image_file = None
        if writer.options.images and writer.one_file_a_sequence:
            image_file = writer.image_path(page) if is_labelled else None
        elif writer.options.images:
            # Among the others, trainers would take an image with no labels for an empty one.
            image_file = writer.image_path(page) if is_labelled else f"unlabelled/{page.file_name}"
            view = drawn_view(job.context.storage, image) or job.context.storage.get(image.view_key)
            writer.archive.write(image_file, without_metadata(view))
        entry = ManifestImage(
            name=image.name,
            width=image.width,
            height=image.height,
            split=page.split,
            complete=complete,
            regions=list(page.regions) if page.regions and _LEFT_OUT not in page.changes else None,
            sequence=page.frame and page.frame.stack.name,
            position=page.frame and page.frame.position,
            turned=page.turned or None,
            frame=page.frame.number if page.frame else None,
            image_file=image_file,
            label_name=page.file_name,
            label_files=page.label_files,
            objects=[_provenance(*pair) for pair in zip_longest(page.objects, page.values)],
            changes=sorted(page.changes),
        )
        return entry, is_labelled

    one_at_a_time = threading.Lock()

    def write_in_turn(labels: ImageLabels) -> tuple[ManifestImage, bool]:
        """A crowded image is many small steps in Python, where threads would only fight over its lock."""
        crowded = len(labels.objects) * _CROWDED_PIXELS > labels.image.width * labels.image.height
        with one_at_a_time if crowded else nullcontext():
            return write(labels)

    # Images and classes that arrive meanwhile are not part of this export.
    pages = (
        labels
        for labels in read_labels(job.context.database, job.project_id, wanted)
        if labels.image.id in names
    )
    return map_ahead(write_in_turn, pages) if writer.one_file_an_image else map(write, pages)


def _page(labels: ImageLabels, names: FileNames, writer: Writer, originals: RawReader) -> tuple[Page, bool]:
    """What the writer is to have of an image, and whether that is all that is in the image."""
    image = labels.image
    wanted = [kept for item in labels.objects if (kept := _as_wanted(item, writer.options.suggestions))]
    objects = writer.keeps([item for item in wanted if item.class_id in writer.names])
    ignore = labels.ignore if labels.ignore and masks.area(labels.ignore) else None
    split: Split = "val" if image.held_out else "train"
    unmasked = [item for item in wanted if not item.mask]
    page = Page(
        image.id,
        names.file_name,
        names.stem,
        image.width,
        image.height,
        split,
        objects,
        ignore,
        unmasked,
        image.complete,
        partial(originals.read, image),
        labels.regions,
    )
    if len(objects) < len(wanted):
        page.changes.add(_LEFT_OUT)
    elif page.regions and writer.holds_regions:
        page.changes.add(_IN_PART)
    elif objects and not image.complete:
        page.changes.add(_UNFINISHED)
    if ignore and not writer.holds_ignore and (objects or image.complete):
        page.changes.add(_IGNORE_LOST)
    if writer.options.format != "coco" and any(item.crowd for item in objects):
        page.changes.add(_CROWD_LOST)
    if not writer.holds_points and any(item.points and not item.mask for item in objects):
        page.changes.add(_POINTS_LOST)
    return page, image.complete and len(objects) == len(wanted)


def _as_wanted(item: AnnotatedObject, suggestions: bool) -> AnnotatedObject | None:
    """With its mask, or as the weak label that it also is, or not at all."""
    if item.mask and (item.is_confirmed or suggestions) and masks.area(item.mask):
        return item
    if not (item.box or any(positive for _, _, positive in item.points)):
        return None
    return item.without_mask()


def _provenance(item: AnnotatedObject, value: int | None) -> ManifestObject:
    return ManifestObject(
        class_id=item.class_id,
        state=item.state or "weak",
        origin=item.origin,
        model=item.model,
        score=item.score,
        track=item.track,
        locked=item.locked,
        value=value,
    )
