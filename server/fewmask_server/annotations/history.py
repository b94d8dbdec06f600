"""Who changed an image, when, and what it held then."""

from datetime import timedelta

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from fewmask_server.annotations.document import Document
from fewmask_server.annotations.schemas import Action, HistoryItem
from fewmask_server.annotations.tables import HistoryEntry
from fewmask_server.errors import NotFound
from fewmask_server.images.tables import Image
from fewmask_server.users.tables import User

KEPT_IN_FULL = 100
_SAME_SITTING = timedelta(minutes=10)


def entries(session: Session, image_id: int) -> list[HistoryItem]:
    """Newest first."""
    rows = session.execute(
        select(HistoryEntry, User.username, HistoryEntry.document.is_not(None))
        .outerjoin(User, User.id == HistoryEntry.user_id)
        .where(HistoryEntry.image_id == image_id)
        .order_by(HistoryEntry.revision.desc(), HistoryEntry.id.desc())
    )
    return [
        HistoryItem.model_validate(vars(entry) | {"user": user, "restorable": restorable})
        for entry, user, restorable in rows
    ]


def revision_of(session: Session, image_id: int, revision: int) -> tuple[Document, bool]:
    """Its labels, and whether the image was complete."""
    row = session.execute(
        select(HistoryEntry.document, HistoryEntry.complete).where(
            HistoryEntry.image_id == image_id,
            HistoryEntry.revision == revision,
            HistoryEntry.document.is_not(None),
        )
    ).first()
    if row is None:
        raise NotFound(f"This image has no revision {revision}: pick one from its history.")
    return Document.unpack(row.document), row.complete


def thin(session: Session, image: Image) -> None:
    """Drops an old autosave that the same person's next one only added to.

    Autosave stores the whole image each time, so without this 1,000 objects would cost 1,000 copies.
    """
    oldest = image.revision - KEPT_IN_FULL
    if oldest < 1:
        return
    pair = session.scalars(
        select(HistoryEntry)
        .where(HistoryEntry.image_id == image.id, HistoryEntry.revision.between(oldest, oldest + 1))
        .order_by(HistoryEntry.revision, HistoryEntry.id)
        .limit(2)
    ).all()
    if len(pair) < 2:
        return
    old, following = pair
    if (
        old.revision == oldest
        and old.action == following.action == Action.SAVED
        and (old.user_id, old.complete) == (following.user_id, following.complete)
        and old.object_count <= following.object_count
        and following.created_at - old.created_at < _SAME_SITTING
    ):
        session.execute(delete(HistoryEntry).where(HistoryEntry.id == old.id))
