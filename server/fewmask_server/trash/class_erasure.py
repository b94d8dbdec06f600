"""Takes an erased class's objects out of a project's labels, and then out of every old revision.

Documents are rewritten between transactions, and stored only if they have not changed meanwhile. So the write
lock is held for the storing alone, however crowded an image is.
"""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, delete, func, select, update
from sqlalchemy.orm import Session

from fewmask_server.annotations.batches import in_batches
from fewmask_server.annotations.document import without_classes
from fewmask_server.annotations.tables import ClassUse, HistoryEntry, Labels
from fewmask_server.database import Database
from fewmask_server.images.tables import Image
from fewmask_server.learning.tables import OfferRecord
from fewmask_server.models.tables import ImageScoreRow
from fewmask_server.projects.classes import lock_classes
from fewmask_server.projects.tables import LabelClass, Recount
from fewmask_server.trash.reports import doom_reports
from fewmask_server.trash.service import CONDEMNED

_BATCH = 500
# Few enough to stand for an object whose mask compresses well.
_BYTES_AN_OBJECT = 20

_Table = type[Labels] | type[HistoryEntry]


class _Rewrite(NamedTuple):
    key: int
    image_id: int
    before: bytes
    after: bytes


def erase_some(database: Database, cutoff: datetime) -> bool:
    """One short step for a class that was deleted before `cutoff`. False if there is none."""
    # A recount finds its images by the very rows that erasing deletes.
    recounting = select(Recount).where(Recount.project_id == LabelClass.project_id).exists()
    with database.read() as session:
        due = session.scalar(
            select(LabelClass)
            .where(LabelClass.deleted_at <= cutoff, ~LabelClass.erased, ~recounting)
            .limit(1)
        )
    if due is None:
        return False
    with database.write() as session:
        class_ids = _condemn(session, due.project_id, due.id, cutoff)
    if class_ids and not _clear_labels(database, due, class_ids):
        _clear_history(database, due, class_ids)
    return True


def _condemn(session: Session, project_id: int, class_id: int, cutoff: datetime) -> set[int]:
    """Puts the class beyond restoring, and returns the stored ids whose objects go with it."""
    rows = lock_classes(session, project_id)
    row = rows.get(class_id)
    if row is None or row.erased or not _is_due(row, cutoff):
        return set()
    if row.merged_into is not None:
        _mark_erased(row)  # Its objects live on in the other class.
        return set()
    doom_reports(session, project_id, row.deleted_at or CONDEMNED)
    family = [row]
    for member in family:
        member.deleted_at = CONDEMNED
        for merged in (other for other in rows.values() if other.merged_into == member.id):
            if _is_due(merged, cutoff):
                family.append(merged)
            else:
                # The trash still offers it, so it keeps its objects, as a class that was deleted by itself.
                merged.merged_into = None
    return {member.id for member in family}


def _is_due(row: LabelClass, cutoff: datetime) -> bool:
    return row.deleted_at is not None and row.deleted_at <= cutoff


def _mark_erased(row: LabelClass) -> None:
    row.deleted_at, row.erased, row.erased_through, row.instructions = CONDEMNED, True, None, ""


def _uses(project_id: int, class_ids: set[int]) -> ColumnElement[bool]:
    return (ClassUse.project_id == project_id) & ClassUse.class_id.in_(class_ids)


def _clear_labels(database: Database, due: LabelClass, class_ids: set[int]) -> bool:
    """False if no image has such objects now."""
    uses = _uses(due.project_id, class_ids)
    some = Labels.image_id.in_(select(ClassUse.image_id).where(uses).limit(_BATCH))
    looked_at, rewrites = _prepare(database, Labels, some, class_ids)
    if not looked_at:
        return False
    with database.write() as session:
        rows = lock_classes(session, due.project_id)
        if due.id in rows and not rows[due.id].erased:
            cleared = set(looked_at) - _store(session, Labels, rewrites)
            session.execute(delete(ClassUse).where(uses, ClassUse.image_id.in_(cleared)))
            # Every save until now has copied the objects into a new revision.
            rows[due.id].erased_through = None
    return True


def _clear_history(database: Database, due: LabelClass, class_ids: set[int]) -> None:
    """Nothing records which revisions hold a class, so all the project's are read, oldest first."""
    project_of_entry = select(Image.project_id).where(Image.id == HistoryEntry.image_id).scalar_subquery()
    further = (HistoryEntry.id > (due.erased_through or 0)) & (project_of_entry == due.project_id)
    looked_at, rewrites = _prepare(database, HistoryEntry, further, class_ids)
    with database.write() as session:
        rows = lock_classes(session, due.project_id)
        row = rows.get(due.id)
        came_back = session.scalar(select(ClassUse.image_id).where(_uses(due.project_id, class_ids)).limit(1))
        if row is None or row.erased or row.erased_through != due.erased_through or came_back:
            return
        if not looked_at:
            for class_id in class_ids:
                _mark_erased(rows[class_id])
            # These outlines do not say which class they were found as.
            session.execute(update(OfferRecord).filter_by(project_id=due.project_id).values(finds=None))
        elif not _store(session, HistoryEntry, rewrites):
            row.erased_through = looked_at[-1]


def _key(table: _Table) -> ColumnElement[int]:
    return table.__mapper__.primary_key[0]


def _prepare(
    database: Database, table: _Table, which: ColumnElement[bool], class_ids: set[int]
) -> tuple[list[int], list[_Rewrite]]:
    """The keys of the first batch of such rows, and the new documents of those that change."""
    key = _key(table)
    sizes = select(key, func.length(table.document)).where(which, table.document.is_not(None))
    with database.read() as session:
        first = session.execute(sizes.order_by(key).limit(_BATCH)).all()
        keys = [row[0] for row in next(in_batches(first, lambda row: row[1] // _BYTES_AN_OBJECT, _BATCH), [])]
        rows = session.execute(
            select(key.label("key"), table.image_id, table.document).where(key.in_(keys))
        ).all()
    return keys, [
        _Rewrite(row.key, row.image_id, row.document, after)
        for row in rows
        if (after := without_classes(row.document, class_ids))
    ]


def _store(session: Session, table: _Table, rewrites: Sequence[_Rewrite]) -> set[int]:
    """Returns the keys of the rows that changed since they were read, and are left for the next step."""
    missed = set()
    for rewrite in rewrites:
        unchanged = update(table).where(_key(table) == rewrite.key, table.document == rewrite.before)
        if not session.connection().execute(unchanged.values(document=rewrite.after)).rowcount:
            missed.add(rewrite.key)
    # A model's remembered score holds the masks that it was scored against.
    session.execute(
        delete(ImageScoreRow).where(ImageScoreRow.image_id.in_({each.image_id for each in rewrites}))
    )
    return missed
