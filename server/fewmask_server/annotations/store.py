"""Reads and writes labels together with all that is derived from them, so that the two cannot part."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Update, bindparam, case, delete, func, insert, select, update
from sqlalchemy.orm import InstrumentedAttribute, Session

from fewmask_server.annotations.document import Document
from fewmask_server.annotations.schemas import Action, AnnotatedObject, Annotation, ImageState
from fewmask_server.annotations.tables import ClassUse, HistoryEntry, Labels
from fewmask_server.database import now
from fewmask_server.images.tables import Image
from fewmask_server.projects.classes import ClassMap, class_map

# Built once: building a statement costs more than running it.
_IMAGES = (
    select(Image).where(Image.id.in_(bindparam("ids"))).order_by(Image.id).with_for_update(key_share=True)
).execution_options(populate_existing=True)
_DOCUMENTS = select(Labels.image_id, Labels.document).where(Labels.image_id.in_(bindparam("ids")))
_ADD_LABELS = insert(Labels)
_SET_LABELS = update(Labels).where(Labels.image_id == bindparam("image"))
_ADD_HISTORY = insert(HistoryEntry)
_ADD_USES = insert(ClassUse)
_CLEAR_USES = delete(ClassUse).where(ClassUse.image_id == bindparam("image"))


class Counts(NamedTuple):
    mask_count: int
    weak_count: int
    suggested_count: int


def count(objects: Iterable[AnnotatedObject]) -> Counts:
    masks = weak = suggested = 0
    for item in objects:
        masks += item.is_confirmed
        weak += item.is_weak
        suggested += item.state == "suggested"
    return Counts(masks, weak, suggested)


@dataclass
class LockedAnnotation:
    """An image and its labels, locked for change. Set `document`, then `write` it."""

    image: Image
    classes: ClassMap
    stored: Document
    has_row: bool
    document: Document

    def annotation(self) -> Annotation:
        return self.document.annotation(self.classes, self.image.revision, self.image.complete)


@dataclass(frozen=True)
class Event:
    """What the history says about a write."""

    action: Action
    user_id: int | None
    comment: str | None = None
    save_id: str | None = None


def lock_annotations(
    session: Session, project_id: int, image_ids: Iterable[int]
) -> dict[int, LockedAnnotation]:
    """The project's live images among `image_ids`, a few hundred at most."""
    # Classes are locked before images everywhere, or two writers could wait for each other.
    classes = class_map(session, project_id, hold=True)
    ids = {"ids": list(image_ids)}
    images = session.scalars(_IMAGES, ids).all()
    packed = dict(session.connection().execute(_DOCUMENTS, ids).all())
    annotations = {}
    for image in images:
        if image.project_id == project_id and image.deleted_at is None:
            stored = Document.unpack(packed.get(image.id))
            annotations[image.id] = LockedAnnotation(image, classes, stored, image.id in packed, stored)
    return annotations


def write(session: Session, annotations: Sequence[LockedAnnotation], event: Event | None) -> None:
    """With an event, each image gets a new revision. Suggestions have none, so they make no save stale."""
    rows: dict[Any, list[dict[str, object]]] = {
        statement: [] for statement in (_ADD_LABELS, _SET_LABELS, _CLEAR_USES, _ADD_USES, _ADD_HISTORY)
    }
    for locked in annotations:
        image, packed = locked.image, locked.document.pack()
        _summarise(locked)
        if locked.has_row:
            rows[_SET_LABELS].append({"image": image.id, "document": packed})
        else:
            rows[_ADD_LABELS].append({"image_id": image.id, "document": packed})
        uses, earlier_uses = _uses(locked.document), _uses(locked.stored)
        if uses != earlier_uses:
            if earlier_uses:
                rows[_CLEAR_USES].append({"image": image.id})
            rows[_ADD_USES] += [
                {"image_id": image.id, "project_id": image.project_id, "class_id": class_id, **use._asdict()}
                for class_id, use in uses.items()
            ]
        if event:
            image.revision += 1
            rows[_ADD_HISTORY].append(_history_row(image, event, packed))
        locked.stored, locked.has_row = locked.document, True
    connection = session.connection()
    for statement, parameters in rows.items():
        if parameters:
            connection.execute(statement, parameters)


