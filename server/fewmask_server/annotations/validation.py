"""Checks objects against their image, and brings them into their one stored form."""

from collections.abc import Sequence

from fewmask_ml import masks
from fewmask_ml.errors import FewmaskError
from fewmask_ml.geometry import Box, check_point, clip_box
from fewmask_server.annotations.document import Document
from fewmask_server.annotations.schemas import AnnotatedObject, Region
from fewmask_server.errors import BadInput
from fewmask_server.images.tables import Image
from fewmask_server.projects.classes import ClassMap

_KEPT_IF_LEFT_OUT = ("crowd", "track", "locked")


def checked_document(
    objects: Sequence[AnnotatedObject],
    ignore: masks.Rle | None,
    image: Image,
    classes: ClassMap,
    stored: Document,
    regions: Sequence[Box] | None = None,
) -> Document:
    """What replaces `stored`. It keeps the objects of trashed classes, which the sender was not shown."""
    before = {item.id: item for item in stored.objects}
    checked: dict[str, AnnotatedObject] = {}
    for number, item in enumerate(objects, 1):
        try:
            if item.id in checked:
                raise BadInput(f"Its id, {item.id!r}, is used twice. Give each object its own id.")
            checked[item.id] = _checked(item, image, classes, before.get(item.id))
        except (BadInput, FewmaskError) as error:
            raise BadInput(f"Object {number}: {error}") from error
    if ignore is not None and ignore != stored.ignore:
        try:
            masks.validate(ignore, image.height, image.width)
        except FewmaskError as error:
            raise BadInput(f"The ignored region: {error}") from error
    kept = list(checked.values())
    for place, item in enumerate(stored.objects):
        if not classes.get(item.class_id) and item.id not in checked:
            kept.insert(place, item)
    return Document.of(kept, ignore, stored.regions if regions is None else _checked_regions(regions, image))


def _checked_regions(regions: Sequence[Box], image: Image) -> list[Region]:
    """In whole pixels, inside the image, and each once."""
    checked = []
    for number, (x0, y0, x1, y1) in enumerate(regions, 1):
        try:
            box = clip_box((round(x0), round(y0), round(x1), round(y1)), image.width, image.height)
        except FewmaskError as error:
            raise BadInput(f"Region {number}: {error}") from error
        checked.append((int(box[0]), int(box[1]), int(box[2]), int(box[3])))
    return list(dict.fromkeys(checked))


def _with_kept_fields(item: AnnotatedObject, before: AnnotatedObject | None) -> AnnotatedObject:
    """A sender that knows nothing of a field cannot lose it. False and empty are stored as None."""
    changes = {}
    for name in _KEPT_IF_LEFT_OUT:
        sent = getattr(item, name)
        value = getattr(before, name, None) if sent is None else sent or None
        if value != sent:
            changes[name] = value
    return item.model_copy(update=changes) if changes else item


def _checked(
    item: AnnotatedObject, image: Image, classes: ClassMap, before: AnnotatedObject | None
) -> AnnotatedObject:
    item = _with_kept_fields(item, before)
    if item == before:
        return item
    if item.class_id not in classes:
        raise BadInput(f"This project has no class {item.class_id}. Add the class first, or pick another.")
    changes: dict[str, object] = {}
    if before is not None and classes.get(before.class_id) == item.class_id:
        # Remembering the class from before a merge is what lets the merge be undone.
        changes["class_id"] = before.class_id
    if item.box is not None:
        changes["box"] = tuple(map(float, clip_box(item.box, image.width, image.height)))
    for point in item.points:
        check_point(point, image.width, image.height)
    if item.mask is None:
        if item.box is None and not item.points:
            raise BadInput("It marks nothing. Give it a box, a point or a mask.")
        return item.model_copy(update=changes).without_mask()
    masks.validate(item.mask, image.height, image.width)
    if item.state == "suggested":
        return item.model_copy(
            update=changes | {"origin": item.origin if item.origin == "corrected" else None}
        )
    origin = item.origin or ("accepted" if item.model else "drawn")
    return item.model_copy(update=changes | {"state": "confirmed", "origin": origin})
