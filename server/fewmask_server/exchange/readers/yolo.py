"""YOLO: a text file an image, with a box or a polygon a line, in fractions of the image's size."""

import math
from collections.abc import Iterator, Sequence

from fewmask_server.errors import BadInput
from fewmask_server.exchange.importing.reading import Reading
from fewmask_server.exchange.importing.sources import SourceFile
from fewmask_server.exchange.labels import ClassRef, Drawing
from fewmask_server.exchange.names import GAP_NAME, suffix
from fewmask_server.exchange.problems import tolerating
from fewmask_server.exchange.readers.class_lists import index_names, is_class_list, key_point_values
from fewmask_server.exchange.readers.parsing import require
from fewmask_server.exchange.readers.shapes import fill_opencv, pairs
from fewmask_server.exchange.readers.yolo_poses import Shape, is_pose, judge_lines

_SLACK = 0.5
_MAY_BE_POSES = (
    "YOLO lines that could also be a box with key points were read as polygons: {count}. If they are poses,"
    " give --yolo poses, or add a data.yaml with their kpt_shape."
)


def read(file: SourceFile, reading: Reading) -> None:
    lines = _lines(file)
    if lines and not any(words[0][0].isdigit() for _, words in lines):
        del reading.formats[file]
        raise BadInput(
            "It is text, but not YOLO labels (a class index and numbers a line): convert it, if need be."
        )
    names = reading.neighbours.nearest(file, is_class_list, index_names) or {}
    after_box = reading.neighbours.nearest(file, is_class_list, key_point_values)
    chosen = {"poses": Shape.POSE, "polygons": Shape.POLYGON_OR_BOX}.get(reading.options.yolo or "")
    is_open = not after_box and any(len(words) > 5 for _, words in lines)
    shape = chosen or (reading.neighbours.judged(file, _shape_of_folder) if is_open else None)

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
                if shape is Shape.TRACK:
                    values.pop()
                elif (not chosen and is_pose(values, after_box)) or (shape is Shape.POSE and len(values) > 5):
                    reading.reporter.note("YOLO pose lines gave their boxes, not their key points: {count}.")
                    del values[4:]
                elif shape is Shape.EITHER:
                    reading.reporter.note(_MAY_BE_POSES)
                _draw_line(index, values, names, drawing)

    reading.label(file, draw)


def _lines(file: SourceFile) -> list[tuple[int, list[str]]]:
    """The number and the words of each line that has any."""
    numbered = enumerate(file.text().splitlines(), 1)
    return [(number, words) for number, line in numbered if (words := line.partition("#")[0].split())]


def _shape_of_folder(files: Sequence[SourceFile]) -> Shape:
    def lines() -> Iterator[list[float]]:
        for file in files:
            if suffix(file.name) == ".txt" and not is_class_list(file):
                with tolerating():  # Reading it reports what is wrong.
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
