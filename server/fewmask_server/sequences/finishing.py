"""Finishes or reopens a sequence, in short transactions between which other people's saves go through."""

from collections.abc import Container

from sqlalchemy import select

from fewmask_server.annotations import store
from fewmask_server.annotations.batches import in_batches
from fewmask_server.annotations.saving import prepare_revision
from fewmask_server.annotations.schemas import Action
from fewmask_server.database import Database
from fewmask_server.images.tables import Image
from fewmask_server.learning.state import note_save
from fewmask_server.sequences import leases
from fewmask_server.sequences.service import find_sequence, frames_of
from fewmask_server.sequences.tables import Sequence
from fewmask_server.users.access import Caller, Role

_BATCH = 200


def finish(database: Database, user: Caller, sequence_id: int) -> None:
    """Doing it again finishes what an outage cut short."""
    _mark(database, user, sequence_id, None, complete=True)
    with database.write() as session:
        leases.end(session, [sequence_id], Sequence.leased_by == user.id)


def reopen(database: Database, user: Caller, sequence_id: int, image_ids: list[int] | None) -> None:
    _mark(database, user, sequence_id, None if image_ids is None else set(image_ids), complete=False)


def _mark(
    database: Database, user: Caller, sequence_id: int, only: Container[int] | None, *, complete: bool
) -> None:
    objects = Image.mask_count + Image.weak_count + Image.suggested_count
    with database.read() as session:
        sequence, role = find_sequence(session, user, sequence_id, Role.ANNOTATOR)
        query = select(Image.id, objects.label("objects")).where(frames_of(sequence_id))
        rows = session.execute(query.where(Image.complete != complete))
        frames = [row for row in rows if only is None or row.id in only]
    for batch in in_batches(frames, lambda row: row.objects, _BATCH):
        with database.write() as session:
            found = store.lock_annotations(session, sequence.project_id, [row.id for row in batch])
            annotations = [locked for locked in found.values() if locked.image.complete != complete]
            # Flushing for each frame's query would write the rows one at a time.
            with session.no_autoflush:
                for locked in annotations:
                    prepare_revision(session, locked, user.id, role, locked.stored, complete)
            store.write(session, annotations, store.Event(Action.SAVED, user.id))
            for locked in annotations:
                note_save(session, locked.image)
