"""Looking into the trash, and taking things out of it."""

from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, Row, case, false, func, null, or_, select, true, tuple_, update
from sqlalchemy.orm import InstrumentedAttribute, Session, aliased

from fewmask_server.database import Database, lock, now
from fewmask_server.errors import NotFound
from fewmask_server.fields import MAX_INTEGER
from fewmask_server.images.names import with_mark
from fewmask_server.images.tables import Image
from fewmask_server.projects.class_changes import restore_class
from fewmask_server.projects.classes import lock_classes
from fewmask_server.projects.service import claim_name
from fewmask_server.projects.tables import LabelClass, Project
from fewmask_server.sequences.joining import rejoin
from fewmask_server.sequences.tables import Sequence
from fewmask_server.trash.reports import doom_reports
from fewmask_server.trash.schemas import (
    Deletion,
    Trash,
    TrashedClass,
    TrashedImage,
    TrashedItem,
    TrashResult,
    TrashSelection,
)

CONDEMNED = datetime(1970, 1, 1, tzinfo=UTC)
"""Erasing backdates a deletion to this. The thing is out of reach at once, and the purge does the rest."""

_PAGE = 200
_BATCH = 2000
_ITEM = func.coalesce(-Image.sequence_id, Image.id)


def describe(row: Row[*tuple[Any, ...]] | LabelClass | Project, days: float) -> TrashedItem:
    deleted_at = row.deleted_at or CONDEMNED
    return TrashedItem(
        id=row.id, name=row.name, deleted_at=deleted_at, erased_at=deleted_at + timedelta(days)
    )


def contents(session: Session, project_id: int, cursor: int | None, days: float) -> Trash:
    trashed = _trashed_images(project_id)
    images = _newest_items(session, project_id, cursor)
    classes = [
        TrashedClass(**vars(describe(row, days)), color=row.color, merged_into=row.merged_into)
        for row in session.scalars(
            select(LabelClass).where(_trashed_classes(project_id)).order_by(LabelClass.id)
        )
    ]
    by_moment = (
        select(Image.deleted_at, func.count().label("images"), func.count(_ITEM.distinct()).label("parts"))
        .where(trashed)
        .group_by(Image.deleted_at)
    )
    deletions = session.execute(by_moment.order_by(Image.deleted_at.desc())).all()
    moments = [each.deleted_at for each in deletions] + [each.deleted_at for each in classes]
    return Trash(
        classes=classes,
        images=[TrashedImage(**vars(describe(row, days)), frames=row.frames) for row in images[:_PAGE]],
        deletions=[
            Deletion(**row._asdict(), erased_at=row.deleted_at + timedelta(days))
            for row in deletions
            if row.parts > 1
        ][:_PAGE],
        last_deleted_at=max(moments, default=None),
        image_count=sum(each.images for each in deletions),
        next_cursor=images[_PAGE - 1].id if len(images) > _PAGE else None,
    )


def _newest_items(session: Session, project_id: int, cursor: int | None) -> list[Row[*tuple[Any, ...]]]:
    """One more than a page, if there are so many."""
    trashed, beyond = _trashed_images(project_id), cursor or MAX_INTEGER
    loose = select(Image.id, Image.name, Image.deleted_at, null().label("frames")).where(
        trashed, Image.sequence_id.is_(None), Image.id < beyond
    )
    first = func.min(Image.id).label("id")
    name = case((func.count() > 1, Sequence.name), else_=func.min(Image.name)).label("name")
    frames = (
        select(first, name, Image.deleted_at, func.count().label("frames"))
        .join_from(Image, Sequence)
        .where(trashed)
        .group_by(Sequence.id, Image.deleted_at)
        .having(first < beyond)
    )
    found = [
        *session.execute(loose.order_by(Image.id.desc()).limit(_PAGE + 1)),
        *session.execute(frames.order_by(first.desc()).limit(_PAGE + 1)),
    ]
    return sorted(found, key=lambda row: row.id, reverse=True)[: _PAGE + 1]


def restore_classes(session: Session, project_id: int, selection: TrashSelection) -> int:
    class_ids = _selected_classes(session, project_id, selection)
    for class_id in class_ids:
        restore_class(session, project_id, class_id)
    return len(class_ids)


