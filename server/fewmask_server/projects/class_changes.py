"""Renaming, merging, deleting and restoring classes. None of these rewrites a stored object.

After deleting or restoring, commit and call `recounts.finish_recounts`.
"""

from sqlalchemy import case, func, select
from sqlalchemy.orm import Session

from fewmask_server.annotations.store import make_stale, redraw
from fewmask_server.annotations.tables import ClassUse
from fewmask_server.database import now
from fewmask_server.errors import BadInput, NotFound
from fewmask_server.images.tables import Image
from fewmask_server.projects.classes import check_name_is_free, class_map, lock_classes, pick_live, stored_ids
from fewmask_server.projects.recounts import note_recounts
from fewmask_server.projects.schemas import ClassChange, ClassUsage
from fewmask_server.projects.tables import LabelClass


def change_class(session: Session, project_id: int, class_id: int, change: ClassChange) -> LabelClass:
    row = pick_live(lock_classes(session, project_id), class_id)
    if change.name is not None:
        check_name_is_free(session, project_id, change.name, class_id)
    if change.color not in (None, row.color):
        redraw(session, project_id, stored_ids(session, project_id, class_id))
    for field, value in change.model_dump(exclude_none=True).items():
        setattr(row, field, value)
    return row


def trash_class(session: Session, project_id: int, class_id: int, *, merge_into: int | None = None) -> None:
    rows = lock_classes(session, project_id)
    row = pick_live(rows, class_id)
    if merge_into is not None and pick_live(rows, merge_into) is row:
        raise BadInput("A class cannot be merged into itself: pick another.")
    affected = stored_ids(session, project_id, class_id)
    row.deleted_at, row.merged_into = now(), merge_into
    session.flush()
    (redraw if merge_into else note_recounts)(session, project_id, affected)


def _pick_trashed(rows: dict[int, LabelClass], class_id: int) -> LabelClass:
    row = rows.get(class_id)
    if row is None or row.deleted_at is None or row.erased:
        raise NotFound("That class is not in the trash.")
    return row


def restore_class(session: Session, project_id: int, class_id: int) -> LabelClass:
    """Undoes a deletion or a merge."""
    row = _pick_trashed(lock_classes(session, project_id), class_id)
    check_name_is_free(session, project_id, row.name)
    row.deleted_at = row.merged_into = None
    session.flush()
    affected = stored_ids(session, project_id, class_id)
    # An editor that opened meanwhile was not shown these objects as they now are, and would save over them.
    make_stale(session, project_id, affected)
    note_recounts(session, project_id, affected)
    return row


def class_usage(session: Session, project_id: int) -> list[ClassUsage]:
    classes = class_map(session, project_id)
    merged = {stored: live for stored, live in classes.items() if live and live != stored}
    live_id = (
        case(merged, value=ClassUse.class_id, else_=ClassUse.class_id) if merged else ClassUse.class_id
    ).label("live_id")
    rows = session.execute(
        select(
            live_id,
            func.count(ClassUse.image_id.distinct()),
            func.sum(ClassUse.mask_count),
            func.sum(ClassUse.weak_count),
        )
        .join(Image, Image.id == ClassUse.image_id)
        .where(ClassUse.project_id == project_id, Image.deleted_at.is_(None))
        .group_by("live_id")
    )
    used = {row[0]: ClassUsage(class_id=row[0], images=row[1], masks=row[2], weak=row[3]) for row in rows}
    return [
        used.get(class_id) or ClassUsage(class_id=class_id, images=0, masks=0, weak=0)
        for class_id, live in classes.items()
        if live == class_id
    ]
