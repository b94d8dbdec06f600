"""How large each class's masks are. It reads a sample, so the cost does not grow with the project."""

from collections import defaultdict

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from fewmask_ml import masks
from fewmask_server.annotations.batches import in_batches
from fewmask_server.annotations.document import Document
from fewmask_server.annotations.tables import ClassUse, Labels
from fewmask_server.dashboard.schemas import ClassSize
from fewmask_server.images.tables import Image
from fewmask_server.projects.classes import ClassMap, class_map

_IMAGES_A_CLASS = 100
_MOST_IMAGES = 500
_MOST_CLASSES = 200


def class_sizes(session: Session, project_id: int) -> list[ClassSize]:
    classes = class_map(session, project_id)
    areas: defaultdict[int, list[int]] = defaultdict(list)
    sample = select(Labels.document).where(Labels.image_id.in_(_sample(session, project_id, classes)))
    for packed in session.scalars(sample):
        for item in Document.unpack(packed).visible(classes):
            if item.is_confirmed and item.mask:
                areas[item.class_id].append(masks.area(item.mask))
    return [_summary(class_id, areas[class_id]) for class_id in sorted(areas)]


def _sample(session: Session, project_id: int, classes: ClassMap) -> list[int]:
    """The newest images with masks of each class, taken in turns so that a rare class gets its share."""
    objects = Image.mask_count + Image.weak_count + Image.suggested_count
    newest = (
        select(ClassUse.image_id, objects.label("objects"))
        .join(Image, Image.id == ClassUse.image_id)
        .where(ClassUse.project_id == project_id, ClassUse.mask_count > 0, Image.deleted_at.is_(None))
        .order_by(ClassUse.image_id.desc())
        .limit(_IMAGES_A_CLASS)
    )
    stored_ids = [stored for stored, live in classes.items() if live][:_MOST_CLASSES]
    turns = sorted(
        (turn, row.image_id, row.objects)
        for stored in stored_ids
        for turn, row in enumerate(session.execute(newest.where(ClassUse.class_id == stored)))
    )
    objects_of = {image_id: count for _, image_id, count in turns}
    return next(in_batches(objects_of, objects_of.__getitem__, _MOST_IMAGES), [])


def _summary(class_id: int, areas: list[int]) -> ClassSize:
    small, median, large = np.percentile(areas, (10, 50, 90), method="nearest").tolist()
    return ClassSize(class_id=class_id, measured=len(areas), small=small, median=median, large=large)
