"""A project's labels as the ML code takes them, and which of them are kept out of training."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from sqlalchemy import ColumnElement, Row, func, or_, select, text
from sqlalchemy.orm import Session

from fewmask_ml.geometry import Point
from fewmask_ml.pool import LabelledObject, Pool, Sample
from fewmask_server.annotations.document import Document
from fewmask_server.annotations.schemas import AnnotatedObject, ImageState
from fewmask_server.annotations.tables import Labels
from fewmask_server.context import Context
from fewmask_server.images.files import load_view, view_version
from fewmask_server.images.tables import LIVE, MASKED, WEAK, Image
from fewmask_server.models.schemas import PoolCounts
from fewmask_server.projects.classes import class_map

CHECKED_FROM = 20
"""With fewer masked images than this, none can be spared."""
# One video or one patient can put most of a small project on the held-out side.
_MOST_HELD_OUT = 0.75
_PAGE = 500
NOT_SENT_BACK = Image.state != ImageState.REJECTED.value
_LABELLED = or_(Image.complete, Image.mask_count > 0, Image.weak_count > 0)


@dataclass(frozen=True)
class StoredImage:
    id: int
    revision: int
    held_out: bool
    complete: bool
    objects: Sequence[AnnotatedObject]
    """Suggestions included."""
    sample: Sample


def stored_images(
    context: Context, project_id: int, *conditions: ColumnElement[bool]
) -> Iterator[StoredImage]:
    """In pages, with no session open between them. Work that a reviewer sent back is left out."""
    query = (
        select(Image.id, Image.revision, Image.held_out, Image.complete, Image.width, Image.height)
        .add_columns(Image.view_key, Labels.document)
        .outerjoin(Labels, Labels.image_id == Image.id)
        .where(Image.project_id == project_id, text(LIVE), NOT_SENT_BACK, *conditions)
        .order_by(Image.id)
        .limit(_PAGE)
    )
    last = 0
    while True:
        with context.database.read() as session:
            classes = class_map(session, project_id)
            rows = session.execute(query.where(Image.id > last)).all()
        if not rows:
            return
        for row in rows:
            document = Document.unpack(row.document)
            objects = document.visible(classes)
            sample = _sample(context, row, document, objects)
            yield StoredImage(row.id, row.revision, row.held_out, row.complete, objects, sample)
        last = rows[-1].id


def _sample(context: Context, row: Row[Any], document: Document, objects: list[AnnotatedObject]) -> Sample:
    labels = [_label(item) for item in objects if item.is_label]
    # A suggestion that was neither confirmed nor deleted may be a real object, so it is not background.
    undecided = any(item.mask and not item.is_label for item in objects)
    load = partial(load_view, context.storage, row.view_key)
    key = view_version(row.view_key)
    return Sample(key, row.width, row.height, load, labels, row.complete and not undecided, document.ignore)


def _label(item: AnnotatedObject) -> LabelledObject:
    points = [Point(x, y, bool(positive)) for x, y, positive in item.points]
    if not item.is_confirmed:
        return LabelledObject(item.class_id, item.box, points)
    made_by = None if item.origin in ("corrected", "drawn") else item.model
    return LabelledObject(item.class_id, item.box, points, item.mask, made_by)


def build_pool(context: Context, project_id: int) -> tuple[Pool, dict[str, int]]:
    """The pool in a fixed order that is as good as random, and the image id of each sample's key."""
    images = [
        image
        for image in stored_images(context, project_id, _LABELLED)
        if image.sample.objects or image.sample.complete
    ]
    # Of equal pixels under two names, one on each side, neither may be trained on.
    held_keys = {image.sample.key for image in images if image.held_out}
    samples = sorted((image.sample for image in images), key=lambda sample: sample.key)
    masked = [sample for sample in samples if sample.has_masks]
    if not holds_out(len(masked), sum(sample.key in held_keys for sample in masked)):
        held_keys = set()
    training = [sample for sample in samples if sample.key not in held_keys]
    held_out = {sample.key: sample for sample in samples if sample.key in held_keys}
    scorable = [sample for sample in held_out.values() if sample.has_masks or sample.fully_masked]
    class_ids = sorted({labelled.class_id for sample in training for labelled in sample.objects})
    return Pool(training, class_ids, scorable), {image.sample.key: image.id for image in images}


def holds_out(masked_images: int, held_out_masked_images: int) -> bool:
    return masked_images >= CHECKED_FROM and held_out_masked_images <= masked_images * _MOST_HELD_OUT


def count_images(session: Session, project_id: int, where: str, *conditions: ColumnElement[bool]) -> int:
    query = select(func.count()).select_from(Image).where(Image.project_id == project_id, text(where))
    return session.scalars(query.where(NOT_SENT_BACK, *conditions)).one()


def pool_counts(session: Session, project_id: int) -> PoolCounts:
    return PoolCounts(
        images=count_images(session, project_id, LIVE),
        masked_images=count_images(session, project_id, MASKED),
        weak_images=count_images(session, project_id, WEAK, Image.mask_count == 0),
        held_out_masked_images=count_images(session, project_id, MASKED, Image.held_out.is_(True)),
        checked_from=CHECKED_FROM,
    )
