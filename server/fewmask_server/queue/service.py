"""Hands out images. A lease is taken by a conditional UPDATE, so two people never get the same one."""

from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from typing import Any

from sqlalchemy import Select, TextClause, Update, bindparam, delete, func, or_, select, text, update
from sqlalchemy.orm import Session

from fewmask_server.annotations.tables import Skip
from fewmask_server.database import now, upsert
from fewmask_server.gallery.listing import SUMMARIES, image_detail, summaries
from fewmask_server.gallery.rows import in_project
from fewmask_server.gallery.schemas import ImageSummary
from fewmask_server.images.tables import (
    DISPUTED,
    LIVE,
    SENT_BACK,
    TO_CONFIRM,
    TO_LABEL,
    TO_REVIEW,
    WEAK,
    Image,
)
from fewmask_server.queue.schemas import Mode, NextImage, NextRequest
from fewmask_server.users.tables import Membership, User

_LOOK_AHEAD = 4
_MINE = "assignee_id = :me"
_NOT_OTHERS = f"(assignee_id IS NULL OR {_MINE})"
# An image is also assigned for labelling, and that must not keep its reviewers away.
_NOT_ANOTHER_REVIEWERS = f"""({_NOT_OTHERS} OR assignee_id = labelled_by OR assignee_id NOT IN (
    SELECT user_id FROM memberships WHERE project_id = :project AND role != 'annotator'
    UNION SELECT id FROM users WHERE is_admin
))"""


@dataclass(frozen=True)
class _Source:
    """Images that one index lists in the right order."""

    where: str
    order: str


_UNFINISHED = (
    _Source(f"{SENT_BACK} AND {_NOT_OTHERS}", "project_id, id"),
    _Source(f"{TO_LABEL} AND assignee_id IS NOT NULL AND {_MINE}", "project_id, priority, id"),
    _Source(f"{TO_LABEL} AND assignee_id IS NULL", "project_id, priority, id"),
)
_UNCONFIRMED = (_Source(f"{TO_CONFIRM} AND {_NOT_OTHERS}", "project_id, priority, id"),)
_UNMASKED = (_Source(f"{WEAK} AND complete AND state != 'accepted' AND {_NOT_OTHERS}", "project_id, id"),)
_UNREVIEWED = (
    _Source(
        # Given the bare state, SQLite would walk the index of states, through everyone's finished images.
        f"{LIVE} AND assignee_id IS NOT NULL AND {_MINE} AND state || '' = 'complete' "
        "AND coalesce(labelled_by, 0) != :me",
        "project_id, id",
    ),
    _Source(f"{TO_REVIEW} AND {_NOT_ANOTHER_REVIEWERS}", "project_id, id"),
)
_SOURCES: dict[Mode, tuple[_Source, ...]] = {
    "label": _UNFINISHED + _UNCONFIRMED,
    "quick": _UNFINISHED,
    "confirm": _UNCONFIRMED,
    "masks": _UNFINISHED + _UNCONFIRMED + _UNMASKED,
    "review": _UNREVIEWED,
    "second_look": (
        _Source(f"{DISPUTED} AND {_NOT_ANOTHER_REVIEWERS}", "project_id DESC, dispute DESC, id DESC"),
    ),
}

_IN_PROJECT = in_project(Image.project_id, bindparam("project"))
_FREE = or_(
    Image.leased_by.is_(None), Image.leased_by == bindparam("me"), Image.leased_until < bindparam("now")
)
_MY_SKIP = (Skip.user_id == bindparam("me")) & (Skip.for_review == bindparam("review"))
_SKIPPED = select(Skip.image_id).where(Skip.image_id == Image.id, _MY_SKIP).exists()
_LEASE = (
    update(Image)
    .where(Image.id == bindparam("image"), _FREE)
    .values(leased_by=bindparam("me"), leased_until=bindparam("until"))
)
_HELD = select(Image.id).where(Image.leased_by == bindparam("me"), _IN_PROJECT)
_RELEASE = (
    update(Image)
    .where(Image.id == bindparam("image"), Image.leased_by == bindparam("me"))
    .values(leased_by=None, leased_until=None)
)


def is_review(mode: Mode) -> bool:
    return mode in ("review", "second_look")


