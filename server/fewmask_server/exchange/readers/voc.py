"""Pascal VOC: an XML file an image with its boxes, and masks in SegmentationClass and SegmentationObject.

Boxes count pixels from 1 and include their last pixel.
"""

from xml.etree.ElementTree import Element

from pydantic import BaseModel

from fewmask_ml import masks
from fewmask_ml.geometry import Box, Window
from fewmask_ml.mask_files.pixels import read_masks
from fewmask_ml.masks import Patch
from fewmask_server.exchange.importing.reading import Reading
from fewmask_server.exchange.importing.sources import SourceFile
from fewmask_server.exchange.labels import ClassRef, Drawing
from fewmask_server.exchange.manifest import ignore_value
from fewmask_server.exchange.names import stem
from fewmask_server.exchange.problems import tolerating
from fewmask_server.exchange.readers.parsing import Coordinate, Length, declared_size, require, xml_events
from fewmask_server.exchange.readers.shapes import fill_opencv, pairs
from fewmask_server.images.ingest import check_file_size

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
    reading.label(file, draw, image=name, size=declared_size(size.width, size.height), own_name_first=True)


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
    """Value n of the object mask is the n-th object. If they disagree, the masks are read by themselves."""
    twin = _twin(file, "SegmentationObject", reading)
    if twin is None:
        return {}
    class_mask = _twin(file, "SegmentationClass", reading)
    runs = next(read_masks(twin.read(), reading.max_pixels, exact=True))
    ignore = ignore_value(len(objects))
    numbers = runs.areas().keys() - {0, ignore}
    if (runs.height, runs.width) != (drawing.height, drawing.width) or max(numbers, default=0) > len(objects):
        return {}
    patches = {value: masks.decode_patch(rle) for value, rle in runs.masks(runs.values - 1)}
    whole = Window(0, 0, drawing.width, drawing.height)
    ignored = patches.pop(ignore, masks.union([])).crop(whole)
    for number, patch in patches.items():
        box = Window.covering(_box(objects[number - 1])).overlap(patch.window)
        if box is None or patch.crop(box).sum() < _BOX_SLACK * patch.pixels.sum():
            return {}
    for number, element in enumerate(objects, 1):
        # The box of an object with no mask is unknown as it is, and must stay open to a mask.
        with tolerating():
            if number not in patches and (box := Window.covering(_box(element)).overlap(whole)):
                ignored[box.slices] = False
    if ignored.any():
        drawing.ignore = masks.encode(ignored)
    reading.formats.update(dict.fromkeys(filter(None, (twin, class_mask)), "voc"))
    return patches
