"""YOLO: a text file an image, with a box or a polygon a line, in fractions of the image's size."""

import math
from collections.abc import Sequence

import numpy as np
import yaml

from fewmask_ml import masks
from fewmask_server.annotations.schemas import AnnotatedObject
from fewmask_server.errors import BadInput
from fewmask_server.exchange.formats.class_lists import GAP_NAME, index_names, is_class_list, key_point_values
from fewmask_server.exchange.formats.interface import Page, Reader, Writer, outer_box
from fewmask_server.exchange.formats.outlines import outlines
from fewmask_server.exchange.formats.parsing import require
from fewmask_server.exchange.formats.shapes import fill_opencv, pairs
from fewmask_server.exchange.importing.reading import Reading
from fewmask_server.exchange.importing.sources import SourceFile
from fewmask_server.exchange.labels import ClassRef, Drawing

# Some tools round a vertex to its pixel and others cut it off. A quarter in, both get the same.
_INTO_PIXEL = 0.25
_SLACK = 0.5
_ROUNDING = 0.001


def read(file: SourceFile, reading: Reading) -> None:
    lines = [
        (number, line.partition("#")[0].split()) for number, line in enumerate(file.text().splitlines(), 1)
    ]
    lines = [(number, words) for number, words in lines if words]
    require(
        not lines or any(words[0][0].isdigit() for _, words in lines),
        "It is text, but not YOLO labels (a class index and numbers a line): convert it, if need be.",
    )
    names = reading.companion(file, is_class_list, index_names) or {}
    after_box = reading.companion(file, is_class_list, key_point_values)

    def draw(drawing: Drawing) -> None:
        listed = ((index, name) for index, name in sorted(names.items()) if name != GAP_NAME.format(index))
        reading.declare(ClassRef(name, "yolo", index) for index, name in listed)
        if not names:
            reading.reporter.note(
                "The YOLO labels came with no data.yaml or classes.txt to name their classes."
            )
        for number, words in lines:
            with drawing.attempt(f"Line {number}"):
                index, *values = map(_number, words)
                if _is_pose(values, after_box):
                    reading.reporter.note("YOLO pose lines gave their boxes, not their key points: {count}.")
                    del values[4:]
                _draw_line(index, values, names, drawing)

    reading.label(file, "yolo", draw)


def _number(word: str) -> float:
    try:
        # Commas separate nothing in this format, so one can only be a decimal mark.
        if math.isfinite(number := float(word.replace(",", "."))):
            return number
    except ValueError:
        pass
    raise BadInput(f"{word[:40]!r} is not a number: correct it.")


def _is_pose(values: list[float], declared: int | None) -> bool:
    """A box and then key points: as many as are `declared`, or each with a visibility of 0, 1 or 2."""
    after_box = values[4:]
    if declared and len(after_box) in (declared, declared + 1):  # Saved predictions add a confidence.
        return True
    visibilities = set(after_box[2::3])
    if len(after_box) % 3 or not visibilities or not visibilities <= {0, 1, 2}:
        return False
    if 2 in visibilities:
        return True
    # A polygon along the image's border has 0 and 1 there too, but it does not start with a box round itself.
    x, y, width, height = values[:4]
    return (
        min(x - width / 2, y - height / 2, 1 - x - width / 2, 1 - y - height / 2) > -_ROUNDING
        and all(
            point == (0, 0) or (abs(point[0] - x) <= width / 2 and abs(point[1] - y) <= height / 2)
            for point in zip(after_box[0::3], after_box[1::3], strict=True)
        )
        and min(width, height) > 0
    )


def _draw_line(index: float, values: list[float], names: dict[int, str], drawing: Drawing) -> None:
    require(index.is_integer() and 0 <= index < 65_535, f"{index:g} is not a class index: correct it.")
    require(not names or index in names, f"The list of classes has no index {index:g}: add it there.")
    label = ClassRef(names.get(int(index)), "yolo", int(index))
    require(len(values) >= 4, "It has too few numbers: give a class, then a box or a polygon.")
    if len(values) in (5, 7) or (len(values) % 2 and (len(values) - 4) % 3):
        values.pop()  # A confidence, as in saved predictions.
    require(len(values) % 2 == 0, "It has an odd number of coordinates: if it is a pose, add its data.yaml.")
    require(
        all(-_SLACK <= value <= 1 + _SLACK for value in values),
        "Its numbers are not fractions of the image's size: divide them by its width and height.",
    )
    scaled = [(x * drawing.width, y * drawing.height) for x, y in pairs(values)]
    if len(scaled) > 2:
        drawing.add_mask(label, fill_opencv(scaled, drawing))
        return
    (x, y), (width, height) = scaled
    # Rounded, so that six decimals of a fraction give back the whole pixel that they stand for.
    x0, y0, x1, y1 = (
        round(edge, 2) for edge in (x - width / 2, y - height / 2, x + width / 2, y + height / 2)
    )
    drawing.add_prompts(label, (x0, y0, x1, y1))


READER = Reader([".txt"], read)


class BoxWriter(Writer):
    holds_points = False
    pairs_by_stem = True

    def image_path(self, page: Page) -> str:
        return f"images/{self._folder(page)}{page.file_name}"

    def add(self, page: Page) -> None:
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
        data = yaml.safe_dump(
            {**folders, "nc": len(names), "names": names}, sort_keys=False, allow_unicode=True
        )
        self.archive.write("data.yaml", data.encode())

    def _folder(self, page: Page) -> str:
        return f"{page.split}/" if self.options.split else ""


class PolygonWriter(BoxWriter):
    def keeps(self, objects: Sequence[AnnotatedObject]) -> list[AnnotatedObject]:
        """Ultralytics reads all of a file's lines as polygons if one is, so a box cannot join a mask."""
        return [item for item in objects if item.mask] or super().keeps(objects)

    def rows(self, item: AnnotatedObject, page: Page) -> list[list[float]]:
        if item.mask is None:
            return super().rows(item, page)
        polygons = outlines(masks.decode_patch(item.mask))
        if len(polygons) > 1:
            page.changes.add("An object in several pieces became one object a piece, with the same pixels.")
        size = np.array([page.width, page.height])
        return [((polygon + _INTO_PIXEL) / size).ravel().tolist() for polygon in polygons]
