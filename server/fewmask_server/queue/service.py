"""Hands out items: loose images, and sequences by one of their frames.

A lease is taken by a conditional UPDATE, so two people never get the same item.
"""

from collections.abc import Iterator
from datetime import timedelta
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import (
    ColumnElement,
    CompoundSelect,
    Integer,
    Select,
    Update,
    bindparam,
    delete,
    func,
    or_,
    select,
    text,
    union,
    update,
)
from sqlalchemy.orm import Session, aliased

from fewmask_server.annotations.tables import Skip
from fewmask_server.database import now, upsert
from fewmask_server.gallery.listing import SUMMARIES, image_detail, summaries
from fewmask_server.gallery.rows import in_project
from fewmask_server.gallery.schemas import ImageSummary
from fewmask_server.images.tables import LIVE, Image
from fewmask_server.queue.schemas import Mode, NextImage, NextRequest
from fewmask_server.queue.sources import SOURCES, Source, is_review, wanted
from fewmask_server.sequences import leases
from fewmask_server.sequences.progress import OPENS_AT
from fewmask_server.sequences.tables import Sequence
from fewmask_server.users.tables import Membership, User

_LOOK_AHEAD = 4

_Frame = aliased(Image, name="skipped_frames")
_ME = bindparam("me", type_=Integer)
_IN_PROJECT = in_project(Image.project_id, bindparam("project"))
_IS_LOOSE = Image.sequence_id.is_(None)
_FREE = or_(Image.leased_by.is_(None), Image.leased_by == _ME, Image.leased_until < bindparam("now"))
_MY_SKIP = (Skip.user_id == _ME) & (Skip.for_review == bindparam("review"))
_SKIPPED = select(Skip.image_id).where(Skip.image_id == Image.id, _MY_SKIP).exists()
_SKIPPED_SEQUENCES = (
    select(_Frame.sequence_id)
    .join(Skip, Skip.image_id == _Frame.id)
    # Given the bare column, SQLite would walk every frame, and not the caller's skips.
    .where(_MY_SKIP, (_Frame.sequence_id + 0).is_not(None))
)
_LEASED_SEQUENCES = select(Sequence.id).where(
    Sequence.project_id == bindparam("project"), Sequence.leased_by.is_not(None)
)
_BARRED_SEQUENCES: CompoundSelect[*tuple[Any, ...]] = union(
    _SKIPPED_SEQUENCES,
    _LEASED_SEQUENCES.where(Sequence.leased_by != _ME, Sequence.leased_until >= bindparam("now")),
)
_NOT_PASSED = Image.id.not_in(bindparam("passed"))
_LEASE = (
    update(Image)
    .where(Image.id == bindparam("image"), _FREE)
    .values(leased_by=_ME, leased_until=bindparam("until"))
)
_HELD = select(Image.id).where(Image.leased_by == _ME, _IN_PROJECT, (Image.sequence_id + 0).is_(None))
_HELD_SEQUENCES = _LEASED_SEQUENCES.add_columns(Sequence.leased_image_id).where(Sequence.leased_by == _ME)
_RELEASE = (
    update(Image)
    .where(Image.id == bindparam("image"), Image.leased_by == _ME)
    .values(leased_by=None, leased_until=None)
)
_SEQUENCE_OF = select(Image.sequence_id).where(Image.id == bindparam("image"))

_Values = dict[str, object]


class _Item(NamedTuple):
    image_id: int
    sequence_id: int | None = None


def next_image(
    session: Session, project_id: int, user_id: int, request: NextRequest, lease_seconds: float
) -> NextImage:
    """Asking again gives the same item until it is finished, skipped or excluded."""
    values = _lease_values(user_id, lease_seconds) | {
        "project": project_id,
        "review": is_review(request.mode),
    }
    if request.skip:
        _skip(session, project_id, user_id, request.skip, is_review(request.mode))
    connection = session.connection()
    held = [
        *(
            _Item(image_id)
            for image_id in connection.scalars(_HELD, values)
            if image_id not in request.exclude
        ),
        *(_Item(row.leased_image_id, row.id) for row in connection.execute(_HELD_SEQUENCES, values)),
    ]
    taken, upcoming = _take(session, request, held, values)
    if taken is None and _free_abandoned(session, project_id):
        taken, upcoming = _take(session, request, held, values)
    for item in held:
        if item.image_id not in (taken, *request.exclude):
            release(session, item.image_id, user_id)
    if taken is not None:
        return NextImage(image=image_detail(session, taken, user_id), upcoming=upcoming, skipped=0)
    return NextImage(
        image=None, upcoming=[], skipped=connection.scalars(_waiting(request.mode), values).one()
    )


