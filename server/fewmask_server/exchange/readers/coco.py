"""COCO JSON: polygons, both run-length forms, and boxes alone. Read and written as a stream."""

from functools import partial
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, BeforeValidator, Field

from fewmask_ml import masks, runlength
from fewmask_ml.masks import Rle
from fewmask_server.exchange.importing.reading import Reading
from fewmask_server.exchange.importing.sources import SourceFile
from fewmask_server.exchange.labels import ClassRef, Drawing, Mark
from fewmask_server.exchange.readers.interface import Reader
from fewmask_server.exchange.readers.parsing import (
    Coordinate,
    Label,
    Length,
    declared_size,
    json_items,
    json_keys,
    require,
)
from fewmask_server.exchange.readers.shapes import fill_coco, pairs
from fewmask_server.exchange.spool import Spool

Key = Annotated[
    Label, BeforeValidator(lambda id_: int(id_) if type(id_) is float and id_.is_integer() else id_)
]
"""An id: 1, 1.0 and "1" are the same."""


class _Category(BaseModel):
    id: Key
    name: Label | None = None


class _Runs(BaseModel):
    size: tuple[Length, Length]
    counts: str | list[Annotated[int, Field(ge=0, le=2**40)]]


class _Image(BaseModel):
    id: Key
    file_name: Label
    width: Length | None = None
    height: Length | None = None
    ignore_mask: _Runs | None = None
    """Our own addition."""


class _Owner(BaseModel):
    image_id: Key


class _Annotation(BaseModel):
    category_id: Key
    bbox: list[Coordinate] | None = None
    segmentation: _Runs | list[list[Coordinate]] | list[Coordinate] | None = None


def read(file: SourceFile, reading: Reading) -> None:
    classes = {
        entry.id: _class(entry)
        for entry in map(_Category.model_validate, json_items(file, "categories.item"))
    }
    with Spool(dict[str, Any]) as annotations, Spool(_Image) as images:
        for item in json_items(file, "images.item"):
            image = _Image.model_validate(item)
            images.add(image.id, image)
        require(images.list_keys(), "It has no list of images, which COCO needs: export it again.")
        for item in json_items(file, "annotations.item"):
            annotations.add(_Owner.model_validate(item).image_id, item)
        require(
            annotations.list_keys() or "annotations" in json_keys(file),
            "It lists images, but no annotations.",
        )
        reading.declare(classes.values())
        for key in images.list_keys():
            image, *twins = images.get(key)
            with reading.reporter.attempt(file.shown):
                require(not twins, f"Several images have the id {key}: give each its own.")
                draw = partial(_draw, image, annotations.get(key), classes)
                size = declared_size(image.width, image.height)
                reading.label(file, "coco", draw, image=image.file_name, size=size)
        for key in sorted(set(annotations.list_keys()) - set(images.list_keys())):
            reading.reporter.leave_out(
                file.shown, f"Annotations name image id {key}, which it does not list."
            )


def _class(category: _Category) -> ClassRef:
    if len(category.id) < 10 and category.id.removeprefix("-").isdecimal():
        return ClassRef(category.name or None, "coco", int(category.id))
    return ClassRef(category.name or category.id)


def _draw(image: _Image, items: list[dict[str, Any]], classes: dict[str, ClassRef], drawing: Drawing) -> None:
    drawing.ignore = _run_length(image.ignore_mask, drawing) if image.ignore_mask else None
    for item in items:
        with drawing.attempt(f"Annotation {item.get('id', '')}".strip()):
            annotation = _Annotation.model_validate(item)
            known = annotation.category_id in classes or not classes
            require(
                known, f"Its category, {annotation.category_id}, is not listed: add it to the categories."
            )
            label = classes.get(annotation.category_id) or _class(_Category(id=annotation.category_id))
            if mask := _mask(annotation.segmentation, drawing):
                drawing.marks.append(Mark(label, mask=mask))
                continue
            box = annotation.bbox or []
            require(len(box) == 4, "It has neither a mask nor a box of four numbers: give it one.")
            drawing.add_prompts(label, (box[0], box[1], box[0] + box[2], box[1] + box[3]))


def _mask(segmentation: _Runs | list[list[float]] | list[float] | None, drawing: Drawing) -> Rle | None:
    """None where it is missing or empty, which is how tools write a box alone."""
    if isinstance(segmentation, _Runs):
        rle = _run_length(segmentation, drawing) if segmentation.counts else None
        return rle if rle and masks.area(rle) else None
    nested = [part for part in segmentation or [] if isinstance(part, list)]
    flat = [part for part in segmentation or [] if not isinstance(part, list)]
    polygons = [pairs(part) for part in [*nested, flat] if len(part) >= 6]
    patch = fill_coco(polygons, drawing) if polygons else None
    return drawing.encode(patch) if patch and patch.pixels.size else None


def _run_length(runs: _Runs, drawing: Drawing) -> Rle:
    if isinstance(runs.counts, str):
        rle: Rle = {"size": list(runs.size), "counts": runs.counts}
    else:
        require(runs.counts and max(runs.counts) < 2**32, "Its run lengths are not valid: encode it again.")
        rle = runlength.pack(np.array(runs.counts, np.int64), *runs.size)
    masks.validate(rle, drawing.height, drawing.width)
    return rle


READER = Reader(["json:images", "json:annotations", "json:categories"], read)
