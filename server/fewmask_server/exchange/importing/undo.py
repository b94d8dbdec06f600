"""Takes an import back, but for the images that anyone has worked on since."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from fewmask_server.annotations import history, store
from fewmask_server.annotations.batches import in_batches
from fewmask_server.annotations.document import Document
from fewmask_server.annotations.imported import import_mark
from fewmask_server.annotations.schemas import Action
from fewmask_server.annotations.tables import HistoryEntry
from fewmask_server.database import Database, now
from fewmask_server.exchange.importing.classes import unused_classes
from fewmask_server.exchange.schemas import Footprint, Undone
from fewmask_server.images.tables import Image, live_in
from fewmask_server.projects.class_changes import trash_class
from fewmask_server.projects.classes import class_map
from fewmask_server.projects.recounts import finish_recounts

_BATCH = 200
_UNDO = "undo "


def undo_import(
    database: Database, project_id: int, job_id: int, footprint: Footprint, user_id: int
) -> Undone:
    """In short transactions that let saves through. Doing it again finishes what an outage cut short."""
    in_ranges = {image_id for first, last in footprint.image_ids for image_id in range(first, last + 1)}
    with database.read() as session:
        query = select(Image.id, Image.mask_count + Image.weak_count).where(live_in(project_id))
        objects = dict(session.connection().execute(query).all())
        labelled = query.join(HistoryEntry).where(HistoryEntry.save_id == import_mark(job_id))
        image_ids = sorted((in_ranges & objects.keys()) | set(session.scalars(labelled)))
    undone, moment = Undone(), now()
    event = store.Event(Action.RESTORED, user_id, "The import was undone", _UNDO + import_mark(job_id))
    with database.read() as session:
        kept = _frames_of_worked_on(session, sorted(in_ranges & objects.keys()), import_mark(job_id))
    undone.images_kept = len(kept)
    for batch in in_batches((id_ for id_ in image_ids if id_ not in kept), objects.__getitem__, _BATCH):
        with database.write() as session:
            _undo_batch(session, project_id, batch, in_ranges, event, moment, undone)
    with database.write() as session:
        live = class_map(session, project_id)
        for class_id in unused_classes(session, project_id, footprint.class_ids):
            if list(live.values()).count(class_id) == 1:  # It is live, and none was merged into it.
                trash_class(session, project_id, class_id)
                undone.classes_removed += 1
    finish_recounts(database, project_id)
    return undone


def _frames_of_worked_on(session: Session, added: Sequence[int], mark: str) -> set[int]:
    """A sequence is not torn apart: work on one of the frames that were added keeps all of them."""
    frames, worked_on = defaultdict(list), set()
    for batch in in_batches(added, lambda _: 0, _BATCH):
        of_sequences = select(Image.id, Image.sequence_id).where(Image.id.in_(batch))
        rows = [row for row in session.execute(of_sequences) if row.sequence_id]
        entries = _histories(session, [row.id for row in rows])
        for image_id, sequence_id in rows:
            frames[sequence_id].append(image_id)
            if any(entry.save_id != mark for entry in _standing(entries[image_id])):
                worked_on.add(sequence_id)
    return {image_id for sequence_id in worked_on for image_id in frames[sequence_id]}


def _histories(session: Session, image_ids: Sequence[int]) -> dict[int, list[HistoryEntry]]:
    entries = defaultdict(list)
    for entry in session.scalars(
        select(HistoryEntry).where(HistoryEntry.image_id.in_(image_ids)).order_by(HistoryEntry.id)
    ):
        entries[entry.image_id].append(entry)
    return entries


def _standing(entries: Sequence[HistoryEntry]) -> list[HistoryEntry]:
    """An import and its undoing cancel out, so that imports can be undone one after another."""
    undoings = {entry.save_id for entry in entries if entry.save_id and entry.save_id.startswith(_UNDO)}
    return [entry for entry in entries if not {entry.save_id, f"{_UNDO}{entry.save_id}"} & undoings]


def _undo_batch(
    session: Session,
    project_id: int,
    image_ids: Sequence[int],
    added: set[int],
    event: store.Event,
    moment: datetime,
    undone: Undone,
) -> None:
    mark, reverted = (event.save_id or "").removeprefix(_UNDO), []
    annotations = store.lock_annotations(session, project_id, image_ids)
    entries = _histories(session, image_ids)
    for image_id, locked in annotations.items():
        if any(entry.save_id == event.save_id for entry in entries[image_id]):
            continue
        standing = _standing(entries[image_id])
        earlier = [entry for entry in standing if entry.save_id != mark]
        if standing and standing[-1].save_id != mark:
            undone.images_kept += 1
        elif image_id in added and not earlier:
            locked.image.deleted_at = moment
            undone.images_removed += 1
        else:
            before = history.revision_of(session, image_id, earlier[-1].revision) if earlier else None
            locked.document, locked.image.complete = before or (Document.of([], None), False)
            reverted.append(locked)
    store.write(session, reverted, event)
    undone.labels_reverted += len(reverted)
