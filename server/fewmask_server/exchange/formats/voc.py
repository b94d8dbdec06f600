"""Pascal VOC: an XML file an image with its boxes, and masks in SegmentationClass and SegmentationObject.

Boxes count pixels from 1 and include their last pixel.
"""

import posixpath
from contextlib import suppress
from xml.etree.ElementTree import Element, SubElement

from pydantic import BaseModel

from fewmask_ml import masks
from fewmask_ml.geometry import Box, Window
from fewmask_ml.masks import Patch
from fewmask_server.exchange.formats.class_lists import GAP_NAME, LABEL_MAP
from fewmask_server.exchange.formats.interface import Page, Reader, outer_box
from fewmask_server.exchange.formats.mask_pixels import read_mask
from fewmask_server.exchange.formats.masks import MaskWriter, paint_png
from fewmask_server.exchange.formats.parsing import Coordinate, Length, declared_size, require, xml_events
from fewmask_server.exchange.formats.shapes import fill_opencv, pairs
from fewmask_server.exchange.formats.value_patches import value_patches
from fewmask_server.exchange.formats.xml_text import DECLARATION, add_children, to_text
from fewmask_server.exchange.importing.reading import Reading
from fewmask_server.exchange.importing.sources import SourceFile
from fewmask_server.exchange.labels import ClassRef, Drawing
from fewmask_server.exchange.manifest import ignore_value
from fewmask_server.exchange.names import stem
from fewmask_server.exchange.problems import BAD_FILE
from fewmask_server.images.ingest import check_file_size
from fewmask_server.projects.classes import default_color

_BOX_SLACK = 0.5
"""The share of an object's mask that must lie in its box, for the two to be taken as one object."""


class _Size(BaseModel):
    width: Length | None = None
    height: Length | None = None


class _Box(BaseModel):
    xmin: Coordinate
    ymin: Coordinate
    xmax: Coordinate
    ymax: Coordinate


class _Polygon(BaseModel):
    polygon: list[Coordinate]


def read(file: SourceFile, reading: Reading) -> None:
    check_file_size(file.size, file.limit)
    *_, (_, root) = xml_events(file)
    size = _Size.model_validate(_texts(root.find("size")))

    def draw(drawing: Drawing) -> None:
        objects = root.findall("object")
        pixels = _object_masks(file, objects, reading, drawing)
        for number, element in enumerate(objects, 1):
            with drawing.attempt(f"Object {number}"):
                name = _texts(element).get("name")
                require(name, "It has no name: give it its class's.")
                if patch := pixels.get(number) or _polygons(element, drawing):
                    drawing.add_mask(ClassRef(name), patch)
                else:
                    drawing.add_prompts(ClassRef(name), _box(element))

    name = _texts(root).get("filename")
    reading.label(
        file, "voc", draw, image=name, size=declared_size(size.width, size.height), own_name_first=True
    )


def _texts(element: Element | None) -> dict[str, str]:
    children = () if element is None else element
    return {child.tag: text for child in children if (text := (child.text or "").strip())}


def _box(element: Element) -> Box:
    box = _Box.model_validate(_texts(element.find("bndbox")))
    (x0, x1), (y0, y1) = sorted((box.xmin, box.xmax)), sorted((box.ymin, box.ymax))
    return x0 - 1, y0 - 1, x1, y1


def _polygons(element: Element, drawing: Drawing) -> Patch | None:
    """Roboflow's addition: x1, y1, x2 and so on."""
    listed = [
        _Polygon.model_validate({"polygon": list(_texts(part).values())})
        for part in element.findall("polygon")
    ]
    patches = [fill_opencv(pairs([number - 1 for number in part.polygon]), drawing) for part in listed]
    return masks.union(patches) if patches else None


def _twin(file: SourceFile, folder: str, reading: Reading) -> SourceFile | None:
    parts = stem(file.name).split("/")
    if "Annotations" not in parts[:-1]:
        return None
    parts[parts.index("Annotations")] = folder
    return reading.neighbours.named(file, "/".join(parts) + ".png")


