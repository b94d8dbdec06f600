"""A project's classes, and what each stored class id means today."""

from collections.abc import Iterable, Sequence
from typing import TypeAlias

from sqlalchemy import bindparam, func, select, update
from sqlalchemy.orm import Session

from fewmask_server.database import lock, now
from fewmask_server.errors import BadInput, Conflict, NotFound
from fewmask_server.projects.colors import color_unlike
from fewmask_server.projects.tables import LabelClass

MAX_CLASS_ID = 65_535
"""The most that a 16-bit mask can hold."""
_COLORS_COMPARED = 1000

ClassMap: TypeAlias = dict[int, int | None]
"""Every id that the project has used: to itself, to the class it was merged into, or to None if deleted."""

_FATES = (
    select(LabelClass.id, LabelClass.merged_into, LabelClass.deleted_at.is_(None))
    .where(LabelClass.project_id == bindparam("project"))
    .order_by(LabelClass.id)
)
_FATES_HELD = _FATES.with_for_update(read=True)


def class_map(session: Session, project_id: int, *, hold: bool = False) -> ClassMap:
    """With `hold`, no class is deleted or merged until the transaction ends."""
    rows = session.connection().execute(_FATES_HELD if hold else _FATES, {"project": project_id}).all()
    merges = {class_id: target for class_id, target, _ in rows if target}
    live = {class_id for class_id, _, is_live in rows if is_live}
    resolved: ClassMap = {}
    for class_id, _, _ in rows:
        end = class_id
        while end in merges:  # Only live classes are merged, so there is no cycle.
            end = merges[end]
        resolved[class_id] = end if end in live else None
    return resolved


def stored_ids(session: Session, project_id: int, class_id: int) -> list[int]:
    """A live class's own id, and those merged into it."""
    return [stored for stored, live in class_map(session, project_id).items() if live == class_id]


def live_classes(session: Session, project_id: int) -> Sequence[LabelClass]:
    return session.scalars(
        select(LabelClass)
        .where(LabelClass.project_id == project_id, LabelClass.deleted_at.is_(None))
        .order_by(LabelClass.id)
    ).all()


def lock_classes(session: Session, project_id: int) -> dict[int, LabelClass]:
    """All rows, deleted ones too, which nobody else can add to or change until the transaction ends."""
    _lock_names_and_ids(session, project_id)
    query = select(LabelClass).where(LabelClass.project_id == project_id).order_by(LabelClass.id)
    return {row.id: row for row in session.scalars(query.with_for_update())}


def _lock_names_and_ids(session: Session, project_id: int) -> None:
    lock(session, f"classes of {project_id}")


def pick_live(rows: dict[int, LabelClass], class_id: int) -> LabelClass:
    row = rows.get(class_id)
    if row is None or row.deleted_at is not None:
        raise NotFound("This project has no such class: it may have been merged or deleted.")
    return row


def check_name_is_free(session: Session, project_id: int, name: str, own_id: int | None = None) -> None:
    holder = select(LabelClass.id).filter_by(project_id=project_id, name=name, deleted_at=None)
    if session.scalar(holder) not in (None, own_id):
        raise Conflict(f"There is already a class called {name!r}: rename one of the two.")


def create_class(
    session: Session,
    project_id: int,
    name: str,
    *,
    color: str | None = None,
    instructions: str = "",
    source_id: str | None = None,
    wanted_id: int | None = None,
) -> LabelClass:
    """It gets `wanted_id` if no class ever had that id, and otherwise the one after the highest."""
    _lock_names_and_ids(session, project_id)
    check_name_is_free(session, project_id, name)
    class_id = _free_id(session, project_id, wanted_id)
    taken = select(LabelClass.color).filter_by(project_id=project_id).distinct().limit(_COLORS_COMPARED)
    row = LabelClass(
        project_id=project_id,
        id=class_id,
        name=name,
        color=color or color_unlike(session.scalars(taken).all()),
        instructions=instructions,
        source_id=source_id,
    )
    session.add(row)
    session.flush()
    return row


def _free_id(session: Session, project_id: int, wanted: int | None) -> int:
    if wanted and 1 <= wanted <= MAX_CLASS_ID and session.get(LabelClass, (project_id, wanted)) is None:
        return wanted
    highest = session.scalar(select(func.max(LabelClass.id)).filter_by(project_id=project_id)) or 0
    if highest < MAX_CLASS_ID:
        return highest + 1
    if gaps := set(range(1, MAX_CLASS_ID)) - class_map(session, project_id).keys():
        return min(gaps)
    raise BadInput(f"A project can have at most {MAX_CLASS_ID:,} classes: start another project.")


def unerase_classes(session: Session, project_id: int, class_ids: Iterable[int]) -> None:
    """Puts erased classes back in the trash, because work that names them has only now arrived."""
    session.execute(
        update(LabelClass)
        .where(LabelClass.project_id == project_id, LabelClass.id.in_(class_ids), LabelClass.erased)
        .values(erased=False, merged_into=None, deleted_at=now())
    )
