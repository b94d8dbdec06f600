"""An import from start to finish. Every step may be repeated, so a killed job is simply run again."""

from collections import deque
from collections.abc import Callable
from functools import partial

from sqlalchemy import ColumnElement, select

from fewmask_server.exchange.formats.registry import read_label_file, reading_order
from fewmask_server.exchange.importing.images import store_images
from fewmask_server.exchange.importing.labels import store_labels
from fewmask_server.exchange.importing.manifests import Manifests
from fewmask_server.exchange.importing.matching import Candidate, ImageIndex
from fewmask_server.exchange.importing.reading import Contribution, Reading
from fewmask_server.exchange.importing.report import Reporter
from fewmask_server.exchange.importing.sorting import sort_files
from fewmask_server.exchange.importing.sources import list_files
from fewmask_server.exchange.parallel import map_ahead
from fewmask_server.exchange.schemas import ImportOptions, ImportReport
from fewmask_server.exchange.spool import Spool
from fewmask_server.exchange.staging import StagedImport
from fewmask_server.images.tables import Image
from fewmask_server.jobs.running import RunningJob


def import_files(job: RunningJob, staged: StagedImport, options: ImportOptions) -> ImportReport:
    settings, reporter = job.context.settings, Reporter()
    job.report(0, "Listing the files")
    files = list_files(staged, settings, reporter)
    manifests = Manifests(files, reporter)
    with job.context.database.read() as session:
        sizes = select(Image.name, Image.size_bytes).where(_live(job))
        stored = {row.name: row.size_bytes for row in session.execute(sizes)}
    images, labels = sort_files(files, stored, manifests, settings.max_image_pixels, reporter)
    share = 0.7 * len(images) / max(len(images) + len(labels), 1) + 0.3 * (not labels)
    arrived = store_images(job, images, manifests, options, reporter, _stage(job, "Storing images", 0, share))
    if labels:
        with Spool(Contribution) as drawings:
            reading = Reading(
                labels,
                _index(job, arrived),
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


def _live(job: RunningJob) -> ColumnElement[bool]:
    return (Image.project_id == job.project_id) & Image.deleted_at.is_(None)


def _index(job: RunningJob, arrived: dict[str, bool]) -> ImageIndex:
    query = select(Image.name, Image.id, Image.width, Image.height, Image.orientation).where(_live(job))
    with job.context.database.read() as session:
        stored = [Candidate(*row, fresh=row.name in arrived) for row in session.execute(query)]
    refused = [Candidate(name, fresh=True) for name, is_stored in arrived.items() if not is_stored]
    return ImageIndex(stored + refused)
