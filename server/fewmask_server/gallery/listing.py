"""Pages of images. A page starts from the last key of the one before, so each costs the same."""

import base64
import math
from collections.abc import Sequence
from typing import Any

from pydantic import FiniteFloat, TypeAdapter
from sqlalchemy import (
    ColumnElement,
    Row,
    ScalarSelect,
    SQLColumnExpression,
    TextClause,
    bindparam,
    case,
    func,
    select,
    text,
    tuple_,
)
from sqlalchemy.orm import InstrumentedAttribute, Session

from fewmask_server.annotations.tables import ClassUse
from fewmask_server.database import now
from fewmask_server.errors import BadInput
from fewmask_server.fields import Id, Text
from fewmask_server.gallery.rows import image_gone, in_project
from fewmask_server.gallery.schemas import (
    Contributor,
    ImageDetail,
    ImageFilter,
    ImagePage,
    ImageQuery,
    ImageSummary,
)
from fewmask_server.images import files
from fewmask_server.images.pixel_size import known_pixel_size
from fewmask_server.images.tables import (
    DISPUTED,
    DOUBTED,
    LIVE,
    MASKED,
    SUGGESTED,
    WEAK,
    WINDOW_COLUMNS,
    Image,
    windows_of,
)
from fewmask_server.projects.classes import stored_ids
from fewmask_server.sequences.tables import Sequence as SequenceRow
from fewmask_server.users.tables import User
from fewmask_server.windows.schemas import DisplayWindow

Condition = ColumnElement[bool] | TextClause

_HAS = {"masks": MASKED, "weak": WEAK, "suggestions": SUGGESTED}
# For each order: the key, whether it descends, and which rows have that key.
ORDERS: dict[str, tuple[tuple[InstrumentedAttribute[Any], ...], bool, str]] = {
    "oldest": ((Image.id,), False, LIVE),
    "newest": ((Image.id,), True, LIVE),
    "name": ((Image.name,), False, LIVE),
    "doubt": ((Image.doubt, Image.id), True, DOUBTED),
    "dispute": ((Image.dispute, Image.id), True, DISPUTED),
}
_KEY_TYPES: dict[str, TypeAdapter[Any]] = {
    "id": TypeAdapter(tuple[Id]),
    "name": TypeAdapter(tuple[Text]),
    **dict.fromkeys(("doubt", "dispute"), TypeAdapter(tuple[FiniteFloat, Id])),
}


def _username(user_id: SQLColumnExpression[int | None]) -> ScalarSelect[str]:
    return select(User.username).where(User.id == user_id).scalar_subquery()


SUMMARIES = select(
    *(column for column in Image.__table__.c if column.name in ImageSummary.model_fields),
    Image.view_key,
    *WINDOW_COLUMNS,
    _username(Image.assignee_id).label("assignee"),
    _username(Image.labelled_by).label("labeller"),
)
_LESSEE = case((SequenceRow.id.is_(None), Image.leased_by), else_=SequenceRow.leased_by)
_DETAIL = (
    SUMMARIES.add_columns(
        _username(_LESSEE).label("lessee"),
        _LESSEE.label("leased_by"),
        case((SequenceRow.id.is_(None), Image.leased_until), else_=SequenceRow.leased_until).label(
            "leased_until"
        ),
        Image.deep,
        SequenceRow.affine,
    )
    .outerjoin_from(Image, SequenceRow)
    .where(Image.id == bindparam("id"))
)


def _with_urls(fields: dict[str, Any], window: DisplayWindow | None) -> dict[str, Any]:
    image_id, view_key = fields["id"], fields["view_key"]
    marked = fields["mask_count"] or fields["weak_count"] or fields["suggested_count"]
    version = f"{files.view_version(view_key)}-{fields['overlay_version']}"
    fields["view_url"] = files.view_url(image_id, view_key, window)
    fields["thumbnail_url"] = files.thumbnail_url(image_id, view_key, window)
    fields["overlay_url"] = f"/api/images/{image_id}/overlay?v={version}" if marked else None
    return fields


def summaries(rows: Sequence[Row[*tuple[Any, ...]]]) -> list[ImageSummary]:
    """From rows of `SUMMARIES`."""
    names = rows[0]._fields if rows else ()
    return [
        ImageSummary.model_validate(_with_urls(dict(zip(names, row, strict=True)), windows_of(row).shown))
        for row in rows
    ]


