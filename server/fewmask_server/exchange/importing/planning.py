"""An import's plan: what it would store, and a few of its images with their labels drawn on."""

import base64
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import closing
from io import BytesIO

import PIL.Image
from sqlalchemy import select

from fewmask_server.annotations.reader import HAS_LABELS
from fewmask_server.annotations.schemas import AnnotatedObject
from fewmask_server.exchange.importing.assembly import Assembler
from fewmask_server.exchange.importing.classes import ProjectClasses, source_name
from fewmask_server.exchange.importing.images import Arrival
from fewmask_server.exchange.importing.report import Reporter
from fewmask_server.exchange.importing.sequences import tell_planned
from fewmask_server.exchange.importing.survey import Survey, stage, survey
from fewmask_server.exchange.labels import Drawing
from fewmask_server.exchange.problems import tolerating
from fewmask_server.exchange.schemas import ImportOptions, ImportPlan, PlannedClass, Preview
from fewmask_server.exchange.spool import Spool
from fewmask_server.exchange.staging import StagedImport
from fewmask_server.gallery.overlay import draw_overlay
from fewmask_server.images.decoding import decode_frames
from fewmask_server.images.files import THUMBNAIL_SIDE, make_thumbnail
from fewmask_server.images.slices import with_slices
from fewmask_server.images.sources import load_thumbnail
from fewmask_server.images.tables import Image, live_in
from fewmask_server.jobs.running import RunningJob

_PREVIEWS = 4


def plan_import(job: RunningJob, staged: StagedImport, options: ImportOptions) -> ImportPlan:
    reporter = Reporter()
    with Spool(Drawing) as drawings:
        found = survey(job, staged, options, reporter, drawings)
        with job.context.database.read() as session:
            classes = ProjectClasses.read(session, job.project_id)
            had_labels = set(session.scalars(select(Image.name).where(live_in(job.project_id), HAS_LABELS)))
        class_ids = classes.resolve(found.reading.declared, found.used, options, reporter)
        assembler, totals = Assembler(found.reading, class_ids), reporter.totals
        totals.images_present = sum(each.image.name in found.image_ids for each in found.arrivals)
        totals.images_added = len(found.arrivals) - totals.images_present
        objects, marked, progress = Counter[int](), [], stage(job, "Counting objects", 0.85, 1)
        for done, name in enumerate(found.reading.parts, 1):
            progress(done, len(found.reading.parts))
            if labels := assembler.assemble(name):
                objects.update(item.class_id for item in labels.objects)
                totals.images_labelled += 1
                marked += [name] * bool(labels.objects)
                reporter.note("Images that stay incomplete: {count}.", not labels.complete)
                reporter.note(
                    "Images that have labels already: {count}. A person's work stays, and an earlier import's"
                    " labels of the same classes give way.",
                    name in had_labels,
                )
        totals.objects = objects.total()
        tell_planned(found.arrivals, options, reporter)
        report = reporter.finished()
        colours = {class_id: classes.row(class_id).color for class_id in class_ids.values()}
        shown = {
            name: assembler.assemble(name) for name in marked[:: len(marked) // _PREVIEWS or 1][:_PREVIEWS]
        }
    previews = [
        _preview(job, found, name, labels.objects, colours) for name, labels in shown.items() if labels
    ]
    sources = {source_name(found.used.get(label, label)): class_id for label, class_id in class_ids.items()}
    planned = [
        PlannedClass(
            source=source,
            name=classes.row(class_id).name,
            color=colours[class_id],
            is_new=classes.row(class_id).name in report.classes_added,
            objects=objects.pop(class_id, 0),
        )
        for source, class_id in sources.items()
    ]
    return ImportPlan(**dict(report), classes=planned, previews=list(filter(None, previews)))


def _preview(
    job: RunningJob, found: Survey, name: str, objects: Sequence[AnnotatedObject], colours: Mapping[int, str]
) -> Preview | None:
    image = found.reading.index.by_name[name]
    with tolerating():
        if name in found.image_ids:
            with job.context.database.read() as session:
                stored = session.get_one(Image, found.image_ids[name])
            thumbnail = load_thumbnail(job.context.storage, stored)
        else:
            thumbnail = _thumbnail(job, next(each for each in found.arrivals if each.image.name == name))
        overlay = PIL.Image.open(BytesIO(draw_overlay(objects, colours, image.width, image.height)))
        picture, encoded = PIL.Image.open(BytesIO(thumbnail)).convert("RGB").resize(overlay.size), BytesIO()
        picture.paste(overlay, mask=overlay)
        picture.save(encoded, "JPEG", quality=85, comment=b"")
        return Preview(
            name=name, picture=f"data:image/jpeg;base64,{base64.b64encode(encoded.getvalue()).decode()}"
        )
    return None


def _thumbnail(job: RunningJob, arrival: Arrival) -> bytes:
    limit, step = job.context.settings.max_image_pixels, arrival.frame or 1
    data = arrival.file.read()
    with closing(with_slices(data, decode_frames(data, limit, step, reduce_to=THUMBNAIL_SIDE))) as frames:
        return make_thumbnail(next(frame for frame, _ in frames if frame.index == arrival.frame).picture)
