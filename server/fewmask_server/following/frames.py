"""Reads a sequence's frames in order from any position, a few at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import ColumnElement, UnaryExpression, and_, func, select

from fewmask_ml.inference import Picture
from fewmask_server.annotations.document import Document
from fewmask_server.annotations.schemas import AnnotatedObject
from fewmask_server.annotations.tables import Labels
from fewmask_server.context import Context
from fewmask_server.following.schemas import Direction
from fewmask_server.images.sources import picture_of
from fewmask_server.images.tables import Image
from fewmask_server.projects.classes import class_map
from fewmask_server.sequences.service import frames_of


class Frame(NamedTuple):
    image_id: int
    position: int
    picture: Picture
    objects: list[AnnotatedObject]


@dataclass(frozen=True)
class Frames:
    context: Context
    project_id: int
    sequence_id: int

    def of_image(self, image_id: int) -> Frame | None:
        return self._first(Image.id == image_id, Image.position.asc())

    def after(self, position: int, direction: Direction, *where: ColumnElement[bool]) -> Iterator[Frame]:
        """Each is read only when it is asked for, so it shows what a person saved a moment ago."""
        order = Image.position.asc() if direction == "forward" else Image.position.desc()
        while frame := self._first(and_(_beyond(position, direction), *where), order):
            yield frame
            position = frame.position

    def count_after(self, position: int, direction: Direction) -> int:
        with self.context.database.read() as session:
            query = select(func.count()).where(frames_of(self.sequence_id), _beyond(position, direction))
            return session.scalars(query).one()

    def _first(self, where: ColumnElement[bool], order: UnaryExpression[int | None]) -> Frame | None:
        query = select(Image, Labels.document).outerjoin(Labels, Labels.image_id == Image.id)
        with self.context.database.read() as session:
            row = session.execute(
                query.where(frames_of(self.sequence_id), where).order_by(order).limit(1)
            ).first()
            if row is None:
                return None
            image, objects = row[0], Document.unpack(row[1]).visible(class_map(session, self.project_id))
        return Frame(image.id, image.position or 0, picture_of(self.context.storage, image), objects)


def _beyond(position: int, direction: Direction) -> ColumnElement[bool]:
    return Image.position > position if direction == "forward" else Image.position < position
