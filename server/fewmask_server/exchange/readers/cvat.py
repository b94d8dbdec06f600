"""CVAT's XML 1.1, for images or for video, read an image or a track at a time."""

import posixpath
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from typing import Annotated, Any
from xml.etree.ElementTree import Element

import numpy as np
from pydantic import BaseModel, BeforeValidator, Field

from fewmask_ml import masks
from fewmask_ml.geometry import Box, Point, enclosing
from fewmask_ml.masks import Patch
from fewmask_server.errors import BadInput
from fewmask_server.exchange.importing.pairing import Match
from fewmask_server.exchange.importing.reading import Reading
from fewmask_server.exchange.importing.sources import SourceFile
from fewmask_server.exchange.labels import ClassRef, Drawing
from fewmask_server.exchange.readers.class_lists import is_class
from fewmask_server.exchange.readers.cvat_tracks import NOT_TAKEN, TRACK, UNKNOWN, Clips, Shape
from fewmask_server.exchange.readers.parsing import Coordinate, Length, declared_size, require, xml_events
from fewmask_server.exchange.readers.shapes import ellipse, fill_coco, upright_box, with_boxes
from fewmask_server.exchange.spool import Spool

_AREAS = ("mask", "polygon", "ellipse")


def _split_points(text: Any) -> list[list[str]]:
    return [pair.split(",") for pair in text.split(";") if pair.strip()]


class _Image(BaseModel):
    name: str
    subset: str = ""
    width: Length | None = None
    height: Length | None = None


class _Shape(BaseModel):
    label: str
    z_order: int = 0
    group_id: int = 0
    rotation: Coordinate = 0


class _Box(_Shape):
    xtl: Coordinate
    ytl: Coordinate
    xbr: Coordinate
    ybr: Coordinate


class _Points(_Shape):
    points: Annotated[list[tuple[Coordinate, Coordinate]], BeforeValidator(_split_points)]


class _Ellipse(_Shape):
    cx: Coordinate
    cy: Coordinate
    rx: Coordinate
    ry: Coordinate


class _Mask(_Shape):
    rle: Annotated[list[Annotated[int, Field(ge=0)]], BeforeValidator(lambda text: text.split(","))]
    """Row by row within the box, starting with background."""
    left: Coordinate
    top: Coordinate
    width: Length
    height: Length


def read(file: SourceFile, reading: Reading) -> None:
    with Spool[Shape](tuple[str, dict[str, str]]) as spool:
        _read_elements(file, reading, clips := Clips(file, reading, spool))
        for clip in clips.found():
            reading.reporter.note(NOT_TAKEN, len(clip.not_taken))
            for name, shapes in clip.pages():
                reading.label(file, partial(_draw, shapes), image=name, size=clip.size)


def _read_elements(file: SourceFile, reading: Reading, clips: Clips) -> None:
    events = xml_events(file)
    _, root = next(events)
    for event, element in events:
        if event == "end" and element.tag == "meta":
            clips.meta = element
            reading.declare(
                ClassRef(name.text)
                for name in element.iterfind(".//labels/label/name")
                if name.text and is_class(name.text, -1)
            )
        elif event == "end" and element.tag == "image":
            with reading.reporter.attempt(file.shown):
                image = _Image.model_validate(element.attrib)
                size = declared_size(image.width, image.height)
                if found := _image(image, file, reading):
                    reading.label(file, partial(_draw, element), image=found, size=size)
            root.clear()
        elif event == "end" and element.tag == "track":
            clips.add(element)
            root.clear()


def _image(image: _Image, file: SourceFile, reading: Reading) -> str | Match | None:
    """A project's images lie in a folder for each subset, and a video's frames go by their numbers."""
    if not reading.manifests.over(file):
        with suppress(BadInput):
            return reading.index.named(posixpath.join(image.subset, image.name), file.folder)
    frame, videos = re.fullmatch(r"frame_(\d+)", image.name), reading.index.videos
    if not frame or len(videos) != 1:
        return image.name
    if name := videos[0].frames.get(int(frame[1])):
        return name
    reading.reporter.note(NOT_TAKEN)
    return None


def _draw(image: Iterable[Element], drawing: Drawing) -> None:
    shapes = []
    for number, element in enumerate(image, 1):
        with drawing.attempt(f"Shape {number}"):
            require(element.tag != UNKNOWN, "It lies between keyframes of unlike shapes: draw it there.")
            if element.tag != "tag":
                known = element.tag in (*_AREAS, "box", "points")
                require(known, f"A {element.tag} marks no area: draw it as a polygon or a mask.")
                shapes.append((_Shape.model_validate(element.attrib), number, element))
    # Shapes of one label and one group are one object.
    groups: dict[tuple[str, int], list[Element]] = {}
    for shape, number, element in sorted(shapes, key=lambda entry: entry[0].z_order):
        groups.setdefault((shape.label, shape.group_id or -number), []).append(element)
    for (name, _), elements in groups.items():
        with drawing.attempt(f"A {elements[0].tag} of {name!r}"):
            drawn, boxes = len(drawing.marks), [_box(element) for element in elements if element.tag == "box"]
            if patches := [_pixels(element, drawing) for element in elements if element.tag in _AREAS]:
                patch = masks.union(with_boxes(patches, boxes, drawing))
                if is_class(name, -1):
                    drawing.add_mask(ClassRef(name), patch)
                else:
                    drawing.erase(patch)
            else:
                drawing.add_prompts(ClassRef(name), enclosing(boxes) if boxes else None, _points(elements))
            if len(drawing.marks) > drawn:
                drawing.marks[-1] = drawing.marks[-1]._replace(track=elements[0].get(TRACK))


def _points(elements: Iterable[Element]) -> list[Point]:
    clicked = (_Points.model_validate(element.attrib) for element in elements if element.tag == "points")
    return [Point(x, y) for each in clicked for x, y in each.points]


def _box(element: Element) -> Box:
    box = _Box.model_validate(element.attrib)
    centre = (box.xtl + box.xbr) / 2, (box.ytl + box.ybr) / 2
    return upright_box((box.xtl, box.ytl, box.xbr, box.ybr), centre, box.rotation)


def _pixels(element: Element, drawing: Drawing) -> Patch:
    if element.tag == "polygon":
        return fill_coco([_Points.model_validate(element.attrib).points], drawing)
    if element.tag == "ellipse":
        oval = _Ellipse.model_validate(element.attrib)
        return fill_coco([ellipse((oval.cx, oval.cy), (oval.rx, oval.ry), oval.rotation)], drawing)
    mask = _Mask.model_validate(element.attrib)
    fits = (
        max(abs(mask.left), mask.width) <= 2 * drawing.width
        and max(abs(mask.top), mask.height) <= 2 * drawing.height
    )
    require(fits, "It reaches far outside the image: export it again.")
    if sum(mask.rle) == (mask.width + 1) * (mask.height + 1):  # Older releases left out the last pixel.
        mask.width, mask.height = mask.width + 1, mask.height + 1
    require(sum(mask.rle) == mask.width * mask.height, "Its runs do not fill its box: export it again.")
    pixels = np.repeat(np.arange(len(mask.rle)) % 2 == 1, mask.rle).reshape(mask.height, mask.width)
    return Patch(int(mask.left), int(mask.top), pixels)
