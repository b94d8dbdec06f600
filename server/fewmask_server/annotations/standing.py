"""An image's standing: who is credited with its labels, and what review made of them.

Standing belongs to the labels. A change that takes it away sets it aside, and undoing the change brings it
back, however many saves lie between.
"""

import hashlib
from collections.abc import Iterable

from pydantic_core import to_json
from sqlalchemy import bindparam, delete, select
from sqlalchemy.orm import Session

from fewmask_server.annotations.document import Document
from fewmask_server.annotations.schemas import ImageState
from fewmask_server.annotations.tables import HistoryEntry, Standing
from fewmask_server.database import now
from fewmask_server.images.tables import Image
from fewmask_server.users.access import Role

_WITHDRAWAL = "withdrawal"
_CHANGED_BY_A_SAVE = ("state", "labelled_by", "labelled_at", "dispute")
_CHANGED_BY_A_REVIEW = ("state", "complete", "assignee_id", "dispute", "review_comment")
_SET_ASIDE = select(Standing).where(Standing.image_id == bindparam("image"))


def follow_save(
    session: Session,
    image: Image,
    user_id: int,
    role: Role,
    stored: Document,
    saved: Document,
    complete: bool,
) -> None:
    """Call it while `image` still describes `stored`."""
    before, after = (_labels(stored), image.complete), (_labels(saved), complete)
    if before == after:
        return
    set_aside = {row.regained_by: row for row in session.scalars(_SET_ASIDE, {"image": image.id})}
    if earlier := set_aside and set_aside.get(_digest(after)):
        _regain(session, image, earlier, _CHANGED_BY_A_SAVE)
        return
    author = image.labelled_by if _is_touching_up(session, image, user_id, role) else user_id
    had_work = image.complete or image.mask_count or image.weak_count or stored.regions
    loses_verdict = image.state == ImageState.ACCEPTED or (image.state == ImageState.REJECTED and complete)
    if loses_verdict or (had_work and author != image.labelled_by):
        session.merge(_standing_of(image, _digest(before)))
    if image.state == ImageState.ACCEPTED:
        image.state = ImageState.COMPLETE.value
    has_work = complete or saved.regions or any(item.is_label for item in saved.objects)
    image.labelled_by = author if has_work or author != user_id else None
    image.labelled_at, image.dispute = now(), None


def before_review(image: Image) -> Standing:
    """What `undo_review` needs. Add it to the session once the verdict is stored."""
    return _standing_of(image, _WITHDRAWAL)


def undo_review(session: Session, image: Image) -> bool:
    """Says whether the standing from before the last verdict was still known."""
    earlier = session.get(Standing, (image.id, _WITHDRAWAL))
    if earlier:
        _regain(session, image, earlier, _CHANGED_BY_A_REVIEW)
    return earlier is not None


def forget(session: Session, image_ids: Iterable[int]) -> None:
    """A verdict overrules all earlier ones, so no save may bring those back."""
    session.execute(delete(Standing).where(Standing.image_id.in_(image_ids)))


def _is_touching_up(session: Session, image: Image, user_id: int, role: Role) -> bool:
    """A reviewer does not become the author of work that another has finished, even by reopening it."""
    if image.labelled_by in (None, user_id) or not role.covers(Role.REVIEWER):
        return False
    finished = select(HistoryEntry.id).where(HistoryEntry.image_id == image.id, HistoryEntry.complete)
    return image.complete or session.scalar(finished.limit(1)) is not None


def _standing_of(image: Image, regained_by: str) -> Standing:
    fields = {name: getattr(image, name) for name in (*_CHANGED_BY_A_SAVE, *_CHANGED_BY_A_REVIEW)}
    return Standing(image_id=image.id, regained_by=regained_by, **fields)


def _regain(session: Session, image: Image, earlier: Standing, fields: Iterable[str]) -> None:
    for name in fields:
        setattr(image, name, getattr(earlier, name))
    session.delete(earlier)


def _labels(document: Document) -> object:
    """What a person stands behind: suggestions come and go without changing it."""
    marks = [
        (item.class_id, item.box, item.points, item.mask if item.is_confirmed else None)
        for item in document.objects
        if item.is_label
    ]
    # Stored digests are of pairs, so regions join only where there are some.
    return (document.ignore, marks, document.regions) if document.regions else (document.ignore, marks)


def _digest(labels: object) -> str:
    return hashlib.sha256(to_json(labels)).hexdigest()
