"""Confirms the suggestions on a range of frames, each as a person's save would, or removes them."""

from collections.abc import Callable, Container

from sqlalchemy import select
from sqlalchemy.orm import Session

from fewmask_server.annotations import saving, store
from fewmask_server.annotations.schemas import Action, AnnotatedObject
from fewmask_server.database import Database
from fewmask_server.following.schemas import AcceptedFrames, AcceptFrames, DismissedFrames, FrameRange
from fewmask_server.images.tables import Image
from fewmask_server.sequences.service import find_sequence, frames_of
from fewmask_server.users.access import Caller, Role

# Other people's saves get their turn between batches.
_BATCH = 50


def accept(database: Database, user: Caller, sequence_id: int, request: AcceptFrames) -> AcceptedFrames:
    """Each frame is read under its lock, so a save that came first is kept, and a later one is told."""
    accepted = AcceptedFrames(masks=0, revisions={})
    event = store.Event(Action.SAVED, user.id, "Accepted with a range of frames")

    def confirm(session: Session, role: Role, locked: store.LockedAnnotation, chosen: set[str]) -> None:
        image = locked.image
        if image.complete and not request.on_finished:
            return
        objects = [item.accepted() if item.id in chosen else item for item in locked.stored.objects]
        document = locked.stored.model_copy(update={"objects": objects})
        saving.prepare_revision(session, locked, user.id, role, document, image.complete)
        saving.commit(session, locked, event)
        accepted.masks += len(chosen)
        accepted.revisions[image.id] = image.revision

    _for_each_frame(database, user, sequence_id, request, confirm)
    return accepted


def dismiss(database: Database, user: Caller, sequence_id: int, request: FrameRange) -> DismissedFrames:
    """A model's own guesses go as they came, with no revision."""
    dismissed = DismissedFrames(masks=0)

    def remove(session: Session, _: Role, locked: store.LockedAnnotation, chosen: set[str]) -> None:
        kept = [item for item in locked.stored.objects if item.id not in chosen or item.is_persons]
        if removed := len(locked.stored.objects) - len(kept):
            locked.document = locked.stored.model_copy(update={"objects": kept})
            store.write(session, [locked], None)
            dismissed.masks += removed

    _for_each_frame(database, user, sequence_id, request, remove)
    return dismissed


def _for_each_frame(
    database: Database,
    user: Caller,
    sequence_id: int,
    request: FrameRange,
    change: Callable[[Session, Role, store.LockedAnnotation, set[str]], None],
) -> None:
    """`change` gets each frame that has any of the suggestions asked for, and their ids."""
    with database.read() as session:
        sequence, role = find_sequence(session, user, sequence_id, Role.ANNOTATOR)
        in_range = Image.position.between(request.first, request.last)
        query = select(Image.id).where(frames_of(sequence_id), in_range, Image.suggested_count > 0)
        image_ids = session.scalars(query.order_by(Image.id)).all()
    tracks = None if request.tracks is None else set(request.tracks)
    for start in range(0, len(image_ids), _BATCH):
        with database.write() as session:
            batch = store.lock_annotations(session, sequence.project_id, image_ids[start : start + _BATCH])
            for locked in batch.values():
                visible = locked.stored.visible(locked.classes)
                if chosen := {item.id for item in visible if _waits(item, tracks)}:
                    change(session, role, locked, chosen)


def _waits(item: AnnotatedObject, tracks: Container[str] | None) -> bool:
    return item.state == "suggested" and not item.locked and (tracks is None or item.track in tracks)