def lease(session: Session, image_id: int, user_id: int, seconds: float) -> None:
    """For an image opened outside the queue. It does nothing if another person holds the item."""
    values = _lease_values(user_id, seconds) | {"image": image_id}
    sequence_id = session.connection().scalar(_SEQUENCE_OF, values)
    session.connection().execute(leases.TAKE if sequence_id else _LEASE, values | {"sequence": sequence_id})


def release(session: Session, image_id: int, user_id: int) -> None:
    values = {"image": image_id, "me": user_id}
    if sequence_id := session.connection().scalar(_SEQUENCE_OF, values):
        leases.end(
            session, [sequence_id], Sequence.leased_by == user_id, Sequence.leased_image_id == image_id
        )
    else:
        session.connection().execute(_RELEASE, values)


def clear_skips(session: Session, project_id: int, user_id: int) -> None:
    in_project = select(Image.id).where(Image.id == Skip.image_id, Image.project_id == project_id).exists()
    session.execute(delete(Skip).where(Skip.user_id == user_id, in_project))


def _lease_values(user_id: int, seconds: float) -> _Values:
    return {"me": user_id, "now": now(), "until": now() + timedelta(seconds=seconds)}


def _take(
    session: Session, request: NextRequest, held: list[_Item], values: _Values
) -> tuple[int | None, list[ImageSummary]]:
    mode, passed, passed_sequences = request.mode, list(request.exclude), list[int]()
    values = values | {"passed": passed, "passed_sequences": passed_sequences}
    resumed = _resumed(session, mode, request.resume, values) if request.resume else None
    while True:
        candidates = list(_candidates(session, mode, values))
        for item in [resumed] if resumed else (*held, *(_Item(it.id, it.sequence_id) for it in candidates)):
            if item.sequence_id:
                passed_sequences.append(item.sequence_id)
            if taken := (item.image_id if resumed else _claimed(session, mode, item, values)):
                return taken, [
                    image
                    for image in candidates
                    if image.id not in (taken, *passed) and image.sequence_id not in passed_sequences
                ]
            passed.append(item.image_id)
        if not candidates:
            return None, []


def _candidates(session: Session, mode: Mode, values: _Values) -> Iterator[ImageSummary]:
    """The next few items. It looks no further than into a sequence, whose frames may be thousands."""
    found: dict[int, ImageSummary] = {}
    for source in SOURCES[mode]:
        if len(found) < _LOOK_AHEAD:
            rows = session.connection().execute(_head(source), values).all()
            found |= {image.id: image for image in summaries(rows)}
    sequence_ids = set()
    for image in list(found.values())[:_LOOK_AHEAD]:
        if image.sequence_id is None:
            yield image
        elif image.sequence_id not in sequence_ids:
            sequence_ids.add(image.sequence_id)
            yield _opening(session, mode, image.sequence_id, values) or image


def _claimed(session: Session, mode: Mode, item: _Item, values: _Values) -> int | None:
    """Leases the item, if it is still wanted and free, and says which image to open."""
    connection = session.connection()
    if item.sequence_id is None:
        is_taken = connection.execute(_claim(mode), values | {"image": item.image_id}).rowcount
        return item.image_id if is_taken else None
    frame = _opening(session, mode, item.sequence_id, values)
    if frame is None or item.sequence_id in connection.scalars(_SKIPPED_SEQUENCES, values).all():
        return None
    is_taken = connection.execute(
        leases.TAKE, values | {"sequence": item.sequence_id, "image": frame.id}
    ).rowcount
    return frame.id if is_taken else None


