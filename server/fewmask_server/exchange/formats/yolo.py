"""YOLO: a text file an image, with a box or a polygon a line, in fractions of the image's size."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress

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
from fewmask_server.exchange.formats.yolo_poses import Shape, is_pose, judge_lines
from fewmask_server.exchange.importing.reading import Reading
from fewmask_server.exchange.importing.sources import SourceFile
from fewmask_server.exchange.labels import ClassRef, Drawing
from fewmask_server.exchange.names import suffix
from fewmask_server.exchange.problems import BAD_FILE

# Some tools round a vertex to its pixel and others cut it off. A quarter in, both get the same.
_INTO_PIXEL = 0.25
_SLACK = 0.5
_MAY_BE_POSES = (
    "YOLO lines that could also be a box with key points were read as polygons: {count}. If they are poses,"
    " add a data.yaml with their kpt_shape, and import again."
)


def read(file: SourceFile, reading: Reading) -> None:
    lines = _lines(file)
    require(
        not lines or any(words[0][0].isdigit() for _, words in lines),
        "It is text, but not YOLO labels (a class index and numbers a line): convert it, if need be.",
    )
    names = reading.neighbours.nearest(file, is_class_list, index_names) or {}
    after_box = reading.neighbours.nearest(file, is_class_list, key_point_values)
    shape = None if after_box else reading.neighbours.judged(file, _shape_of_folder)

    def draw(drawing: Drawing) -> None:
        listed = ((index, name) for index, name in names.items() if name != GAP_NAME.format(index))
        reading.declare_list(names, (ClassRef(name, "yolo", index) for index, name in listed))
        if not names:
            reading.reporter.note(
                "The YOLO labels came with no data.yaml or classes.txt to name their classes."
            )
        for number, words in lines:
            with drawing.attempt(f"Line {number}"):
                index, *values = map(_number, words)
                if is_pose(values, after_box) or (shape is Shape.POSE and len(values) > 5):
                    reading.reporter.note("YOLO pose lines gave their boxes, not their key points: {count}.")
                    del values[4:]
                elif shape is Shape.EITHER:
                    reading.reporter.note(_MAY_BE_POSES)
                _draw_line(index, values, names, drawing)

    reading.label(file, "yolo", draw)


def _lines(file: SourceFile) -> list[tuple[int, list[str]]]:
    """The number and the words of each line that has any."""
    numbered = enumerate(file.text().splitlines(), 1)
    return [(number, words) for number, line in numbered if (words := line.partition("#")[0].split())]


def _shape_of_folder(files: Sequence[SourceFile]) -> Shape:
    def lines() -> Iterator[list[float]]:
        for file in files:
            if suffix(file.name) == ".txt" and not is_class_list(file):
                with suppress(*BAD_FILE):  # Reading it reports what is wrong.
                    yield from (list(map(_number, words))[1:] for _, words in _lines(file))

    return judge_lines(lines())


def _number(word: str) -> float:
    try:
        # Commas separate nothing in this format, so one can only be a decimal mark.
        if math.isfinite(number := float(word.replace(",", "."))):
            return number
    except ValueError:
        pass
    raise BadInput(f"{word[:40]!r} is not a number: correct it.")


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
