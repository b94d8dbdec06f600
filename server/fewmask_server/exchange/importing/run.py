"""An import from start to finish. Every step may be repeated, so a killed job is simply run again."""

import posixpath
from collections import deque
from collections.abc import Callable
from functools import partial

from sqlalchemy import select

from fewmask_server.exchange.importing.images import store_images
from fewmask_server.exchange.importing.labels import store_labels
from fewmask_server.exchange.importing.manifests import Manifests
from fewmask_server.exchange.importing.matching import Candidate, ImageIndex
from fewmask_server.exchange.importing.reading import Contribution, Reading
from fewmask_server.exchange.importing.report import Reporter
from fewmask_server.exchange.importing.returning import StoredFile, find_returning
from fewmask_server.exchange.importing.sorting import sort_files
from fewmask_server.exchange.importing.sources import list_files
from fewmask_server.exchange.parallel import map_ahead
from fewmask_server.exchange.readers.registry import read_label_file, reading_order
from fewmask_server.exchange.schemas import ImportOptions, ImportReport
from fewmask_server.exchange.spool import Spool
from fewmask_server.exchange.staging import StagedImport
from fewmask_server.images.tables import Image, live_in
from fewmask_server.jobs.running import RunningJob


def import_files(job: RunningJob, staged: StagedImport, options: ImportOptions) -> ImportReport:
    settings, reporter = job.context.settings, Reporter()
    job.report(0, "Listing the files")
    files = list_files(staged, settings, reporter)
    manifests = Manifests(files, reporter)
    stored, sizes = _stored_files(job)
    sent = {manifests.image_name(file) or file.name: file for file in files if file.role == "auto"}
    returning = find_returning(sent, stored)
    reporter.note(
        "Files that the project already had under a longer or shorter path kept their names: {count}.",
        len(returning),
    )
    sizes |= {name: sent[name].size for name in returning}
    images, labels = sort_files(files, sizes, manifests, settings.max_image_pixels, reporter)
    share = 0.7 * len(images) / max(len(images) + len(labels), 1) + 0.3 * (not labels)
    storing = _stage(job, "Storing images", 0, share)
    arrived = store_images(job, images, manifests, returning, options, reporter, storing)
    if labels:
        with Spool(Contribution) as drawings:
            reading = Reading(
                labels,
                _index(job, arrived, returning),
                manifests,
                options,
                settings.max_image_pixels,
                reporter,
                drawings,
                _stage(job, "Reading labels", share, 0.85),
            )
            for group in reading_order(labels):
                deque(map_ahead(partial(read_label_file, reading=reading), group), maxlen=0)
            store_labels(job, reading, options, _stage(job, "Storing labels", 0.85, 1))
    return reporter.finished()


def _stage(job: RunningJob, doing: str, start: float, end: float) -> Callable[[int, int], None]:
    return lambda done, total: job.report(
        start + (end - start) * done / total, f"{doing}: {done:,} of {total:,}"
    )


def _stored_files(job: RunningJob) -> tuple[dict[str, StoredFile], dict[str, int]]:
    """The files by the names that they arrived under, and each image's file size by the image's name."""
    query = select(Image.name, Image.frame, Image.size_bytes, Image.sha256).where(live_in(job.project_id))
    files, sizes = {}, {}
    with job.context.database.read() as session:
        for name, frame, size, sha256 in session.execute(query):
            files[name if frame is None else posixpath.dirname(name)] = StoredFile(size, sha256)
            sizes[name] = size
    return files, sizes


def _index(job: RunningJob, arrived: dict[str, bool], returning: dict[str, str]) -> ImageIndex:
    """A returning image answers to both of its names, since its labels may use either."""
    query = select(Image.name, Image.id, Image.width, Image.height, Image.orientation)
    with job.context.database.read() as session:
        rows = session.execute(query.where(live_in(job.project_id)))
        images = {row.name: Candidate(*row, fresh=row.name in arrived) for row in rows}
    images |= {name: Candidate(name, fresh=True) for name, is_stored in arrived.items() if not is_stored}
    aliases = [images[known]._replace(name=name) for name, known in returning.items() if known in images]
    return ImageIndex([*images.values(), *aliases])
