"""Erases for good what has had its time in the trash. Any step may be cut off, and run again."""

import time
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, delete, func, select
from sqlalchemy.orm import Session, undefer

from fewmask_server.annotations.batches import in_batches
from fewmask_server.annotations.document import Document
from fewmask_server.annotations.tables import ClassUse, HistoryEntry, Labels
from fewmask_server.context import Context
from fewmask_server.database import now
from fewmask_server.exchange.staging import KEPT_FOR, exports_folder
from fewmask_server.images.files import discard_unused
from fewmask_server.images.tables import Image
from fewmask_server.projects.classes import lock_classes
from fewmask_server.projects.tables import LabelClass, Project, Recount
from fewmask_server.storage import image_folder, project_folder
from fewmask_server.trash.service import CONDEMNED
from fewmask_server.trash.tables import DoomedFolder

_BATCH = 100


def purge(context: Context, seconds: float = 20) -> None:
    """Works for about `seconds` at most, and leaves the rest to the next call."""
    deadline = time.monotonic() + seconds
    cutoff = now() - timedelta(context.settings.trash_days)
    while time.monotonic() < deadline:
        if not _delete_files(context):
            with context.database.write() as session:
                if not (
                    _erase_images(session, Image.deleted_at <= cutoff)
                    or _erase_project(session, cutoff)
                    or _erase_class(session, cutoff)
                ):
                    return


def _delete_files(context: Context) -> bool:
    with context.database.read() as session:
        doomed = session.scalars(select(DoomedFolder).limit(_BATCH)).all()
    if not doomed:
        return False
    discard_unused(context, [row.sha256 for row in doomed if row.sha256])
    for row in doomed:
        if row.sha256 is None:
            context.storage.delete_folder(row.folder)
    with context.database.write() as session:
        session.execute(delete(DoomedFolder).where(DoomedFolder.id.in_(row.id for row in doomed)))
    return True


def _erase_images(session: Session, which: ColumnElement[bool]) -> bool:
    columns = select(Image.id, Image.sha256, Image.project_id, Image.deleted_at)
    batch = session.execute(columns.where(which).limit(_BATCH).with_for_update()).all()
    if batch:
        # No export that is still kept can hold an image that has long been in the trash.
        long_ago = now() - KEPT_FOR
        exported = {
            row.project_id for row in batch if not CONDEMNED < (row.deleted_at or CONDEMNED) < long_ago
        }
        session.add_all(DoomedFolder(folder=exports_folder(project_id)) for project_id in exported)
        session.add_all(
            DoomedFolder(folder=image_folder(sha256), sha256=sha256)
            for sha256 in {row.sha256 for row in batch}
        )
        session.execute(delete(Image).where(Image.id.in_(row.id for row in batch)))
    return bool(batch)


def _erase_project(session: Session, cutoff: datetime) -> bool:
    project = session.scalar(select(Project).where(Project.deleted_at <= cutoff).limit(1).with_for_update())
    if project is None:
        return False
    project.deleted_at = CONDEMNED
    if not _erase_images(session, Image.project_id == project.id):
        session.add(DoomedFolder(folder=project_folder(project.id)))
        session.delete(project)
    return True


def _erase_class(session: Session, cutoff: datetime) -> bool:
    # A recount finds its images by the very rows that erasing deletes.
    recounting = select(Recount).where(Recount.project_id == LabelClass.project_id).exists()
    due = session.execute(
        select(LabelClass.project_id, LabelClass.id)
        .where(LabelClass.deleted_at <= cutoff, ~LabelClass.erased, ~recounting)
        .limit(1)
    ).first()
    if due is None:
        return False
    rows = lock_classes(session, due.project_id)
    row = rows.get(due.id)
    if row is None or row.deleted_at is None:
        return True
    # A merged class's objects live on in the other class. A deleted one takes with it those merged into it.
    family = [row]
    if row.merged_into is None:
        for member in family:
            family += [other for other in rows.values() if other.merged_into == member.id]
    finished = row.merged_into is not None or not _erase_objects(
        session, due.project_id, {member.id for member in family}
    )
    for member in family:
        member.deleted_at, member.erased = CONDEMNED, finished
    return True


def _erase_objects(session: Session, project_id: int, class_ids: set[int]) -> bool:
    of_classes = (ClassUse.project_id == project_id) & ClassUse.class_id.in_(class_ids)
    objects = select(func.sum(HistoryEntry.object_count)).where(HistoryEntry.image_id == ClassUse.image_id)
    uses = select(ClassUse.image_id, objects.scalar_subquery().label("objects")).where(of_classes)
    batches = in_batches(session.execute(uses.limit(_BATCH)).all(), lambda row: row.objects or 0, _BATCH)
    image_ids = [row.image_id for row in next(batches, [])]
    history = (
        select(HistoryEntry)
        .where(HistoryEntry.image_id.in_(image_ids))
        .options(undefer(HistoryEntry.document))
    )
    rows: list[Labels | HistoryEntry] = [
        *session.scalars(select(Labels).where(Labels.image_id.in_(image_ids))),
        *session.scalars(history),
    ]
    for row in rows:
        if row.document is not None:
            document = Document.unpack(row.document)
            kept = [item for item in document.objects if item.class_id not in class_ids]
            row.document = Document.of(kept, document.ignore).pack()
    session.execute(delete(ClassUse).where(of_classes, ClassUse.image_id.in_(image_ids)))
    return bool(image_ids)
