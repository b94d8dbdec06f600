"""Puts carried masks among what a frame already holds, and leaves a person's work as it is."""

import secrets
from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

from fewmask_ml.geometry import Point, Window
from fewmask_ml.masks import Patch, bounding_box, decode_patch, encode_patch, iou
from fewmask_server.annotations.document import Document
from fewmask_server.annotations.schemas import AnnotatedObject, Region
from fewmask_server.annotations.store import LockedAnnotation

_SAME_OBJECT_IOU = 0.5


class Carried(NamedTuple):
    track: str
    class_id: int
    mask: Patch
    score: float
    model: str


def persons_mask(item: AnnotatedObject) -> Patch | None:
    """Its mask, if a person stands behind it and it is not empty."""
    patch = decode_patch(item.mask) if item.mask and item.is_persons else None
    return patch if patch and patch.pixels.size else None


def persons_own(objects: Iterable[AnnotatedObject], carried: Carried) -> AnnotatedObject | None:
    """What a person has already marked of this object."""
    return next((item for item in objects if item.is_persons and _is_same(item, carried)), None)


def place(locked: LockedAnnotation, masks: Sequence[Carried], lost: Iterable[str] = ()) -> int:
    """Sets the document, and says how many it took. Suggestions of the `lost` tracks go."""
    image, visible = locked.image, locked.stored.visible(locked.classes)
    if image.complete:
        return 0
    regions = locked.stored.regions
    taken = [
        each for each in masks if locked.classes.get(each.class_id) and _has_room(each, visible, regions)
    ]
    tracks = {*lost, *(each.track for each in masks)}
    outdated = {
        item.id: item.track
        for item in visible
        if not item.is_persons and (item.track in tracks or any(_is_same(item, each) for each in taken))
    }
    # An editor that is open here then sees its suggestion change, and not a second one arrive.
    ids = {track: object_id for object_id, track in outdated.items()}
    suggestions = [
        AnnotatedObject(
            id=ids.get(each.track) or secrets.token_hex(8),
            class_id=each.class_id,
            mask=encode_patch(each.mask, image.height, image.width),
            state="suggested",
            model=each.model,
            score=each.score,
            track=each.track,
        )
        for each in taken
    ]
    # Later objects lie on top, so these go under a person's, and keep their order among themselves.
    kept = [item for item in locked.stored.objects if item.id not in outdated]
    locked.document = locked.stored.model_copy(update={"objects": suggestions + kept})
    return len(suggestions)


def with_unseen(document: Document, locked: LockedAnnotation, unseen: Container[str]) -> Document:
    """A person's save, with those of the `unseen` suggestions that would have been placed after it."""
    saved, kept = document.visible(locked.classes), set()
    tracks = {item.track for item in saved}
    for item in locked.stored.visible(locked.classes):
        if item.id in unseen and item.mask and item.track and item.track not in tracks:
            carried = Carried(item.track, item.class_id, decode_patch(item.mask), 0, "")
            if _has_room(carried, saved, document.regions):
                kept.add(item.id)
    suggestions = [item for item in locked.stored.objects if item.id in kept]
    return document.model_copy(update={"objects": suggestions + document.objects})


def _has_room(carried: Carried, objects: Iterable[AnnotatedObject], regions: Iterable[Region]) -> bool:
    is_finished = any(Window(*region).contains(_centre(carried.mask)) for region in regions)
    return not is_finished and not persons_own(objects, carried)


def _is_same(item: AnnotatedObject, carried: Carried) -> bool:
    if item.track == carried.track:
        return True
    box = bounding_box(item.mask) if item.mask else item.box and Window.covering(item.box)
    if item.class_id != carried.class_id or (box and not box.overlap(carried.mask.window)):
        return False
    if item.mask:
        return iou(decode_patch(item.mask), carried.mask) > _SAME_OBJECT_IOU
    if box:
        return _box_iou(box, carried.mask.window) > _SAME_OBJECT_IOU
    return any(positive and carried.mask.covers(Point(x, y)) for x, y, positive in item.points)


def _box_iou(first: Window, second: Window) -> float:
    common, *sizes = (
        each.width * each.height if each else 0 for each in (first.overlap(second), first, second)
    )
    return common / (sum(sizes) - common)


def _centre(mask: Patch) -> Point:
    return Point(mask.x + mask.window.width / 2, mask.y + mask.window.height / 2)
