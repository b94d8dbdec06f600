"""CSV of boxes or points, in pixels, as spreadsheets save it."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice

from fewmask_ml.geometry import Box, Point
from fewmask_server.exchange.formats.csv_cells import Numbers, unguarded
from fewmask_server.exchange.importing.reading import Reading
from fewmask_server.exchange.importing.sources import SourceFile
from fewmask_server.exchange.labels import ClassRef, Drawing
from fewmask_server.exchange.readers.csv_header import find_header
from fewmask_server.exchange.readers.parsing import declared_size, require
from fewmask_server.exchange.spool import Spool

_SIZED = ("x0", "y0", "box_width", "box_height")
_GEOMETRY = ("x0", "y0", "x1", "y1", "box_width", "box_height", "x", "y")
_POSITIVE = dict.fromkeys(("", "1", "true", "yes", "y"), True) | dict.fromkeys(
    ("0", "false", "no", "n"), False
)


@dataclass
class _Row:
    line: int
    cells: dict[str, str]


def read(file: SourceFile, reading: Reading) -> None:
    with Spool(_Row) as rows:
        numbers = _gather(file, rows, reading)
        for image in rows.list_keys():
            own = rows.get(image)
            with reading.reporter.attempt(file.shown, f"Line {own[0].line}: "):
                width, height = (
                    numbers.optional(own[0].cells, key) for key in ("image_width", "image_height")
                )
                size = declared_size(int(width or 0), int(height or 0))
                reading.label(file, partial(_draw, own, numbers, reading), image=image, size=size)


def _lines(file: SourceFile) -> Iterator[str]:
    with file.open() as stream:
        yield from io.TextIOWrapper(stream, file.encoding, newline="")


def _gather(file: SourceFile, rows: Spool[_Row], reading: Reading) -> Numbers:
    skipped, delimiter, header, columns = find_header(_lines(file))
    numbers = Numbers(delimiter)
    if unread := [cell for place, cell in enumerate(header) if cell and place not in columns.values()]:
        cure = "" if "class" in columns else " If one holds the classes, call it class."
        reading.reporter.note(f"CSV columns that were not read: {', '.join(unread)}.{cure}")
    table = csv.reader(islice(_lines(file), skipped, None), delimiter=delimiter, skipinitialspace=True)
    above = ""
    for cells in table:
        line = skipped + table.line_num
        cells = [cell.strip() for cell in cells]
        if not any(cells) or cells[: len(header)] == header:
            continue
        row = {key: unguarded(cells[place]) if place < len(cells) else "" for key, place in columns.items()}
        if "bbox" in row:  # As in COCO, and in the tables that are made from it.
            sides = re.findall(r"[^\s,;()\[\]]+", row["bbox"]) or [""] * 4
            row |= dict(zip(_SIZED, sides, strict=False))
            row |= (
                {"problem": "Its bbox is not [x, y, width, height]: correct it."} if len(sides) != 4 else {}
            )
        if any(cells[len(header) :]):
            row["problem"] = (
                "It has more cells than the header: put quotes round numbers with a decimal comma."
            )
        if not row.get("image"):
            # It is probably a further object of the image above, which must then not count as complete.
            row |= {"image": above, "problem": "It names no image: fill that in on every line."}
        above = row["image"]
        if not above:
            reading.reporter.leave_out(file.shown, f"Line {line}: {row['problem']}")
            continue
        numbers.see(row.get(key, "") for key in _GEOMETRY)
        rows.add(row["image"], _Row(line, row))
    require(rows.list_keys(), "It has a header, but no line of labels: add them.")
    require(
        not numbers.all_fractions,
        "Its coordinates all lie between 0 and 1: multiply them by the image's width and height.",
    )
    return numbers


def _draw(rows: list[_Row], numbers: Numbers, reading: Reading, drawing: Drawing) -> None:
    objects: dict[tuple[str, str | int], list[_Row]] = {}
    for row in rows:
        objects.setdefault((row.cells.get("class", ""), row.cells.get("object") or row.line), []).append(row)
    for (name, _), own in objects.items():
        with drawing.attempt(f"Line {own[0].line}"):
            for row in own:
                require("problem" not in row.cells, row.cells.get("problem", ""))
            lines = [_without_image_size(row.cells, numbers, drawing) for row in own]
            boxes = [box for cells in lines if (box := _box(cells, numbers))]
            points = [point for cells in lines if (point := _point(cells, numbers))]
            require(
                "bbox" not in own[0].cells
                or all(x <= drawing.width + 1 and y <= drawing.height + 1 for *_, x, y in boxes),
                "As [x, y, width, height], its bbox leaves the image: give columns x0, y0, x1, y1.",
            )
            # A line with only an image says that nothing is in it.
            if name or boxes or points:
                require(len(boxes) < 2, "Its object has several boxes: give each its own object number.")
                label = ClassRef(name, "csv") if name else ClassRef()
                drawing.add_prompts(label, boxes[0] if boxes else None, points)
                reading.declare([label] if name else [])


def _without_image_size(cells: dict[str, str], numbers: Numbers, drawing: Drawing) -> dict[str, str]:
    """In `x, y, width, height`, a size that is the image's own makes a box only from the image's corner."""
    size = numbers.optional(cells, "box_width"), numbers.optional(cells, "box_height")
    if size != (drawing.width, drawing.height) or all(
        value <= 1 for value in numbers.all_or_none(cells, "x0", "y0")
    ):
        return cells
    return {"x": cells["x0"], "y": cells["y0"], "positive": cells.get("positive", "")}


def _box(cells: dict[str, str], numbers: Numbers) -> Box | None:
    is_sized = "box_width" in cells
    values = numbers.all_or_none(
        cells, "x0", "y0", *(("box_width", "box_height") if is_sized else ("x1", "y1"))
    )
    if not values:
        return None
    x0, y0, x1, y1 = values
    return (x0, y0, x0 + x1, y0 + y1) if is_sized else (x0, y0, x1, y1)


def _point(cells: dict[str, str], numbers: Numbers) -> Point | None:
    values = numbers.all_or_none(cells, "x", "y")
    sign = cells.get("positive", "").lower()
    require(sign in _POSITIVE, f"Positive is {sign!r}: give 1 or 0.")
    return Point(values[0], values[1], _POSITIVE[sign]) if values else None
