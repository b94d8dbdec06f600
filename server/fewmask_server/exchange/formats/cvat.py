"""CVAT for images 1.1: one XML file, read and written an image at a time."""

from itertools import count
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from fewmask_ml import masks
from fewmask_ml.masks import Rle
from fewmask_server.exchange.formats.interface import Page, Writer
from fewmask_server.exchange.formats.xml_text import DECLARATION, add_children, number_text, to_text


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
