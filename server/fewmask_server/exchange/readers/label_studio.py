"""Label Studio's JSON export: a list of tasks, whose shapes are in percent of the image's size."""

import math
import posixpath
import re
from contextlib import suppress
from functools import partial
from typing import Annotated, Any
from urllib.parse import unquote

import numpy as np
from pydantic import BaseModel, Field

from fewmask_ml.geometry import Point
from fewmask_ml.masks import Mask, Patch
from fewmask_server.errors import BadInput
from fewmask_server.exchange.importing.reading import Reading
from fewmask_server.exchange.importing.sources import SourceFile
from fewmask_server.exchange.labels import ClassRef, Drawing
from fewmask_server.exchange.readers.parsing import (
    Coordinate,
    Label,
    Length,
    declared_size,
    json_items,
    require,
)
from fewmask_server.exchange.readers.shapes import ellipse, fill_coco, upright_box
from fewmask_server.images.names import is_image_name

_SHAPES = ("rectangle", "polygon", "brush", "magicwand", "keypoint", "ellipse")
_PLACES = {"x", "points", "rle", "imageDataURL", "vertices", "sequence"}
"""A result with one of these marks a region."""
_UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}-")
_DAMAGED = "Its brush strokes are damaged, or are for an image of another size: export it again."


class _Result(BaseModel):
    id: Label | None = None
    type: str
    value: dict[str, Any] = {}
    is_positive: bool | None = None
    original_width: Length | None = None
    original_height: Length | None = None


class _Annotation(BaseModel):
    result: list[_Result] = []
    was_cancelled: bool = False
    ground_truth: bool = False
    updated_at: str | None = None


class _Task(BaseModel):
    data: dict[str, Any]
    annotations: list[_Annotation] = []


class _Place(BaseModel):
    x: Coordinate
    y: Coordinate
    rotation: Coordinate = 0


class _Rectangle(_Place):
    width: Coordinate
    height: Coordinate


class _Ellipse(_Place):
    radius_x: Coordinate = Field(alias="radiusX")
    radius_y: Coordinate = Field(alias="radiusY")


class _Polygon(BaseModel):
    points: list[tuple[Coordinate, Coordinate]]


class _Brush(BaseModel):
    rle: list[Annotated[int, Field(ge=0, le=255)]]


def read(file: SourceFile, reading: Reading) -> None:
    for number, item in enumerate(json_items(file, "item"), 1):
        with reading.reporter.attempt(file.shown, f"Task {number}: "):
            task = _Task.model_validate(item)
            # Predictions are a model's, and a skipped task says nothing about its image.
            done = [annotation for annotation in task.annotations if not annotation.was_cancelled]
            if not done:
                reading.reporter.note("Label Studio tasks with no annotation stayed unlabelled: {count}.")
                continue
            if len(done) > 1:
                reading.reporter.note(
                    "Tasks with several annotations gave the ground truth or newest: {count}."
                )
            results = max(done[::-1], key=lambda one: (one.ground_truth, one.updated_at or "")).result
            sizes = (declared_size(result.original_width, result.original_height) for result in results)
            image, size = _image_name(task, file, reading), next(filter(None, sizes), None)
            reading.label(file, partial(_draw, results), image=image, size=size)


def _image_name(task: _Task, file: SourceFile, reading: Reading) -> str:
    """From `/data/upload/1/0a1b2c3d-x.jpg`, `/data/local-files/?d=x.jpg` or any address. None is fetched."""
    for value in task.data.values():
        if isinstance(value, str):
            path = unquote(value.partition("?d=")[2] or value.partition("?")[0])
            if is_image_name(path):
                base = posixpath.basename(path)
                if "/upload/" not in path:
                    return path
                with suppress(BadInput):
                    return reading.index.named(base, file.folder).image.name
                return _UPLOAD_PREFIX.sub("", base)
    raise BadInput("It names no image: export a project of images as JSON.")


def _draw(results: list[_Result], drawing: Drawing) -> None:
    # A region drawn with a plain tool has its label in a second result with the same id.
    regions: dict[str | int, list[_Result]] = {}
    for number, result in enumerate(results):
        regions.setdefault(result.id or number, []).append(result)
    # Negative points come last, because each needs its object.
    for key, parts in sorted(regions.items(), key=lambda region: _is_negative(region[1])):
        with drawing.attempt(f"Region {key}"):
            kinds = {part.type.removesuffix("labels"): part for part in parts}
            if kind := next((kind for kind in kinds if kind in _SHAPES), None):
                draw = _add_negative if _is_negative(parts) else _draw_shape
                draw(kind, kinds[kind].value, _label(parts), drawing)
            else:
                is_region = any(_PLACES & part.value.keys() for part in parts)
                require(not is_region, f"Regions of type {parts[0].type!r} are not read: export as COCO.")


