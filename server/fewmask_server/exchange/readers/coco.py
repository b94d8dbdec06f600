"""COCO JSON, read as a stream: polygons, run lengths, boxes alone, panoptic, and SAM's file an image."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import Annotated, Any
from urllib.parse import quote

import numpy as np
from pydantic import (
    AliasChoices,
    AliasPath,
    BaseModel,
    BeforeValidator,
    Field,
    ValidationError,
    WrapValidator,
)

from fewmask_ml import masks, runlength
from fewmask_ml.mask_files.pixels import read_masks
from fewmask_ml.mask_files.values import channels
from fewmask_ml.masks import Rle
from fewmask_server.errors import BadInput
from fewmask_server.exchange.importing.reading import Reading
from fewmask_server.exchange.importing.sources import SourceFile
from fewmask_server.exchange.labels import ClassRef, Drawing, Mark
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
    id: Key = Field(validation_alias=AliasChoices("id", "image_id"))
    file_name: Label
    width: Length | None = None
    height: Length | None = None
    ignore_mask: _Runs | None = None
    """Our own addition."""


class _Owner(BaseModel):
    image_id: Key


def _or_none(value: object, validate: Callable[[object], str | None]) -> str | None:
    """The field is no part of COCO, so whatever else a file has under its name is no mistake."""
    try:
        return validate(value)
    except ValidationError:
        return None


class _Annotation(BaseModel):
    category_id: Key | None = None
    iscrowd: bool | None = None
    track_id: Annotated[Key | None, WrapValidator(_or_none)] = Field(
        default=None, validation_alias=AliasChoices("track_id", AliasPath("attributes", "track_id"))
    )
    """TAO has it here, and CVAT among the attributes."""
    bbox: list[Coordinate] | None = None
    segmentation: _Runs | list[list[Coordinate]] | list[Coordinate] | list[_Runs] | None = None


class _Panoptic(BaseModel):
    file_name: str
    segments_info: list[dict[str, Any]]


def read(file: SourceFile, reading: Reading) -> None:
    classes = {
        entry.id: _class(entry)
        for entry in map(_Category.model_validate, json_items(file, "categories.item"))
    }
    with Spool(dict[str, Any]) as annotations, Spool(_Image) as images:
        for item in json_items(file, "images.item"):
            image = _Image.model_validate(item)
            images.add(image.id, image)
        only = (
            None if images.list_keys() else next(map(_Image.model_validate, json_items(file, "image")), None)
        )
        if only:
            images.add(only.id, only)
        require(images.list_keys(), "It has no list of images, which COCO needs: export it again.")
        for item in json_items(file, "annotations.item"):
            annotations.add(only.id if only else _Owner.model_validate(item).image_id, item)
        require(
            annotations.list_keys() or "annotations" in json_keys(file),
            "It lists images, but no annotations.",
        )
        reading.declare(classes.values())
        is_label_studios = cache(lambda: "Label Studio" in json_items(file, "info.contributor"))

        def draw(image: _Image, drawing: Drawing) -> None:
            require(
                not (drawing.unturned and is_label_studios()),
                "Label Studio's COCO mixes a rotated photo's two sizes: export the project as JSON instead.",
            )
            drawing.ignore = _run_length(image.ignore_mask, drawing) if image.ignore_mask else None
            for entry in annotations.get(image.id):
                for item in _segments(entry, file, reading) if "segments_info" in entry else [entry]:
                    with drawing.attempt(f"Annotation {item.get('id', '')}".strip()):
                        _draw(_Annotation.model_validate(item), classes, drawing)

        for key in images.list_keys():
            image, *twins = images.get(key)
            with reading.reporter.attempt(file.shown):
                require(not twins, f"Several images have the id {key}: give each its own.")
                size = declared_size(image.width, image.height)
                reading.label(file, partial(draw, image), image=image.file_name, size=size)
        for key in sorted(set(annotations.list_keys()) - set(images.list_keys())):
            reading.reporter.leave_out(
                file.shown, f"Annotations name image id {key}, which it does not list."
            )


def _segments(entry: dict[str, Any], file: SourceFile, reading: Reading) -> Iterator[dict[str, Any]]:
    """A panoptic annotation's, each with its pixels from a picture whose colours are their ids."""
    panoptic = _Panoptic.model_validate(entry)
    picture = reading.neighbours.called(file, panoptic.file_name)
    if picture is None:
        raise BadInput(f"Its panoptic picture, {panoptic.file_name!r}, is missing: import the two together.")
    reading.formats[picture] = "coco"
    runs = next(read_masks(picture.read(), reading.max_pixels, exact=True))
    found = {int.from_bytes(bytes(channels(value)), "little"): rle for value, rle in runs.masks(runs.values)}
    return (segment | {"segmentation": found.get(segment.get("id", 0))} for segment in panoptic.segments_info)


