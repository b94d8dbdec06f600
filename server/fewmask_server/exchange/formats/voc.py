"""Pascal VOC: an XML file an image with its boxes, and masks in SegmentationClass and SegmentationObject.

Boxes count pixels from 1 and include their last pixel.
"""

import posixpath
from xml.etree.ElementTree import Element, SubElement

from fewmask_ml.geometry import Window
from fewmask_server.exchange.formats.interface import Page, outer_box
from fewmask_server.exchange.formats.masks import MaskWriter, paint_png
from fewmask_server.exchange.formats.xml_text import DECLARATION, add_children, to_text
from fewmask_server.exchange.manifest import ignore_value
from fewmask_server.exchange.names import GAP_NAME, LABEL_MAP
from fewmask_server.projects.colors import default_color


class VocWriter(MaskWriter):
    holds_boxes = pairs_by_stem = True
    holds_regions = False
    """Its masks do, but its list of boxes would pass for a whole one."""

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