def _is_negative(parts: list[_Result]) -> bool:
    return any(part.is_positive is False for part in parts)


def _add_negative(kind: str, value: dict[str, Any], label: ClassRef, drawing: Drawing) -> None:
    """The export does not say which object it corrects: it goes to the nearest box or point of its class."""
    own = [place for place, mark in enumerate(drawing.marks) if mark.label == label and not mark.mask]
    require(
        kind == "keypoint" and own, "It is a negative prompt, with no box or point of its class: delete it."
    )
    _draw_shape(kind, value, label, drawing)
    x, y, _ = drawing.marks.pop().points[0]

    def gap(place: int) -> float:
        mark = drawing.marks[place]
        x0, y0, x1, y1 = mark.box or mark.points[0][:2] * 2
        return math.hypot(max(x0 - x, 0, x - x1), max(y0 - y, 0, y - y1))

    mark = drawing.marks[nearest := min(own, key=gap)]
    drawing.marks[nearest] = mark._replace(points=[*mark.points, Point(x, y, False)])


def _label(parts: list[_Result]) -> ClassRef:
    """Its label, or else the choice that was made for it."""
    for ending in ("labels", "choices", "taxonomy"):
        for names in (part.value.get(part.type) for part in parts if part.type.endswith(ending)):
            if isinstance(names, list) and names:
                return ClassRef(str(names[0][-1] if isinstance(names[0], list) else names[0]))
    return ClassRef()


def _draw_shape(kind: str, value: dict[str, Any], label: ClassRef, drawing: Drawing) -> None:
    def pixels(x: float, y: float) -> tuple[float, float]:
        return round(x * drawing.width / 100, 4), round(y * drawing.height / 100, 4)

    if kind in ("brush", "magicwand"):
        packed = bytes(_Brush.model_validate(value).rle)
        drawing.add_mask(label, Patch(0, 0, _unpack_brush(packed, drawing.height, drawing.width)))
    elif kind == "polygon":
        drawing.add_mask(
            label, fill_coco([[pixels(*xy) for xy in _Polygon.model_validate(value).points]], drawing)
        )
    elif kind == "ellipse":
        oval = _Ellipse.model_validate(value)
        outline = ellipse(pixels(oval.x, oval.y), pixels(oval.radius_x, oval.radius_y), oval.rotation)
        drawing.add_mask(label, fill_coco([outline], drawing))
    elif kind == "rectangle":
        box = _Rectangle.model_validate(value)
        corner = pixels(box.x, box.y)
        far_corner = pixels(box.x + box.width, box.y + box.height)
        drawing.add_prompts(label, upright_box((*corner, *far_corner), corner, box.rotation))
    else:
        place = _Place.model_validate(value)
        drawing.add_prompts(label, points=[Point(*pixels(place.x, place.y))])


def _unpack_brush(packed: bytes, height: int, width: int) -> Mask:
    """RGBA bytes in a bit stream of repeats and literals. A pixel is in if it has any alpha."""
    bits, position = f"{int.from_bytes(packed):0{8 * len(packed)}b}", 0

    def take(count: int) -> int:
        nonlocal position
        position += count
        require(position <= len(bits), _DAMAGED)
        return int(bits[position - count : position], 2)

    total, word_bits = take(32), take(5) + 1
    require(total == 4 * height * width, _DAMAGED)
    length_bits = [take(4) + 1 for _ in range(4)]
    pixels, done = np.zeros(height * width, bool), 0
    while done < total:
        is_repeat = take(1)
        end = min(done + 1 + take(length_bits[take(2)]), total)
        # Byte 4n + 3 is pixel n's alpha.
        if is_repeat:
            pixels[done // 4 : end // 4] = take(word_bits) > 0
        else:
            words = [take(word_bits) for _ in range(done, end)]
            pixels[done // 4 : end // 4] = words[(3 - done) % 4 :: 4]
        done = end
    return pixels.reshape(height, width)