def _class(category: _Category) -> ClassRef:
    if len(category.id) < 10 and category.id.removeprefix("-").isdecimal():
        return ClassRef(category.name or None, "coco", int(category.id))
    return ClassRef(category.name or category.id)


def _draw(annotation: _Annotation, classes: dict[str, ClassRef], drawing: Drawing) -> None:
    category = annotation.category_id
    require(
        category in classes or not classes,
        f"Its category, {category}, is not listed: add it to the categories.",
    )
    label = classes.get(category) or _class(_Category(id=category)) if category else ClassRef()
    if mask := _mask(annotation.segmentation, drawing):
        drawing.marks.append(Mark(label, mask=mask))
    else:
        box = annotation.bbox or []
        require(len(box) == 4, "It has neither a mask nor a box of four numbers: give it one.")
        _require_pixels(box)
        drawing.add_prompts(label, (box[0], box[1], box[0] + box[2], box[1] + box[3]))
    # Trackers write -1 for what they have not matched.
    track = (
        None if annotation.track_id in (None, "", "-1") else f"coco-{quote(annotation.track_id or '')}"[:100]
    )
    drawing.marks[-1] = drawing.marks[-1]._replace(crowd=bool(annotation.iscrowd), track=track)


def _mask(segmentation: _Runs | Sequence[list[float] | float | _Runs] | None, drawing: Drawing) -> Rle | None:
    """None where it is missing or empty, which is how tools write a box alone."""
    parts = [segmentation] if isinstance(segmentation, _Runs) else segmentation or []
    if runs := [_run_length(part, drawing) for part in parts if isinstance(part, _Runs) and part.counts]:
        rle = runs[0] if len(runs) == 1 else drawing.encode(masks.union(map(masks.decode_patch, runs)))
        return rle if masks.area(rle) else None
    lists = [part for part in parts if isinstance(part, list)]
    flat = [part for part in parts if isinstance(part, float)]
    if lists and all(len(part) == 2 for part in lists):  # One polygon, a corner at a time.
        lists, flat = [], [number for part in lists for number in part]
    polygons = [part for part in [*lists, flat] if len(part) >= 6]
    if not polygons:
        return None
    _require_pixels([number for part in polygons for number in part])
    patch = fill_coco(list(map(pairs, polygons)), drawing)
    return drawing.encode(patch) if patch.pixels.size else None


def _require_pixels(numbers: list[float]) -> None:
    require(
        max(numbers) > 1 or all(number.is_integer() for number in numbers),
        "Its coordinates all lie between 0 and 1: multiply them by the image's width and height.",
    )


def _run_length(runs: _Runs, drawing: Drawing) -> Rle:
    if isinstance(runs.counts, str):
        rle: Rle = {"size": list(runs.size), "counts": runs.counts}
    else:
        require(runs.counts and max(runs.counts) < 2**32, "Its run lengths are not valid: encode it again.")
        rle = runlength.pack(np.array(runs.counts, np.int64), *runs.size)
    masks.validate(rle, drawing.height, drawing.width)
    return rle