def note(session: Session, images: Sequence[Image], event: Event) -> None:
    """A history entry that changes no label."""
    if images:
        session.connection().execute(_ADD_HISTORY, [_history_row(image, event, None) for image in images])


def redraw(session: Session, project_id: int, class_ids: Iterable[int]) -> None:
    """Retires the cached overlays of images with these stored classes."""
    session.execute(_images_with(project_id, class_ids).values(overlay_version=Image.overlay_version + 1))


def make_stale(session: Session, project_id: int, class_ids: Iterable[int]) -> None:
    """Refuses the next save from any editor that is open on an image with these stored classes."""
    session.execute(_images_with(project_id, class_ids).values(revision=Image.revision + 1))


def recount(session: Session, project_id: int, image_ids: Sequence[int]) -> None:
    """Mends the summaries of a few hundred images, after classes came or went."""
    # Given the live classes instead, SQLite would look up each of them for each image.
    hidden = [stored for stored, live in class_map(session, project_id).items() if not live]

    def total(column: InstrumentedAttribute[int]) -> ColumnElement[int]:
        uses = (ClassUse.image_id == Image.id, ClassUse.class_id.not_in(hidden))
        return select(func.coalesce(func.sum(column), 0)).where(*uses).scalar_subquery()

    affected = update(Image).where(Image.id.in_(image_ids)).execution_options(synchronize_session=False)
    totals = {name: total(getattr(ClassUse, name)) for name in Counts._fields}
    session.execute(affected.values(totals | {"overlay_version": Image.overlay_version + 1}))
    unfinished_state = case(
        (Image.mask_count + Image.weak_count > 0, ImageState.STARTED.value),
        (Image.suggested_count > 0, ImageState.SUGGESTED.value),
        else_=ImageState.UNLABELLED.value,
    )
    session.execute(
        affected.where(~Image.complete, Image.state != ImageState.REJECTED.value).values(
            state=unfinished_state
        )
    )


def _images_with(project_id: int, class_ids: Iterable[int]) -> Update:
    uses = select(ClassUse.image_id).where(
        ClassUse.project_id == project_id, ClassUse.class_id.in_(class_ids)
    )
    return update(Image).where(Image.id.in_(uses)).execution_options(synchronize_session=False)


def _summarise(locked: LockedAnnotation) -> None:
    image = locked.image
    counts = count(item for item in locked.document.objects if locked.classes.get(item.class_id))
    image.mask_count, image.weak_count, image.suggested_count = counts
    image.overlay_version += 1
    if image.complete:
        if image.state != ImageState.ACCEPTED:
            image.state = ImageState.COMPLETE.value
    elif image.state != ImageState.REJECTED:
        unmarked = ImageState.SUGGESTED if counts.suggested_count else ImageState.UNLABELLED
        has_work = counts.mask_count or counts.weak_count or locked.document.regions
        image.state = (ImageState.STARTED if has_work else unmarked).value


def _uses(document: Document) -> dict[int, Counts]:
    by_class: dict[int, list[AnnotatedObject]] = {}
    for item in document.objects:
        by_class.setdefault(item.class_id, []).append(item)
    return {class_id: count(objects) for class_id, objects in by_class.items()}


def _history_row(image: Image, event: Event, packed: bytes | None) -> dict[str, object]:
    return vars(event) | {
        "action": event.action.value,
        "image_id": image.id,
        "revision": image.revision,
        "created_at": now(),
        "complete": image.complete,
        "object_count": image.mask_count + image.weak_count,
        "document": packed,
    }
