"""A sequence is leased as one, by any of its frames. The frames' own lease columns are not used."""

from collections.abc import Iterable
from datetime import datetime

from sqlalchemy import ColumnElement, bindparam, or_, update
from sqlalchemy.orm import Session

from fewmask_server.images.tables import Image
from fewmask_server.sequences.progress import IS_FINISHED
from fewmask_server.sequences.tables import Sequence

TAKE = (
    update(Sequence)
    .where(
        Sequence.id == bindparam("sequence"),
        or_(
            Sequence.leased_by.is_(None),
            Sequence.leased_by == bindparam("me"),
            Sequence.leased_until < bindparam("now"),
        ),
    )
    .values(leased_by=bindparam("me"), leased_until=bindparam("until"), leased_image_id=bindparam("image"))
)


def end(session: Session, sequence_ids: Iterable[int], *only_if: ColumnElement[bool]) -> None:
    leased = update(Sequence).where(Sequence.id.in_(sequence_ids), Sequence.leased_by.is_not(None), *only_if)
    session.connection().execute(leased.values(leased_by=None, leased_until=None, leased_image_id=None))


def follow_save(
    session: Session, frame: Image, user_id: int, at_least_until: datetime, *, finishes: bool
) -> None:
    """Work on a frame keeps its sequence's lease, and finishing the last frame ends it."""
    if frame.sequence_id is None:
        return
    is_own = Sequence.leased_by == user_id
    shorter = update(Sequence).where(
        Sequence.id == frame.sequence_id, is_own, Sequence.leased_until < at_least_until
    )
    session.connection().execute(shorter.values(leased_until=at_least_until))
    if finishes:
        session.flush()
        end(session, [frame.sequence_id], is_own, IS_FINISHED)
