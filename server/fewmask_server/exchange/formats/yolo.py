"""YOLO: a text file an image, with a box or a polygon a line, in fractions of the image's size."""

import numpy as np
import yaml

from fewmask_ml import masks
from fewmask_server.annotations.schemas import AnnotatedObject
from fewmask_server.exchange.formats.interface import Page, Writer, outer_box
from fewmask_server.exchange.formats.outlines import outlines
from fewmask_server.exchange.names import GAP_NAME

# Some tools round a vertex to its pixel and others cut it off. A quarter in, both get the same.
_INTO_PIXEL = 0.25


class BoxWriter(Writer):
    holds_points = False
    pairs_by_stem = True

    def start(self) -> None:
        self._splits: set[str] = set()

    def spelt(self, name: str) -> str:
        """Ultralytics finds a label by turning the last `images` in the image's path into `labels`."""
        *folders, last = name.split("/")
        return "/".join([*("images_" if folder == "images" else folder for folder in folders), last])

    def image_path(self, page: Page) -> str:
        return f"images/{self._folder(page)}{page.file_name}"

    def add(self, page: Page) -> None:
        self._splits.add(page.split)
        lines = (
            f"{item.class_id - 1} "
            + " ".join(f"{value:.8f}".rstrip("0").rstrip(".") for value in values)
            + "\n"
            for item in page.objects
            for values in self.rows(item, page)
        )
        self.write_label(page, f"labels/{self._folder(page)}{page.stem}.txt", "".join(lines).encode())

    def rows(self, item: AnnotatedObject, page: Page) -> list[list[float]]:
        if item.mask:
            page.changes.add("Masks became their boxes.")
        x0, y0, x1, y1 = outer_box(item)
        return [
            [
                (x0 + x1) / 2 / page.width,
                (y0 + y1) / 2 / page.height,
                (x1 - x0) / page.width,
                (y1 - y0) / page.height,
            ]
        ]

    def finish(self) -> None:
        # An index is the class id less one, so the ids of deleted classes leave gaps, which need a name.
        indexes = range(max(self.names, default=0))
        names = {index: self.names.get(index + 1, GAP_NAME.format(index)) for index in indexes}
        folders = {split: f"images/{split}" if self.options.split else "images" for split in ("train", "val")}
        if self.options.split and len(self._splits) == 1:
            # Ultralytics refuses a folder that has no images.
            folders = dict.fromkeys(folders, folders[self._splits.pop()])
            self.notes.append(
                "The images are all on one side of the split, so data.yaml names them for both."
            )
        data = yaml.safe_dump(
            {**folders, "nc": len(names), "names": names}, sort_keys=False, allow_unicode=True
        )
        self.archive.write("data.yaml", data.encode())

    def _folder(self, page: Page) -> str:
        return f"{page.split}/" if self.options.split else ""


class PolygonWriter(BoxWriter):
    # Ultralytics refuses a data set in which any object has a box and no outline.
    holds_boxes = False

    def rows(self, item: AnnotatedObject, page: Page) -> list[list[float]]:
        assert item.mask is not None
        polygons = outlines(masks.decode_patch(item.mask))
        if len(polygons) > 1:
            page.changes.add("An object in several pieces became one object a piece, with the same pixels.")
        size = np.array([page.width, page.height])
        return [((polygon + _INTO_PIXEL) / size).ravel().tolist() for polygon in polygons]