def next_image(
    session: Session, project_id: int, user_id: int, request: NextRequest, lease_seconds: float
) -> NextImage:
    """Asking again gives the same image until it is finished, skipped or excluded."""
    values = _lease_values(user_id, lease_seconds) | {
        "project": project_id,
        "review": is_review(request.mode),
    }
    if request.skip:
        _skip(session, project_id, user_id, request.skip, is_review(request.mode))
    connection = session.connection()
    held = [image_id for image_id in connection.scalars(_HELD, values) if image_id not in request.exclude]
    taken, upcoming = _take(session, request, held, values)
    if taken is None and _free_abandoned(session, project_id):
        taken, upcoming = _take(session, request, held, values)
    if left := [{"image": image_id, "me": user_id} for image_id in held if image_id != taken]:
        connection.execute(_RELEASE, left)
    if taken is not None:
        return NextImage(image=image_detail(session, taken, user_id), upcoming=upcoming, skipped=0)
    still_wanted = select(Image.id).where(Image.id == Skip.image_id, _IN_PROJECT, _wanted(request.mode))
    waiting = select(func.count()).where(_MY_SKIP, still_wanted.exists())
    return NextImage(image=None, upcoming=[], skipped=connection.scalars(waiting, values).one())


def lease(session: Session, image_id: int, user_id: int, seconds: float) -> None:
    """For an image opened outside the queue. It does nothing if another person holds the image."""
    session.connection().execute(_LEASE, _lease_values(user_id, seconds) | {"image": image_id})


def release(session: Session, image_id: int, user_id: int) -> None:
    session.connection().execute(_RELEASE, {"image": image_id, "me": user_id})


def clear_skips(session: Session, project_id: int, user_id: int) -> None:
    in_project = select(Image.id).where(Image.id == Skip.image_id, Image.project_id == project_id).exists()
    session.execute(delete(Skip).where(Skip.user_id == user_id, in_project))


def _lease_values(user_id: int, seconds: float) -> dict[str, object]:
    return {"me": user_id, "now": now(), "until": now() + timedelta(seconds=seconds)}


def _take(
    session: Session, request: NextRequest, held: list[int], values: dict[str, object]
) -> tuple[int | None, list[ImageSummary]]:
    connection, claim = session.connection(), _claim(request.mode)
    passed = list(request.exclude)
    if (
        request.resume
        and connection.execute(_resume(request.mode), values | {"image": request.resume}).rowcount
    ):
        return request.resume, _candidates(
            session, request.mode, values | {"passed": [*passed, request.resume]}
        )
    while True:
        candidates = _candidates(session, request.mode, values | {"passed": passed})
        for image_id in (*held, *(candidate.id for candidate in candidates)):
            if connection.execute(claim, values | {"image": image_id}).rowcount:
                return image_id, [image for image in candidates if image.id not in (image_id, *passed)]
            passed.append(image_id)
        if not candidates:
            return None, []


def _candidates(session: Session, mode: Mode, values: dict[str, object]) -> list[ImageSummary]:
    found: dict[int, ImageSummary] = {}
    for source in _SOURCES[mode]:
        if len(found) < _LOOK_AHEAD:
            found |= {
                image.id: image
                for image in summaries(session.connection().execute(_head(source), values).all())
            }
    return list(found.values())[:_LOOK_AHEAD]


@cache
def _head(source: _Source) -> Select[*tuple[Any, ...]]:
    return (
        SUMMARIES.where(
            _IN_PROJECT, text(source.where), _FREE, ~_SKIPPED, Image.id.not_in(bindparam("passed"))
        )
        .order_by(text(source.order))
        .limit(_LOOK_AHEAD)
    )


@cache
def _claim(mode: Mode) -> Update:
    return _LEASE.where(_wanted(mode), ~_SKIPPED)


@cache
def _resume(mode: Mode) -> Update:
    """Also what the caller skipped, and what is done with, which they may only look through."""
    done = "state IN ('accepted', 'rejected')" if is_review(mode) else "complete AND labelled_by = :me"
    return _LEASE.where(_IN_PROJECT, text(LIVE), or_(_wanted(mode), text(f"({done})")))


def _wanted(mode: Mode) -> TextClause:
    return text("(" + " OR ".join(f"({source.where})" for source in _SOURCES[mode]) + ")")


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
