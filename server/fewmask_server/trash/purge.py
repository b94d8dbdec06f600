"""Erases for good what has had its time in the trash. Any step may be cut off, and run again."""

import time
from datetime import datetime, timedelta
from functools import partial

from sqlalchemy import ColumnElement, delete, select
from sqlalchemy.orm import Session

from fewmask_server.context import Context
from fewmask_server.database import Database, now
from fewmask_server.images.files import discard_unused
from fewmask_server.images.tables import Image
from fewmask_server.projects.tables import Project
from fewmask_server.sequences.joining import forget_empty
from fewmask_server.storage import image_folder, project_folder
from fewmask_server.trash import class_erasure, reports
from fewmask_server.trash.service import CONDEMNED
from fewmask_server.trash.tables import DoomedFolder

_BATCH = 100


def purge(context: Context, seconds: float = 20) -> None:
    """Works for about `seconds` at most, and leaves the rest to the next call."""
    deadline = time.monotonic() + seconds
    cutoff = now() - timedelta(context.settings.trash_days)
    steps = (
        partial(reports.clear_some, context),
        partial(_delete_files, context),
        partial(_erase_rows, context.database, cutoff),
        partial(class_erasure.erase_some, context.database, cutoff),
    )
    worked = False
    while time.monotonic() < deadline and any(step() for step in steps):
        worked = True
    if worked:
        context.database.empty_log()


def _erase_rows(database: Database, cutoff: datetime) -> bool:
    with database.write() as session:
        return _erase_images(session, Image.deleted_at <= cutoff) or _erase_project(session, cutoff)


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
    columns = select(Image.id, Image.sha256, Image.project_id, Image.deleted_at, Image.sequence_id)
    batch = session.execute(columns.where(which).limit(_BATCH).with_for_update()).all()
    if batch:
        for project_id, deleted_at in {(row.project_id, row.deleted_at or CONDEMNED) for row in batch}:
            reports.doom_reports(session, project_id, deleted_at)
        session.add_all(
            DoomedFolder(folder=image_folder(sha256), sha256=sha256)
            for sha256 in {row.sha256 for row in batch}
        )
        session.execute(delete(Image).where(Image.id.in_(row.id for row in batch)))
        forget_empty(session, (row.sequence_id for row in batch))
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
