"""The sequences that an import makes: of folders where that is asked for, and as its report tells them."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from fewmask_server.annotations.batches import in_batches
from fewmask_server.exchange.importing.images import Arrival
from fewmask_server.exchange.importing.report import Reporter
from fewmask_server.exchange.schemas import ImportedSequence, ImportOptions
from fewmask_server.images.names import natural_key
from fewmask_server.images.tables import Image
from fewmask_server.sequences.membership import foresee, of_folder
from fewmask_server.sequences.series import Arrangement
from fewmask_server.sequences.tables import Sequence as SequenceRow

_MOST_LISTED = 50
_IDS_A_QUERY = 5000


def with_folders(
    session: Session, project_id: int, arrivals: Sequence[Arrival], reporter: Reporter
) -> list[Arrival]:
    """Each folder's single pictures are its frames, in the order in which they are best stored."""
    folders = {
        each.image.name: of_folder(each.image.name, each.file.source, (each.image.width, each.image.height))
        for each in arrivals
        if each.membership is None
    }
    counts = Counter(its.key for its in folders.values())
    counts.update(session.scalars(select(SequenceRow.key).filter_by(project_id=project_id, kind="folder")))
    folders, candidates = {name: its for name, its in folders.items() if counts[its.key] > 1}, len(folders)
    reporter.note(
        "Images that join no sequence, since no other in their folder has their size: {count}.",
        candidates - len(folders),
    )
    joined = (each._replace(membership=folders.get(each.image.name, each.membership)) for each in arrivals)
    return sorted(joined, key=lambda each: natural_key(each.image.name))


def arriving_sequences(arrivals: Iterable[Arrival]) -> list[Arrangement]:
    return foresee((each.image.name, each.frame, each.membership) for each in arrivals if each.membership)


def tell_planned(arrivals: Sequence[Arrival], options: ImportOptions, reporter: Reporter) -> None:
    planned = [
        ImportedSequence(name=each.name, kind=each.of.kind, frames=len(each.positions), notice=each.notice)
        for each in arriving_sequences(arrivals)
    ]
    _tell(planned, options, reporter)


def tell_stored(
    session: Session, image_ids: Collection[int], options: ImportOptions, reporter: Reporter
) -> None:
    """The sequences of these images, with the frames that they had before."""
    sequence_ids = {
        sequence_id
        for some in in_batches(image_ids, lambda _: 0, _IDS_A_QUERY)
        for sequence_id in session.scalars(select(Image.sequence_id).where(Image.id.in_(some)))
        if sequence_id
    }
    frames = select(func.count()).where(Image.sequence_id == SequenceRow.id, Image.deleted_at.is_(None))
    columns = select(
        SequenceRow.name, SequenceRow.kind, SequenceRow.notice, frames.scalar_subquery().label("frames")
    )
    stored = [
        ImportedSequence(**row._asdict())
        for some in in_batches(sorted(sequence_ids), lambda _: 0, _IDS_A_QUERY)
        for row in session.execute(columns.where(SequenceRow.id.in_(some)).order_by(SequenceRow.id))
    ]
    _tell(stored, options, reporter)


def _tell(sequences: list[ImportedSequence], options: ImportOptions, reporter: Reporter) -> None:
    reporter.totals.sequence_count = len(sequences)
    reporter.totals.sequences = sorted(sequences, key=lambda each: each.notice is None)[:_MOST_LISTED]
    if options.frame_step is None and not options.sequences:
        reporter.note(
            f"Videos of which one frame in {options.step} is taken: {{count}}. To carry objects from frame to"
            " frame, take them all: --frame-step 1.",
            sum(each.kind == "video" for each in sequences),
        )
