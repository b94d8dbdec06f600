"""Confirms the suggestions on a range of frames, each as a person's save would."""

from collections.abc import Container

from sqlalchemy import select

from fewmask_server.annotations import saving, store
from fewmask_server.annotations.schemas import Action, AnnotatedObject
from fewmask_server.database import Database
from fewmask_server.following.schemas import AcceptedFrames, AcceptFrames
from fewmask_server.images.tables import Image
from fewmask_server.sequences.service import find_sequence, frames_of
from fewmask_server.users.access import Caller, Role

# Other people's saves get their turn between batches.
_BATCH = 50


def accept(database: Database, user: Caller, sequence_id: int, request: AcceptFrames) -> AcceptedFrames:
    """Each frame is read under its lock, so a save that came first is kept, and a later one is told."""
    with database.read() as session:
        sequence, role = find_sequence(session, user, sequence_id, Role.ANNOTATOR)
        in_range = Image.position.between(request.first, request.last)
        query = select(Image.id).where(frames_of(sequence_id), in_range, Image.suggested_count > 0)
        image_ids = session.scalars(query.order_by(Image.id)).all()
    tracks = None if request.tracks is None else set(request.tracks)
    accepted = AcceptedFrames(masks=0, revisions={})
    event = store.Event(Action.SAVED, user.id, "Accepted with a range of frames")
    for start in range(0, len(image_ids), _BATCH):
        with database.write() as session:
            batch = store.lock_annotations(session, sequence.project_id, image_ids[start : start + _BATCH])
            for image_id, locked in batch.items():
                chosen = {item.id for item in locked.stored.visible(locked.classes) if _waits(item, tracks)}
                if locked.image.complete or not chosen:
                    continue
                objects = [_confirmed(item) if item.id in chosen else item for item in locked.stored.objects]
                document = locked.stored.model_copy(update={"objects": objects})
                saving.prepare_revision(session, locked, user.id, role, document, complete=False)
                saving.commit(session, locked, event)
                accepted.masks += len(chosen)
                accepted.revisions[image_id] = locked.image.revision
    return accepted


def _waits(item: AnnotatedObject, tracks: Container[str] | None) -> bool:
    return item.state == "suggested" and not item.locked and (tracks is None or item.track in tracks)


def _confirmed(item: AnnotatedObject) -> AnnotatedObject:
    return item.model_copy(update={"state": "confirmed", "origin": item.origin or "accepted"})
