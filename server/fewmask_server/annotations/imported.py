"""Labels that arrive by an import. They never replace a person's work."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from sqlalchemy.orm import Session

from fewmask_ml.masks import Rle
from fewmask_server.annotations import store
from fewmask_server.annotations.document import Document
from fewmask_server.annotations.schemas import Action, AnnotatedObject, ImageState
from fewmask_server.annotations.validation import checked_document
from fewmask_server.database import now
from fewmask_server.errors import BadInput


@dataclass(frozen=True)
class ImportedLabels:
    image_id: int
    objects: Sequence[AnnotatedObject]
    """A mask with no state is stored as confirmed and imported."""
    ignore: Rle | None = None
    complete: bool = True


class ImportOutcome(StrEnum):
    ADDED = "added"
    UNCHANGED = "unchanged"
    REPLACED = "replaced"
    """Labels from an earlier import gave way. They stay in the image's history."""
    KEPT_PERSONS_WORK = "kept_persons_work"
    KEPT_MASKS = "kept_masks"
    """The import had only weak labels, or none, where masks are stored."""
    INVALID = "invalid"


@dataclass(frozen=True)
class ImportResult:
    outcome: ImportOutcome
    problem: str = ""


def import_labels(
    session: Session, project_id: int, batch: Sequence[ImportedLabels], user_id: int | None = None
) -> list[ImportResult]:
    """One result an item, in order, for up to a few hundred images. A bad item harms no other."""
    annotations = store.lock_annotations(session, project_id, (labels.image_id for labels in batch))
    results, changed = [], {}
    for labels in batch:
        try:
            if labels.image_id not in annotations:
                raise BadInput("Its image was deleted meanwhile.")
            outcome = _import(annotations[labels.image_id], labels)
        except BadInput as error:
            results.append(ImportResult(ImportOutcome.INVALID, error.detail))
            continue
        results.append(ImportResult(outcome))
        if outcome in (ImportOutcome.ADDED, ImportOutcome.REPLACED):
            changed[labels.image_id] = annotations[labels.image_id]
    store.write(session, list(changed.values()), store.Event(Action.IMPORTED, user_id))
    return results


def _import(locked: store.LockedAnnotation, labels: ImportedLabels) -> ImportOutcome:
    image, present = locked.image, locked.document
    objects = [item.model_copy(update={"origin": item.origin or "imported"}) for item in labels.objects]
    # An import's object ids are its own, so they say nothing about the stored objects.
    incoming = checked_document(objects, labels.ignore, image, locked.classes, Document.of([], None))
    marks = _marks(locked, present)
    has_work = bool(marks) or image.complete
    if has_work or not incoming.objects:
        same = (marks, present.ignore, image.complete) == (
            _marks(locked, incoming),
            incoming.ignore,
            labels.complete,
        )
        if same:
            return ImportOutcome.UNCHANGED
    touched = image.labelled_by is not None or image.state in (ImageState.ACCEPTED, ImageState.REJECTED)
    if touched and (has_work or image.state == ImageState.REJECTED):
        return ImportOutcome.KEPT_PERSONS_WORK
    before, after = store.count(present.visible(locked.classes)), store.count(incoming.objects)
    if after.mask_count < before.mask_count and (after.weak_count or not after.mask_count):
        return ImportOutcome.KEPT_MASKS
    taken = {item.id for item in incoming.objects}
    orphans = [
        item.model_copy(update={"id": f"kept-{image.revision}-{place}"}) if item.id in taken else item
        for place, item in enumerate(present.orphans(locked.classes))
    ]
    locked.document = Document.of(orphans + incoming.objects, incoming.ignore)
    image.complete, image.labelled_at, image.labelled_by, image.dispute = labels.complete, now(), None, None
    return ImportOutcome.REPLACED if has_work else ImportOutcome.ADDED


def _marks(locked: store.LockedAnnotation, document: Document) -> list[object]:
    """The labels alone, without ids, provenance or suggestions."""
    return [
        (item.class_id, item.mask) if item.is_confirmed else (item.class_id, item.box, item.points)
        for item in document.visible(locked.classes)
        if item.is_label
    ]
