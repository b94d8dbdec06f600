"""CVAT for images 1.1: one XML file, read and written an image at a time."""

from functools import partial
from itertools import count
from typing import Annotated, Any
from xml.etree.ElementTree import Element, SubElement

import numpy as np
from pydantic import BaseModel, BeforeValidator, Field

from fewmask_ml import masks
from fewmask_ml.geometry import Box, Point, enclosing
from fewmask_ml.masks import Patch, Rle
from fewmask_server.exchange.formats.interface import Page, Reader, Writer
from fewmask_server.exchange.formats.parsing import Coordinate, Length, declared_size, require, xml_events
from fewmask_server.exchange.formats.shapes import ellipse, fill_coco, upright_box
from fewmask_server.exchange.formats.xml_text import DECLARATION, add_children, number_text, to_text
from fewmask_server.exchange.importing.reading import Reading
from fewmask_server.exchange.importing.sources import SourceFile
from fewmask_server.exchange.labels import ClassRef, Drawing

_AREAS = ("mask", "polygon", "ellipse")


def _split_points(text: Any) -> list[list[str]]:
    return [pair.split(",") for pair in text.split(";") if pair.strip()]


class _Image(BaseModel):
    name: str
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
    events = xml_events(file)
    _, root = next(events)
    for event, element in events:
        if event == "end" and element.tag == "meta":
            reading.declare(
                ClassRef(name.text) for name in element.iterfind(".//labels/label/name") if name.text
            )
        elif event == "end" and element.tag == "image":
            with reading.reporter.attempt(file.shown):
                image = _Image.model_validate(element.attrib)
                size = declared_size(image.width, image.height)
                reading.label(file, "cvat", partial(_draw, element), image=image.name, size=size)
            root.clear()
        require(element.tag != "track", "It holds video tracks: export it as “CVAT for images” instead.")


def _draw(image: Element, drawing: Drawing) -> None:
    shapes = []
    for number, element in enumerate(image, 1):
        with drawing.attempt(f"Shape {number}"):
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
            if patches := [_pixels(element, drawing) for element in elements if element.tag in _AREAS]:
                drawing.add_mask(ClassRef(name), masks.union(patches))
                continue
            boxes = [_box(element) for element in elements if element.tag == "box"]
            points = [
                Point(x, y)
                for element in elements
                if element.tag == "points"
                for x, y in _Points.model_validate(element.attrib).points
            ]
            drawing.add_prompts(ClassRef(name), enclosing(boxes) if boxes else None, points)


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
    require(sum(mask.rle) == mask.width * mask.height, "Its runs do not fill its box: export it again.")
    pixels = np.repeat(np.arange(len(mask.rle)) % 2 == 1, mask.rle).reshape(mask.height, mask.width)
    return Patch(int(mask.left), int(mask.top), pixels)


READER = Reader(["xml:annotations"], read)


class CvatWriter(Writer):
    one_file_an_image = False

    def start(self) -> None:
        self._images, self._frames = self.archive.scratch(), count()

    def add(self, page: Page) -> None:
        image = Element("image", id=str(next(self._frames)), name=page.file_name)
        image.attrib |= {"width": str(page.width), "height": str(page.height)}
        if self.options.split:
            image.set("subset", page.split)
        for number, item in enumerate(page.objects, 1):
            source = "auto" if item.state == "suggested" else "manual"
            shared = {
                "label": self.names[item.class_id],
                "source": source,
                "occluded": "0",
                "z_order": str(number),
            }
            if item.mask:
                SubElement(image, "mask", shared | _mask_fields(item.mask))
                continue
            points = [f"{number_text(x)},{number_text(y)}" for x, y, positive in item.points if positive]
            if len(points) < len(item.points):
                page.changes.add("Negative points were left out.")
            if item.box and points:
                shared["group_id"] = str(number)
            if item.box:
                edges = zip(("xtl", "ytl", "xbr", "ybr"), map(number_text, item.box), strict=True)
                SubElement(image, "box", shared | dict(edges))
            if points:
                SubElement(image, "points", shared, points=";".join(points))
        self._images.write(to_text(image).encode())

    def finish(self) -> None:
        meta = Element("meta")
        task = add_children(SubElement(meta, "task"), size=next(self._frames), mode="annotation")
        labels = SubElement(task, "labels")
        for entry in self.classes:
            add_children(
                SubElement(labels, "label"), name=entry.name, color=entry.color, type="any", attributes=""
            )
        head = f"{DECLARATION}<annotations>\n<version>1.1</version>\n{to_text(meta)}"
        self.archive.join("annotations.xml", [head, self._images, "</annotations>\n"])


def _mask_fields(rle: Rle) -> dict[str, str]:
    patch = masks.decode_patch(rle)
    flat = patch.pixels.ravel()
    edges = np.flatnonzero(np.diff(flat, prepend=False))
    runs = np.diff(edges, prepend=0, append=flat.size).tolist()
    place = {"left": patch.x, "top": patch.y, "width": patch.window.width, "height": patch.window.height}
    return {"rle": ", ".join(map(str, runs))} | {name: str(value) for name, value in place.items()}