def restore_images(database: Database, project_id: int, selection: TrashSelection) -> int:
    """In short transactions that let saves through. Of namesakes, the newest keeps its name."""
    with database.read() as session:
        selected = select(Image.id).where(_selected_images(project_id, selection))
        image_ids = session.scalars(selected.order_by(Image.id.desc())).all()
    restored = 0
    for start in range(0, len(image_ids), _BATCH):
        some = image_ids[start : start + _BATCH]
        batch = _trashed_images(project_id) & Image.id.in_(some)
        with database.write() as session:
            lock(session, f"image names {project_id}")
            _rename_clashes(session, project_id, batch)
            restored += (
                session.connection().execute(update(Image).where(batch).values(deleted_at=None)).rowcount
            )
            rejoin(session, project_id, some)
    return restored


def condemn(session: Session, project_id: int, selection: TrashSelection) -> TrashResult:
    class_ids = _selected_classes(session, project_id, selection)
    classes = update(LabelClass).where(LabelClass.project_id == project_id, LabelClass.id.in_(class_ids))
    session.connection().execute(classes.values(deleted_at=CONDEMNED))
    images = update(Image).where(_selected_images(project_id, selection)).values(deleted_at=CONDEMNED)
    result = TrashResult(images=session.connection().execute(images).rowcount, classes=len(class_ids))
    if result.images or result.classes:
        doom_reports(session, project_id, now())
    return result


def trashed_project(session: Session, project_id: int) -> Project:
    project = session.get(Project, project_id, with_for_update=True)
    if project is None or project.deleted_at in (None, CONDEMNED):
        raise NotFound("That project is not in the trash.")
    return project


def restore_project(session: Session, project_id: int) -> Project:
    project = trashed_project(session, project_id)
    claim_name(session, project.name)
    project.deleted_at = None
    return project


def _trashed_images(project_id: int) -> ColumnElement[bool]:
    return (Image.project_id == project_id) & Image.deleted_at.is_not(None) & (Image.deleted_at > CONDEMNED)


def _trashed_classes(project_id: int) -> ColumnElement[bool]:
    return (LabelClass.project_id == project_id) & (LabelClass.deleted_at > CONDEMNED) & ~LabelClass.erased


def _everything(
    deleted_at: InstrumentedAttribute[datetime | None], selection: TrashSelection
) -> ColumnElement[bool]:
    return deleted_at <= selection.until if selection.until else true()


def _selected_images(project_id: int, selection: TrashSelection) -> ColumnElement[bool]:
    together = Image.deleted_at == selection.deleted_at if selection.deleted_at else false()
    named = aliased(Image)
    with_named = tuple_(Image.sequence_id, Image.deleted_at).in_(
        select(named.sequence_id, named.deleted_at).where(named.id.in_(selection.image_ids))
    )
    chosen = (
        _everything(Image.deleted_at, selection)
        if selection.everything
        else or_(Image.id.in_(selection.image_ids), with_named, together)
    )
    return _trashed_images(project_id) & chosen


def _selected_classes(session: Session, project_id: int, selection: TrashSelection) -> list[int]:
    lock_classes(session, project_id)
    chosen = (
        _everything(LabelClass.deleted_at, selection)
        if selection.everything
        else LabelClass.id.in_(selection.class_ids)
    )
    return list(session.scalars(select(LabelClass.id).where(_trashed_classes(project_id), chosen)))


def _rename_clashes(session: Session, project_id: int, selected: ColumnElement[bool]) -> None:
    """A name may have been given to another image meanwhile, or be in the trash twice."""
    live = aliased(Image)
    taken = select(live.id).where(
        live.project_id == project_id, live.name == Image.name, live.deleted_at.is_(None)
    )
    seen = set()
    for image_id, name, is_taken in session.execute(
        select(Image.id, Image.name, taken.exists()).where(selected).order_by(Image.id.desc())
    ).all():
        if is_taken or name in seen:
            renamed = with_mark(name, f" (restored {image_id})")
            session.connection().execute(update(Image).where(Image.id == image_id).values(name=renamed))
        seen.add(name)
