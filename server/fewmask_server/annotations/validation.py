"""Checks objects against their image, and brings them into their one stored form."""

from collections.abc import Sequence

from fewmask_ml import masks
from fewmask_ml.errors import FewmaskError
from fewmask_ml.geometry import check_point, clip_box
from fewmask_server.annotations.document import Document
from fewmask_server.annotations.schemas import AnnotatedObject
from fewmask_server.errors import BadInput
from fewmask_server.images.tables import Image
from fewmask_server.projects.classes import ClassMap


def checked_document(
    objects: Sequence[AnnotatedObject],
    ignore: masks.Rle | None,
    image: Image,
    classes: ClassMap,
    stored: Document,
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
    return Document.of(kept, ignore)


def _checked(
    item: AnnotatedObject, image: Image, classes: ClassMap, before: AnnotatedObject | None
) -> AnnotatedObject:
    if item == before:
        return item
    if item.class_id not in classes:
        raise BadInput(f"This project has no class {item.class_id}. Add the class first, or pick another.")
    changes: dict[str, object] = {}
    if before is not None and classes.get(before.class_id) == item.class_id:
        # Remembering the class from before a merge is what lets the merge be undone.
        changes["class_id"] = before.class_id
    changes["crowd"] = (before.crowd if before and item.crowd is None else item.crowd) or None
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
