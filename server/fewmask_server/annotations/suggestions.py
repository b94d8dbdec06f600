"""Masks that a model suggests. They make no revision, and mark nothing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy.orm import Session

from fewmask_ml import layers
from fewmask_ml.masks import Rle, area
from fewmask_server.annotations import store
from fewmask_server.annotations.schemas import AnnotatedObject, ImageState, Region
from fewmask_server.annotations.validation import checked_document


@dataclass(frozen=True)
class Suggestions:
    """What a model made of one image."""

    image_id: int
    revision: int
    """The revision that the model was shown. If a person has saved since, nothing is stored."""
    model: str
    for_weak: Mapping[str, tuple[Rle, float | None]]
    """A mask and its score for weak objects, by object id."""
    found: Sequence[tuple[int, Rle, float | None]] | None = None
    """Class id, mask and score of what it found unprompted. Kept only where nobody has marked anything."""
    doubt: float | None = None
    dispute: float | None = None
    """0 to 1. From 0.5 on the image is listed for a second look, unless a reviewer has accepted it."""


def store_suggestions(session: Session, project_id: int, batch: Sequence[Suggestions]) -> int:
    """Returns how many images took them. It makes no revision, and leaves every person's label as it is."""
    annotations = store.lock_annotations(session, project_id, (entry.image_id for entry in batch))
    taken, changed = 0, {}
    for entry in batch:
        locked = annotations.get(entry.image_id)
        if locked is None or locked.image.revision != entry.revision:
            continue
        taken += 1
        image = locked.image
        locked.document = checked_document(
            _with_suggestions(locked, entry), locked.stored.ignore, image, locked.classes, locked.stored
        )
        if locked.document != locked.stored:
            changed[image.id] = locked
        if entry.doubt is not None:
            image.doubt, image.priority = entry.doubt, -entry.doubt
        if entry.dispute is not None and image.state != ImageState.ACCEPTED:
            image.dispute = entry.dispute
    store.write(session, list(changed.values()), None)
    return taken


def _with_suggestions(locked: store.LockedAnnotation, entry: Suggestions) -> list[AnnotatedObject]:
    objects = locked.stored.visible(locked.classes)
    made = {"state": "suggested", "model": entry.model}
    # A suggestion with a track was carried here from a person's mask.
    untouched = not locked.image.complete and not any(item.is_persons or item.track for item in objects)
    if entry.found is not None and untouched:
        prefix = f"suggested-{locked.image.overlay_version}"
        return [
            AnnotatedObject(id=f"{prefix}-{place}", class_id=class_id, mask=mask, score=score).model_copy(
                update=made
            )
            for place, (class_id, mask, score) in enumerate(entry.found)
            if locked.classes.get(class_id) and not _is_in_regions(mask, locked.stored.regions)
        ]
    for place, item in enumerate(objects):
        if item.is_weak and item.origin is None and not item.locked and item.id in entry.for_weak:
            mask, score = entry.for_weak[item.id]
            if free := _around_locks(mask, objects):
                objects[place] = item.model_copy(update=made | {"mask": free, "score": score})
    return objects


def _around_locks(mask: Rle, objects: Sequence[AnnotatedObject]) -> Rle | None:
    """What a model's mask may take: none of a locked object's pixels. None if that leaves nothing."""
    free = layers.without(mask, [item.mask for item in objects if item.locked and item.mask])
    return free if free is mask or area(free) else None


def _is_in_regions(mask: Rle, regions: Sequence[Region]) -> bool:
    """Mostly. A person has said that nothing else is there."""
    finished = [layers.rectangles(regions, *mask["size"])] if regions else []
    return bool((layers.overlaps([mask], finished, share_of_find=True) > 0.5).any())
