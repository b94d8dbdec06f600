"""LabelMe: a JSON file an image. Masks are written as its `mask` shapes, which hold any pixels."""

import base64
import binascii
import io
import math
import posixpath
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import IO, Any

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
from fewmask_server.exchange.names import stem, suffix
from fewmask_server.exchange.problems import tolerating
from fewmask_server.exchange.readers.parsing import (
    Coordinate,
    Label,
    Length,
    declared_size,
    json_keys,
    require,
)
from fewmask_server.exchange.readers.shapes import draw_pillow, with_boxes
from fewmask_server.images.decoding import open_picture

_BACKGROUND = "_background_"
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
    picture: str | None = Field(None, alias="imageData")
    path: str | None = Field(None, alias="imagePath")
    width: Length | None = Field(None, alias="imageWidth")
    height: Length | None = Field(None, alias="imageHeight")


def embedded_images(files: Sequence[SourceFile], image_names: Collection[str]) -> Iterator[SourceFile]:
    """The images that LabelMe files hold in themselves, and that came in no other way."""
    known = {stem(posixpath.basename(name)) for name in image_names}
    for file in files:
        if suffix(file.name) == ".json" and stem(file.base) not in known:
            with tolerating():  # Reading its labels reports what is wrong.
                if next(json_keys(file)) in ("version", "flags", "shapes"):
                    content = _File.model_validate_json(file.text())
                    base = posixpath.basename((content.path or "").replace("\\", "/"))
                    if content.picture and stem(base) not in known:
                        name = stem(file.name) + (suffix(base) or ".png")
                        yield replace(
                            file, name=name, size=len(content.picture), open=partial(_picture, file)
                        )


def _picture(file: SourceFile) -> IO[bytes]:
    return io.BytesIO(base64.b64decode(_File.model_validate_json(file.text()).picture or ""))


def read(file: SourceFile, reading: Reading) -> None:
    content = _File.model_validate_json(file.text())

    def draw(drawing: Drawing) -> None:
        # Shapes of one label and one group are one object.
        groups: dict[tuple[str, str | int], list[_Shape]] = {}
        for number, item in enumerate(content.shapes, 1):
            with drawing.attempt(f"Shape {number}"):
                shape = _Shape.model_validate(item)
                group = number if shape.label in (IGNORE, _BACKGROUND) else shape.group_id or number
                groups.setdefault((shape.label, group), []).append(shape)
        for (name, _), shapes in groups.items():
            with drawing.attempt(f"A shape of {name!r}"):
                _draw_object(name, shapes, drawing, reading.max_pixels)

    size = declared_size(content.width, content.height)
    reading.label(file, draw, image=content.path, size=size, own_name_first=True)


def _draw_object(name: str, shapes: list[_Shape], drawing: Drawing, max_pixels: int) -> None:
    """Later shapes are painted over earlier ones, which is how a hole is drawn."""
    is_object = name not in (IGNORE, _BACKGROUND)
    if areas := [
        _pixels(s, drawing, max_pixels) for s in shapes if s.shape_type not in _PROMPTS or not is_object
    ]:
        boxes = [
            enclosing((x, y, x + 1, y + 1) for x, y in s.points)
            for s in shapes
            if s.shape_type == "rectangle"
        ]
        patch = masks.union(with_boxes(areas, boxes, drawing) if is_object and boxes else areas)
        if is_object:
            drawing.add_mask(ClassRef(name), patch)
        else:
            drawing.erase(patch)
        if name == IGNORE:
            drawing.ignore = drawing.encode(
                masks.union([patch, *map(masks.decode_patch, filter(None, [drawing.ignore]))])
            )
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
