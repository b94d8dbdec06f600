"""Stored labels for training, pre-labelling and export. Trashed images and classes never appear."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, bindparam, select
from sqlalchemy.orm import Session

from fewmask_ml.backbones import STOCK_NAME
from fewmask_ml.geometry import Point, Window
from fewmask_ml.layers import without
from fewmask_ml.masks import Pixels, Rle
from fewmask_ml.pool import LabelledObject, Sample
from fewmask_server.annotations.document import Document
from fewmask_server.annotations.schemas import AnnotatedObject, Annotation, ImageState
from fewmask_server.annotations.tables import Labels
from fewmask_server.database import Database
from fewmask_server.gallery.rows import image_gone
from fewmask_server.images.tables import Image, live_in
from fewmask_server.projects.classes import class_map

HAS_LABELS = (
    Image.complete
    | (Image.mask_count > 0)
    | (Image.weak_count > 0)
    | (Image.state == ImageState.STARTED.value)
)
"""A person has marked something, or said that there is nothing, in the image or in a region."""

_BATCH = 200
_ANNOTATION = (
    select(Image.revision, Image.complete, Labels.document)
    .outerjoin(Labels, Labels.image_id == Image.id)
    .where(Image.id == bindparam("id"))
)


@dataclass(frozen=True)
class ImageLabels:
    image: Image
    objects: list[AnnotatedObject]
    """In stored order, suggestions included."""
    ignore: Rle | None
    regions: Sequence[Window] = ()
    """Those of an unfinished image. A finished one has no use for them."""

    def sample(self, load: Callable[[], Pixels]) -> Sample:
        """What a person stands behind, and nothing that a model only suggested."""
        image = self.image
        objects = [labelled_object(item) for item in self.objects if item.is_label]
        # Objects lie on top of ignored pixels, as on the screen and in exports.
        ignore = self.ignore and without(self.ignore, [each.mask for each in objects if each.mask])
        complete = image.complete or bool(self.regions)
        return Sample(image.sha256, image.width, image.height, load, objects, complete, ignore, self.regions)


def labelled_object(item: AnnotatedObject) -> LabelledObject:
    # Tuned versions draw alike, but stock SAM has a style of its own, which outlasts a few corrections.
    is_the_models = item.origin == "accepted" or (item.origin, item.model) == ("corrected", STOCK_NAME)
    return LabelledObject(
        class_id=item.class_id,
        box=item.box,
        points=tuple(Point(x, y, bool(positive)) for x, y, positive in item.points),
        mask=item.mask if item.is_confirmed else None,
        made_by=item.model if is_the_models else None,
    )


def read_labels(database: Database, project_id: int, *where: ColumnElement[bool]) -> Iterator[ImageLabels]:
    """The project's images that meet `where`, by id, apart from those that a reviewer sent back.

    It reads in short batches, so it holds no transaction and little memory however slow its consumer is.
    """
    query = (
        select(Image, Labels.document)
        .outerjoin(Labels, Labels.image_id == Image.id)
        .where(live_in(project_id), Image.state != ImageState.REJECTED.value, *where)
        .order_by(Image.id)
        .limit(_BATCH)
    )
    last_id = 0
    while True:
        with database.read() as session:
            rows = session.execute(query.where(Image.id > last_id)).all()
            classes = class_map(session, project_id)
        for image, packed in rows:
            document = Document.unpack(packed)
            regions = [] if image.complete else [Window(*region) for region in document.regions]
            yield ImageLabels(image, document.visible(classes), document.ignore, regions)
            last_id = image.id
        if len(rows) < _BATCH:
            return


def read_annotation(session: Session, project_id: int, image_id: int) -> Annotation:
    # One statement, so that the revision is that of these very objects.
    row = session.connection().execute(_ANNOTATION, {"id": image_id}).first()
    if row is None:
        raise image_gone()
    return Document.unpack(row.document).annotation(
        class_map(session, project_id), row.revision, row.complete
    )
