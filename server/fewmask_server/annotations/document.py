"""The stored form of an image's labels: compressed JSON with a format version."""

import zlib
from collections.abc import Container, Sequence
from typing import Literal, Self

from pydantic import BaseModel
from pydantic_core import from_json, to_json

from fewmask_ml.masks import Rle
from fewmask_server.annotations.schemas import AnnotatedObject, Annotation, Region
from fewmask_server.projects.classes import ClassMap


class Document(BaseModel):
    """Its objects carry the class id that they were saved with, which may since be merged or deleted."""

    format: Literal[1]
    objects: list[AnnotatedObject] = []
    ignore: Rle | None = None
    regions: list[Region] = []

    @classmethod
    def of(cls, objects: list[AnnotatedObject], ignore: Rle | None, regions: Sequence[Region] = ()) -> Self:
        return cls.model_construct(format=1, objects=objects, ignore=ignore, regions=list(regions))

    @classmethod
    def unpack(cls, packed: bytes | None) -> Self:
        return cls.model_validate_json(zlib.decompress(packed)) if packed else cls.of([], None)

    def pack(self) -> bytes:
        return zlib.compress(self.model_dump_json(exclude_defaults=True).encode(), 1)

    def visible(self, classes: ClassMap) -> list[AnnotatedObject]:
        """The objects of live classes, each under the class that it now belongs to."""
        return [
            item if live == item.class_id else item.model_copy(update={"class_id": live})
            for item in self.objects
            if (live := classes.get(item.class_id))
        ]

    def orphans(self, classes: ClassMap) -> list[AnnotatedObject]:
        return [item for item in self.objects if not classes.get(item.class_id)]

    def annotation(self, classes: ClassMap, revision: int, complete: bool) -> Annotation:
        return Annotation.model_construct(
            revision=revision,
            complete=complete,
            ignore=self.ignore,
            regions=self.regions,
            objects=self.visible(classes),
            orphans=self.orphans(classes),
        )


def without_classes(packed: bytes, class_ids: Container[int]) -> bytes | None:
    """The packed document less these classes' objects, or None if it has none. Far quicker than unpacking."""
    fields = from_json(zlib.decompress(packed))
    objects = fields.get("objects", [])
    kept = [item for item in objects if item["class_id"] not in class_ids]
    return zlib.compress(to_json(fields | {"objects": kept}), 1) if len(kept) < len(objects) else None
