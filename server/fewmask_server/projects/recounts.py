"""Mends images' summaries after a class came or went, in short transactions that let saves through."""

from collections.abc import Iterable
from contextlib import suppress

from sqlalchemy import select
from sqlalchemy.orm import Session

from fewmask_server.annotations.store import recount
from fewmask_server.annotations.tables import ClassUse
from fewmask_server.database import Database
from fewmask_server.errors import Busy
from fewmask_server.projects.classes import lock_classes
from fewmask_server.projects.tables import Recount

_BATCH = 500


def note_recounts(session: Session, project_id: int, class_ids: Iterable[int]) -> None:
    """In the transaction that changes the classes, and holds their lock, so that no crash loses the work."""
    for class_id in class_ids:
        session.merge(Recount(project_id=project_id, class_id=class_id, done_through=0))


def finish_recounts(database: Database, project_id: int | None = None) -> None:
    """Of one project, or of all. What an outage leaves is finished by the next call."""
    due = select(Recount.project_id).limit(1)
    if project_id is not None:
        due = due.where(Recount.project_id == project_id)
    with suppress(Busy):
        while True:
            with database.read() as session:
                found = session.scalar(due)
            if found is None:
                return
            with database.write() as session:
                _recount_batch(session, found)


def _recount_batch(session: Session, project_id: int) -> None:
    lock_classes(session, project_id)
    work = session.scalar(select(Recount).filter_by(project_id=project_id).limit(1))
    if work is None:
        return
    uses = select(ClassUse.image_id).filter_by(project_id=project_id, class_id=work.class_id)
    image_ids = session.scalars(
        uses.where(ClassUse.image_id > work.done_through).order_by(ClassUse.image_id).limit(_BATCH)
    ).all()
    if image_ids:
        recount(session, project_id, image_ids)
        work.done_through = image_ids[-1]
    if len(image_ids) < _BATCH:
        session.delete(work)