def _object_masks(
    file: SourceFile, objects: list[Element], reading: Reading, drawing: Drawing
) -> dict[int, Patch]:
    """Value n of the object mask is the n-th object. If they disagree, the class mask is read instead."""
    twin = _twin(file, "SegmentationObject", reading)
    if twin is None:
        return {}
    class_mask = _twin(file, "SegmentationClass", reading)
    if class_mask:
        reading.consumed.add(twin)
    mask = read_mask(twin.read(), reading.max_pixels, as_stored=True)
    ignore = ignore_value(len(objects))
    numbers = [value for value in mask.values if value not in (0, ignore)]
    if mask.pixels.shape != (drawing.height, drawing.width) or max(numbers, default=0) > len(objects):
        return {}
    patches = dict(value_patches(mask, numbers))
    for number, patch in patches.items():
        box = Window.covering(_box(objects[number - 1])).overlap(patch.window)
        if box is None or patch.crop(box).sum() < _BOX_SLACK * patch.pixels.sum():
            return {}
    ignored, whole = mask.pixels == ignore, Window(0, 0, drawing.width, drawing.height)
    for number, element in enumerate(objects, 1):
        # The box of an object with no mask is unknown as it is, and must stay open to a mask.
        with suppress(*BAD_FILE):
            if number not in patches and (box := Window.covering(_box(element)).overlap(whole)):
                ignored[box.slices] = False
    if ignored.any():
        drawing.ignore = masks.encode(ignored)
    reading.consumed.update(filter(None, (twin, class_mask)))
    return patches


READER = Reader(["xml:annotation"], read)


class VocWriter(MaskWriter):
    holds_boxes = pairs_by_stem = True

    def start(self) -> None:
        self._stems: dict[tuple[str, str], list[str]] = {}

    def image_path(self, page: Page) -> str:
        return f"JPEGImages/{page.file_name}"

    def add(self, page: Page) -> None:
        layers = [(number, item.mask) for number, item in enumerate(page.objects, 1) if item.mask]
        # An image with only boxes has no mask, rather than an empty one.
        is_segmented = bool(layers) or not page.objects
        self.write_label(page, f"Annotations/{page.stem}.xml", self._xml(page, is_segmented))
        if is_segmented:
            numbered = paint_png(page, layers, ignore_value(len(page.objects)), None)
            self.write_label(page, f"SegmentationClass/{page.stem}.png", self.class_mask(page))
            self.write_label(page, f"SegmentationObject/{page.stem}.png", numbered)
        for task in ("Main", "Segmentation") if is_segmented else ("Main",):
            for split in ("trainval", page.split) if self.options.split else ("trainval",):
                self._stems.setdefault((task, split), []).append(page.stem)

    def _xml(self, page: Page, is_segmented: bool) -> bytes:
        root = add_children(
            Element("annotation"), folder=posixpath.dirname(page.file_name), filename=page.file_name
        )
        add_children(SubElement(root, "size"), width=page.width, height=page.height, depth=3)
        add_children(root, segmented=int(is_segmented))
        for item in page.objects:
            element = SubElement(root, "object")
            add_children(
                element, name=self.names[item.class_id], pose="Unspecified", truncated=0, difficult=0
            )
            box = Window.covering(outer_box(item))
            if box != outer_box(item):
                page.changes.add("Boxes were widened to whole pixels.")
            add_children(
                SubElement(element, "bndbox"), xmin=box.x0 + 1, ymin=box.y0 + 1, xmax=box.x1, ymax=box.y1
            )
        return (DECLARATION + to_text(root)).encode()

    def finish(self) -> None:
        for (task, split), stems in self._stems.items():
            self.archive.write(
                f"ImageSets/{task}/{split}.txt", "".join(f"{name}\n" for name in sorted(stems)).encode()
            )
        # A line's number is its mask value, so the ids of deleted classes need a line too.
        lines = ["# label:color_rgb:parts:actions", "background:0,0,0::"]
        by_id = {entry.id: entry for entry in self.classes}
        for number in range(1, max(by_id, default=0) + 1):
            entry = by_id.get(number)
            colour = ",".join(map(str, bytes.fromhex((entry.color if entry else default_color(number))[1:])))
            lines.append(f"{entry.name.replace(':', ' ') if entry else GAP_NAME.format(number)}:{colour}::")
        self.archive.write(LABEL_MAP, "\n".join([*lines, ""]).encode())