def image_detail(session: Session, image_id: int, user_id: int) -> ImageDetail:
    row = session.connection().execute(_DETAIL, {"id": image_id}).first()
    if row is None:
        raise image_gone()
    taken = row.leased_by not in (None, user_id) and row.leased_until > now()
    windows = windows_of(row)
    width, height = (
        math.hypot(*(line[axis] for line in row.affine[:3])) if row.affine else 1 for axis in (0, 1)
    )
    return ImageDetail.model_validate(
        _with_urls(row._asdict(), windows.shown)
        | {
            "open_by": row.lessee if taken else None,
            "values_url": files.values_url(image_id, row.view_key) if row.deep else None,
            "window": windows.shown,
            "window_of": "sequence" if windows.sequence else "project" if windows.chosen else None,
            "pixel_aspect": height / width if known_pixel_size(width, height, "mm") else 1,
        }
    )


def conditions(session: Session, project_id: int, wanted: ImageFilter) -> list[Condition]:
    return [in_project(Image.project_id, project_id), text(LIVE), *narrowing(session, project_id, wanted)]


def narrowing(session: Session, project_id: int, wanted: ImageFilter) -> list[Condition]:
    found: list[Condition] = []
    for name in ("state", "labelled_by", "assignee_id", "held_out"):
        if (value := getattr(wanted, name)) is not None:
            found.append(getattr(Image, name) == value)
    if wanted.has:
        found.append(text(_HAS[wanted.has]))
    if wanted.disputed:
        found.append(text(DISPUTED))
    if wanted.min_doubt is not None:
        found.append(Image.doubt >= wanted.min_doubt)
    if wanted.class_id:
        uses = ClassUse.class_id.in_(stored_ids(session, project_id, wanted.class_id))
        found.append(select(ClassUse.image_id).where(ClassUse.image_id == Image.id, uses).exists())
    if search := wanted.search.strip().lower():
        # SQLite's own lower() knows only ASCII, but is much the quicker.
        needs_help = not search.isascii() and session.get_bind().dialect.name == "sqlite"
        lowered = func.unicode_lower(Image.name) if needs_help else func.lower(Image.name)
        found.append(lowered.contains(search, autoescape=True))
    return found


def read_cursor(cursor: str | None, key_type: TypeAdapter[Any]) -> tuple[Any, ...] | None:
    try:
        return key_type.validate_json(base64.urlsafe_b64decode(cursor)) if cursor else None
    except ValueError as error:
        raise BadInput("That cursor is not from this listing: start again without one.") from error


def write_cursor(key: tuple[Any, ...], key_type: TypeAdapter[Any]) -> str:
    return base64.urlsafe_b64encode(key_type.dump_json(key)).decode()


def list_images(session: Session, project_id: int, query: ImageQuery) -> ImagePage:
    key, descends, has_key = ORDERS[query.order]
    key_type = _KEY_TYPES[key[0].key]
    statement = SUMMARIES.where(*conditions(session, project_id, query), text(has_key)).order_by(
        *(column.desc() if descends else column for column in (Image.project_id, *key))
    )
    if last := read_cursor(query.cursor, key_type):
        statement = statement.where(tuple_(*key) < last if descends else tuple_(*key) > last)
    rows = session.connection().execute(statement.limit(query.limit + 1)).all()
    items, cursor = summaries(rows[: query.limit]), None
    if len(rows) > query.limit:
        cursor = write_cursor(tuple(getattr(items[-1], column.key) for column in key), key_type)
    return ImagePage(items=items, next_cursor=cursor)


def count_matches(session: Session, project_id: int, wanted: ImageFilter) -> int:
    return session.scalars(
        select(func.count()).select_from(Image).where(*conditions(session, project_id, wanted))
    ).one()


def versions_of_matches(session: Session, project_id: int, wanted: ImageFilter) -> dict[int, int]:
    matches = select(Image.id, Image.overlay_version).where(*conditions(session, project_id, wanted))
    return dict(session.connection().execute(matches).all())


def contributors(session: Session, project_id: int) -> list[Contributor]:
    labelled, given = (
        select(Image.id).where(Image.project_id == project_id, text(LIVE), person == User.id).exists()
        for person in (Image.labelled_by, Image.assignee_id)
    )
    people = session.execute(select(User.id, User.username).where(labelled | given).order_by(User.username))
    return [Contributor(user_id=user_id, username=username) for user_id, username in people]