def _resumed(session: Session, mode: Mode, image_id: int, values: _Values) -> _Item | None:
    connection, values = session.connection(), values | {"image": image_id}
    if (row := connection.execute(_resumable(mode), values).first()) is None:
        return None
    statement = leases.TAKE if row.sequence_id else _LEASE
    is_taken = connection.execute(statement, values | {"sequence": row.sequence_id}).rowcount
    return _Item(image_id, row.sequence_id) if is_taken else None


def _opening(session: Session, mode: Mode, sequence_id: int, values: _Values) -> ImageSummary | None:
    for statement in _openings(mode):
        if rows := session.connection().execute(statement, values | {"sequence": sequence_id}).all():
            return summaries(rows)[0]
    return None


@cache
def _openings(mode: Mode) -> list[Select[*tuple[Any, ...]]]:
    """Where the gallery would open a sequence, if that is work for this mode; else the first that is."""
    frames = SUMMARIES.where(Image.sequence_id == bindparam("sequence"), wanted(mode), _NOT_PASSED)
    usual = select(OPENS_AT).where(Sequence.id == bindparam("sequence")).scalar_subquery()
    in_order = frames.order_by(Image.position).limit(1)
    return [frames.where(Image.id == usual, ~Image.complete), in_order.where(~Image.complete), in_order]


@cache
def _head(source: Source) -> Select[*tuple[Any, ...]]:
    # Given the bare column, SQLite would walk the index of loose images.
    sequence_id = Image.sequence_id + 0
    is_open = or_(
        sequence_id.is_(None) & _FREE & ~_SKIPPED,
        sequence_id.is_not(None)
        & sequence_id.not_in(bindparam("passed_sequences"))
        & sequence_id.not_in(_BARRED_SEQUENCES),
    )
    return (
        SUMMARIES.where(_IN_PROJECT, is_open, text(source.where), _NOT_PASSED)
        .order_by(text(source.order))
        .limit(_LOOK_AHEAD)
    )


@cache
def _claim(mode: Mode) -> Update:
    return _LEASE.where(wanted(mode), ~_SKIPPED)


@cache
def _resumable(mode: Mode) -> Select[*tuple[Any, ...]]:
    """Also what the caller skipped, and what is done with, which they may only look through."""
    done = "state IN ('accepted', 'rejected')" if is_review(mode) else "complete AND labelled_by = :me"
    return _SEQUENCE_OF.where(_IN_PROJECT, text(LIVE), or_(wanted(mode), text(f"({done})")))


@cache
def _waiting(mode: Mode) -> Select[*tuple[Any, ...]]:
    """Counts the items that only the caller's skips hold back."""

    def any_wanted(*which: ColumnElement[bool]) -> ColumnElement[bool]:
        return select(Image.id).where(*which, wanted(mode)).exists()

    images = select(func.count()).where(
        _MY_SKIP, any_wanted(Image.id == Skip.image_id, _IN_PROJECT, _IS_LOOSE)
    )
    sequences = select(func.count(Sequence.id)).where(
        Sequence.id.in_(_SKIPPED_SEQUENCES),
        Sequence.project_id == bindparam("project"),
        any_wanted(Image.sequence_id == Sequence.id),
    )
    return select(images.scalar_subquery() + sequences.scalar_subquery())


def _skip(session: Session, project_id: int, user_id: int, image_id: int, for_review: bool) -> None:
    if session.scalar(select(Image.id).where(Image.id == image_id, Image.project_id == project_id)):
        row = {"image_id": image_id, "user_id": user_id, "for_review": for_review}
        session.connection().execute(upsert(session, Skip).on_conflict_do_nothing(), row)


def _free_abandoned(session: Session, project_id: int) -> bool:
    """Gives back to everyone the images of people who have left the project."""
    members = select(Membership.user_id).where(Membership.project_id == project_id)
    gone = select(User.id).where(User.disabled | ~(User.is_admin | User.id.in_(members)))
    abandoned = update(Image).where(Image.project_id == project_id, text(LIVE), Image.assignee_id.in_(gone))
    return session.connection().execute(abandoned.values(assignee_id=None)).rowcount > 0
