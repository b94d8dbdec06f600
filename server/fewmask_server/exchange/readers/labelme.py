"""LabelMe: a JSON file an image. Masks are written as its `mask` shapes, which hold any pixels."""

import base64
import binascii
import math
from typing import Any

import numpy as np
from pydantic import BaseModel, Field

from fewmask_ml import masks
from fewmask_ml.geometry import Point, enclosing
from fewmask_ml.masks import Patch
from fewmask_server.errors import BadInput
from fewmask_server.exchange.formats.labelme import IGNORE
from fewmask_server.exchange.importing.reading import Reading
from fewmask_server.exchange.importing.sources import SourceFile
from fewmask_server.exchange.labels import ClassRef, Drawing
from fewmask_server.exchange.readers.interface import Reader
from fewmask_server.exchange.readers.parsing import Coordinate, Label, Length, declared_size, require
from fewmask_server.exchange.readers.shapes import draw_pillow
from fewmask_server.images.decoding import open_picture

_LINE_WIDTH = 10
_PROMPTS = ("rectangle", "point", "points")


class _Shape(BaseModel):
    label: Label
    points: list[tuple[Coordinate, Coordinate]] = Field(min_length=1)
    shape_type: str | None = None
    group_id: Label | None = None
    flags: dict[str, Any] | None = None
    mask: str | None = None


class _File(BaseModel):
    shapes: list[Any]
    path: str | None = Field(None, alias="imagePath")
    width: Length | None = Field(None, alias="imageWidth")
    height: Length | None = Field(None, alias="imageHeight")


def read(file: SourceFile, reading: Reading) -> None:
    content = _File.model_validate_json(file.text())

    def draw(drawing: Drawing) -> None:
        # Shapes of one label and one group are one object.
        groups: dict[tuple[str, str | int], list[_Shape]] = {}
        for number, item in enumerate(content.shapes, 1):
            with drawing.attempt(f"Shape {number}"):
                shape = _Shape.model_validate(item)
                group = 0 if shape.label == IGNORE else shape.group_id or number
                groups.setdefault((shape.label, group), []).append(shape)
        for (name, _), shapes in groups.items():
            with drawing.attempt(f"A shape of {name!r}"):
                _draw_object(name, shapes, drawing, reading.max_pixels)

    size = declared_size(content.width, content.height)
    reading.label(file, "labelme", draw, image=content.path, size=size, own_name_first=True)


def _draw_object(name: str, shapes: list[_Shape], drawing: Drawing, max_pixels: int) -> None:
    areas = [shape for shape in shapes if shape.shape_type not in _PROMPTS or name == IGNORE]
    if areas:
        patch = masks.union(_pixels(shape, drawing, max_pixels) for shape in areas)
        if name == IGNORE:
            drawing.ignore = drawing.encode(patch)
        else:
            drawing.add_mask(ClassRef(name), patch)
        return
    corners = [(x, y, x, y) for shape in shapes if shape.shape_type == "rectangle" for x, y in shape.points]
    points = [
        Point(x, y, not (shape.flags or {}).get("negative"))
        for shape in shapes
        if shape.shape_type != "rectangle"
        for x, y in shape.points
    ]
    drawing.add_prompts(ClassRef(name), enclosing(corners) if corners else None, points)


def _pixels(shape: _Shape, drawing: Drawing, max_pixels: int) -> Patch:
    kind, points = shape.shape_type or "polygon", shape.points
    if kind == "mask":
        return Patch(int(points[0][0]), int(points[0][1]), _decoded(shape.mask or "", max_pixels))
    if kind in ("line", "linestrip"):
        return draw_pillow(points, _LINE_WIDTH, drawing, lambda pen, xy: pen.line(xy, 1, _LINE_WIDTH))
    if kind == "circle":
        require(len(points) == 2, "A circle needs its centre and one more point: draw it again.")
        (x, y), radius = points[0], math.dist(*points)
        corners = [(x - radius, y - radius), (x + radius, y + radius)]
        return draw_pillow(corners, 0, drawing, lambda pen, xy: pen.ellipse(xy, 1, 1))
    if kind == "rectangle":
        x0, y0, x1, y1 = enclosing((x, y, x, y) for x, y in points)
        return draw_pillow([(x0, y0), (x1, y1)], 0, drawing, lambda pen, xy: pen.rectangle(xy, 1, 1))
    require(
        kind in ("polygon", "oriented_rectangle"), f"Shapes of type {kind!r} are not read: use a polygon."
    )
    require(len(points) > 2, "The polygon has fewer than three corners: draw it again.")
    return draw_pillow(points, 0, drawing, lambda pen, xy: pen.polygon(xy, 1, 1))


def _decoded(text: str, max_pixels: int) -> masks.Mask:
    try:
        data = base64.b64decode(text)
    except (binascii.Error, ValueError) as error:
        raise BadInput("Its mask is not base64: save the file again in LabelMe.") from error
    pixels = np.asarray(open_picture(data, max_pixels), bool)
    return pixels if pixels.ndim == 2 else pixels[..., 0]


READER = Reader(["json:shapes", "json:imagePath"], read)
