"""Labels that arrive by an import. They never replace a person's work."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import StrEnum

from pycocotools import mask as coco_mask
from sqlalchemy.orm import Session

from fewmask_ml.layers import merged
from fewmask_ml.masks import Rle
from fewmask_server.annotations import store
from fewmask_server.annotations.document import Document
from fewmask_server.annotations.schemas import Action, AnnotatedObject, ImageState, Region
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
    regions: Sequence[Region] = ()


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


def import_mark(job_id: int) -> str:
    """In an image's history, tells an import's revision from the others."""
    return f"import {job_id}"


def import_labels(
    session: Session,
    project_id: int,
    batch: Sequence[ImportedLabels],
    user_id: int | None = None,
    job_id: int | None = None,
    class_ids: Collection[int] = (),
) -> list[ImportResult]:
    """One result an item, in order, for up to a few hundred images. A bad item harms no other.

    With `class_ids`, the classes that the import speaks of, earlier labels of other classes stay.
    """
    annotations = store.lock_annotations(session, project_id, (labels.image_id for labels in batch))
    results, changed = [], {}
    for labels in batch:
        try:
            if labels.image_id not in annotations:
                raise BadInput("Its image was deleted meanwhile.")
            outcome = _import(annotations[labels.image_id], labels, class_ids)
        except BadInput as error:
            results.append(ImportResult(ImportOutcome.INVALID, error.detail))
            continue
        results.append(ImportResult(outcome))
        if outcome in (ImportOutcome.ADDED, ImportOutcome.REPLACED):
            changed[labels.image_id] = annotations[labels.image_id]
    store.write(
        session,
        list(changed.values()),
        store.Event(Action.IMPORTED, user_id, save_id=import_mark(job_id) if job_id else None),
    )
    return results


def _import(
    locked: store.LockedAnnotation, labels: ImportedLabels, class_ids: Collection[int]
) -> ImportOutcome:
    image, present = locked.image, locked.document
    objects = [item.model_copy(update={"origin": item.origin or "imported"}) for item in labels.objects]
    # An import's object ids are its own, so they say nothing about the stored objects.
    incoming = checked_document(
        objects, labels.ignore, image, locked.classes, Document.of([], None), labels.regions
    )
    visible = present.visible(locked.classes)
    others = _other_classes(visible, incoming.objects, class_ids)
    own = [item for item in visible if item.id not in others]
    ignore = _either(incoming.ignore, present.ignore) if others else incoming.ignore
    complete = labels.complete and (image.complete or not others)
    # With labels from two sources, all is marked only where both say so.
    regions = [each for each in incoming.regions if not others or image.complete or each in present.regions]
    has_work = any(item.is_label for item in visible) or image.complete or present.regions
    marks = _marks(own, with_suggestions=not all(item.is_label for item in incoming.objects))
    tracks = {item.track for item in incoming.objects if item.track}
    if tracks <= {item.track for item in own} and (
        marks,
        present.ignore,
        present.regions,
        image.complete,
    ) == (
        _marks(incoming.objects, with_suggestions=True),
        ignore,
        regions or present.regions,
        complete,
    ):
        return ImportOutcome.UNCHANGED
    touched = image.labelled_by is not None or image.state in (ImageState.ACCEPTED, ImageState.REJECTED)
    is_guarded = any(item.origin == "corrected" or item.locked for item in visible)
    if is_guarded or (touched and (has_work or image.state == ImageState.REJECTED)):
        return ImportOutcome.KEPT_PERSONS_WORK
    before, after = store.count(own), store.count(incoming.objects)
    if after.mask_count < before.mask_count and (after.weak_count or not after.mask_count):
        return ImportOutcome.KEPT_MASKS
    taken = {item.id for item in incoming.objects}
    kept = [
        item.model_copy(update={"id": f"kept-{image.revision}-{place}"}) if item.id in taken else item
        for place, item in enumerate(present.objects)
        if item.id in others or not locked.classes.get(item.class_id)
    ]
    is_replaced = any(item.is_label for item in own) or (image.complete and not others)
    locked.document = Document.of(kept + incoming.objects, ignore, regions)
    image.complete, image.labelled_at, image.labelled_by, image.dispute = complete, now(), None, None
    return ImportOutcome.REPLACED if is_replaced else ImportOutcome.ADDED


def _other_classes(
    present: Sequence[AnnotatedObject], incoming: Sequence[AnnotatedObject], class_ids: Collection[int]
) -> set[str]:
    """The ids of labels that the import says nothing about. One that it draws again has changed its class."""
    others = [item for item in present if class_ids and item.is_label and item.class_id not in class_ids]
    if not others:
        return set()
    boxes = {item.box for item in incoming if item.box}
    old, new = [item for item in others if item.mask], [item.mask for item in incoming if item.mask]
    fits = coco_mask.iou([item.mask for item in old], new, [0] * len(new)) if old and new else []
    redrawn = {item.id for item, row in zip(old, fits, strict=False) if row.max() > 0.8}
    return {item.id for item in others if item.id not in redrawn and item.box not in boxes}


def _either(first: Rle | None, second: Rle | None) -> Rle | None:
    return merged([first, second]) if first and second else first or second


def _marks(objects: Sequence[AnnotatedObject], *, with_suggestions: bool) -> list[object]:
    """The labels alone, without ids or provenance."""
    return [
        (item.class_id, item.box, item.points) if item.is_weak else (item.class_id, item.state, item.mask)
        for item in objects
        if item.is_label or with_suggestions
    ]
