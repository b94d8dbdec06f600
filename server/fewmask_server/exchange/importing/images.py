"""Stores an import's images: decoded in threads, and entered a batch to a transaction."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing

from sqlalchemy import select

from fewmask_server.exchange.importing.groups import grouping
from fewmask_server.exchange.importing.manifests import Manifests
from fewmask_server.exchange.importing.report import Reporter
from fewmask_server.exchange.importing.sources import SourceFile
from fewmask_server.exchange.parallel import map_ahead
from fewmask_server.exchange.schemas import ImportOptions
from fewmask_server.images.ingest import PreparedImage, discard_unregistered, prepare, register
from fewmask_server.images.tables import Image, live_in
from fewmask_server.jobs.running import RunningJob

BATCH = 100
_COPIES = "New images that are copies of another in the project, under a different name: {count}."


def store_images(
    job: RunningJob,
    files: Sequence[SourceFile],
    manifests: Manifests,
    returning: Mapping[str, str],
    options: ImportOptions,
    reporter: Reporter,
    progress: Callable[[int, int], None],
) -> dict[str, bool]:
    """Returns each image's name, and whether the project now has that very image under it."""
    group_of = grouping(options)
    arrived: dict[str, bool] = {}
    # Stored files that no row names: those of conflicts, and those under way when a job is cancelled.
    rowless: dict[tuple[str, str], PreparedImage] = {}
    with job.context.database.read() as session:
        contents = set(session.scalars(select(Image.sha256).where(live_in(job.project_id))))

    def decode(file: SourceFile) -> list[PreparedImage]:
        sent_as = manifests.image_name(file) or file.name
        name = returning.get(sent_as, sent_as)
        with reporter.attempt(file.shown):
            prepared = prepare(job.context, name, file.read(), group_of(sent_as), options.frame_step)
            rowless.update({(image.name, image.sha256): image for image in prepared})
            return prepared
        arrived.setdefault(name, False)
        return []

    def enter(batch: list[tuple[SourceFile, PreparedImage]]) -> None:
        with job.write() as session:
            results = register(job.context, session, job.project_id, [image for _, image in batch])
        for (file, image), result in zip(batch, results, strict=True):
            arrived[image.name] = result.problem is None and arrived.get(image.name, True)
            if result.problem:
                reporter.leave_out(file.shown, result.problem)
            else:
                rowless.pop((image.name, image.sha256), None)
            if result.outcome == "added" and not image.frame:
                reporter.note(_COPIES, image.sha256 in contents)
                contents.add(image.sha256)
            reporter.totals.images_added += result.outcome == "added"
            reporter.totals.images_present += result.outcome == "existing"
            if options.group_by and image.group is None:
                reporter.note(f"Images with no {options.group_by} were not grouped: {{count}}.")

    waiting: list[tuple[SourceFile, PreparedImage]] = []
    try:
        with closing(map_ahead(decode, files)) as decoded:
            for done, (file, prepared) in enumerate(zip(files, decoded, strict=True), 1):
                progress(done, len(files))
                waiting += [(file, image) for image in prepared]
                while len(waiting) >= BATCH or (waiting and done == len(files)):
                    enter(waiting[:BATCH])
                    del waiting[:BATCH]
    finally:
        discard_unregistered(job.context, list(rowless.values()))
    return arrived
