"""A person's save: refused if stale, harmless if repeated."""

from datetime import timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from fewmask_server.annotations import history, standing, store
from fewmask_server.annotations.document import Document
from fewmask_server.annotations.effort import record_effort
from fewmask_server.annotations.schemas import Action, Annotation, ImageState, SaveAnnotation, Saved
from fewmask_server.annotations.tables import HistoryEntry
from fewmask_server.annotations.validation import checked_document
from fewmask_server.database import now
from fewmask_server.errors import Conflict
from fewmask_server.following.placing import with_unseen
from fewmask_server.gallery.rows import image_gone, project_of_image
from fewmask_server.learning.state import note_save
from fewmask_server.projects.classes import unerase_classes
from fewmask_server.sequences import leases
from fewmask_server.users.access import Caller, Role

_LEASE_AFTER_SAVE = timedelta(minutes=5)


def lock_for(
    session: Session, user: Caller, image_id: int, needed: Role
) -> tuple[store.LockedAnnotation, Role]:
    project_id, role = project_of_image(session, user, image_id, needed)
    locked = store.lock_annotations(session, project_id, [image_id]).get(image_id)
    if locked is None:
        raise image_gone()
    return locked, role


def stale(locked: store.LockedAnnotation) -> Conflict:
    return Conflict(
        "This image was changed since you opened it: look at its current labels, then try again.",
        current=locked.annotation().model_dump(mode="json"),
    )


def save(session: Session, user: Caller, image_id: int, work: SaveAnnotation) -> Saved:
    locked, role = lock_for(session, user, image_id, Role.ANNOTATOR)
    image = locked.image
    ignore = work.ignore if "ignore" in work.model_fields_set else locked.stored.ignore
    document = checked_document(work.objects, ignore, image, locked.classes, locked.stored, work.regions)
    revision = image.revision + 1
    if work.revision != image.revision:
        revision = _revision_of_repeat(session, locked, work, document)
    else:
        finishes = work.complete and not image.complete
        if unseen := _unseen(locked.stored, work):
            document = with_unseen(document, locked, unseen)
        record_effort(session, image, user.id, work, locked.stored, document)
        prepare_revision(session, locked, user.id, role, document, work.complete)
        commit(session, locked, store.Event(Action.SAVED, user.id, save_id=work.save_id))
        leases.follow_save(session, image, user.id, now() + _LEASE_AFTER_SAVE, finishes=finishes)
    orphaned = [item.id for item in work.objects if not locked.classes[item.class_id]]
    return Saved(revision=revision, complete=work.complete, state=ImageState(image.state), orphaned=orphaned)


def restore(session: Session, user: Caller, image_id: int, revision: int, based_on: int) -> Annotation:
    """An earlier revision becomes the next one, so a restore can itself be undone."""
    locked, role = lock_for(session, user, image_id, Role.ANNOTATOR)
    earlier, complete = history.revision_of(session, image_id, revision)
    if based_on != locked.image.revision:
        raise stale(locked)
    prepare_revision(session, locked, user.id, role, earlier, complete)
    commit(session, locked, store.Event(Action.RESTORED, user.id, f"Revision {revision}"))
    return locked.annotation()


def prepare_revision(
    session: Session,
    locked: store.LockedAnnotation,
    user_id: int,
    role: Role,
    document: Document,
    complete: bool,
) -> None:
    """Sets a person's work, with what follows from it for review and the queue."""
    image = locked.image
    standing.follow_save(session, image, user_id, role, locked.stored, document, complete)
    if image.leased_by == user_id and image.leased_until is not None:
        if complete and not image.complete:
            image.leased_by = image.leased_until = None
        else:
            image.leased_until = max(image.leased_until, now() + _LEASE_AFTER_SAVE)
    image.complete, locked.document = complete, document


def commit(session: Session, locked: store.LockedAnnotation, event: store.Event) -> None:
    if trashed := {item.class_id for item in locked.document.orphans(locked.classes)}:
        unerase_classes(session, locked.image.project_id, trashed)
    store.write(session, [locked], event)
    note_save(session, locked.image)
    history.thin(session, locked.image)


def _unseen(stored: Document, work: SaveAnnotation) -> set[str]:
    """Suggestions make no revision, so one that a save lacks may have come after the sender's last look."""
    if work.seen is None or work.complete:
        return set()
    known = {*work.seen, *(item.id for item in work.objects)}
    return {item.id for item in stored.objects if item.id not in known and not item.is_persons}


def _revision_of_repeat(
    session: Session, locked: store.LockedAnnotation, work: SaveAnnotation, document: Document
) -> int:
    """The revision that this very save made before its reply was lost. Any other stale save is refused."""
    earlier = session.execute(
        select(HistoryEntry.revision, HistoryEntry.complete, HistoryEntry.document).where(
            HistoryEntry.image_id == locked.image.id,
            HistoryEntry.revision == work.revision + 1,
            HistoryEntry.save_id == work.save_id,
            HistoryEntry.save_id.is_not(None),
        )
    ).first()
    # An id reused for other content is no repeat, and acknowledging it would lose that content.
    if earlier is not None and earlier.complete == work.complete:
        first = Document.unpack(earlier.document)
        unseen = _unseen(first, work)
        sent = [item for item in first.visible(locked.classes) if item.id not in unseen]
        same = sent == document.visible(locked.classes)
        same = same and (first.ignore, first.regions) == (
            document.ignore if "ignore" in work.model_fields_set else first.ignore,
            first.regions if work.regions is None else document.regions,
        )
        if same and {item.id for item in work.objects} <= {item.id for item in first.objects}:
            return work.revision + 1
    raise stale(locked)
