"""The small files that give names to YOLO's indexes and to the values of masks."""

import csv
import json
import math

import yaml
from pydantic import BaseModel

from fewmask_ml.mask_files.values import colour
from fewmask_server.errors import TooLarge
from fewmask_server.exchange.importing.sources import SourceFile
from fewmask_server.exchange.names import GAP_NAME, LABEL_MAP, suffix
from fewmask_server.exchange.problems import tolerating
from fewmask_server.exchange.readers.parsing import Label, json_keys

IGNORE_NAME = "__ignore__"
_BACKGROUND_NAMES = {"background", "_background_", "__background__"}
_PLAIN_LISTS = {"classes.txt", "class_names.txt", "labels.txt", "_darknet.labels"}
_VALUE_LISTS = {LABEL_MAP, "_classes.csv", "class_dict.csv", "dataset.json"}
_IMAGE_LISTS = {"train.txt", "val.txt", "valid.txt", "test.txt", "trainval.txt", "obj.data"}
_YAML = (".yaml", ".yml")
_MAX_BYTES = 1024 * 1024


class _YoloData(BaseModel):
    names: dict[int, Label] | list[Label] = []
    kpt_shape: list[int] = []


def is_class_list(file: SourceFile) -> bool:
    base = file.base.lower()
    is_named_so = base in _PLAIN_LISTS or suffix(base) in (".names", *_YAML) or _is_value_list(file)
    return is_named_so and not _holds_yolo_labels(file)


def _holds_yolo_labels(file: SourceFile) -> bool:
    """As those of an image called `labels.jpg` or `classes.png` do. They are empty if it has no objects."""
    with tolerating():
        rows = (line.split() for line in file.text().splitlines()) if file.size < _MAX_BYTES else [[""]]
        return file.base.lower().endswith(".txt") and all(_is_yolo_row(row) for row in rows if row)
    return False


def _is_yolo_row(words: list[str]) -> bool:
    return len(words) >= 5 and all(word[0].isdigit() for word in words)


def _is_value_list(file: SourceFile) -> bool:
    """Of any `dataset.json`, only nnU-Net's is one."""
    base = file.base.lower()
    if base != "dataset.json":
        return base in _VALUE_LISTS
    with tolerating():
        return file.size < _MAX_BYTES and "labels" in json_keys(file)
    return False


def is_image_list(file: SourceFile) -> bool:
    """The split of another tool. Fewmask fixes its own."""
    is_list = file.base.lower() in _IMAGE_LISTS or "ImageSets" in file.folder.split("/")
    if not is_list or not file.size:
        return is_list
    with file.open() as stream:
        words = stream.readline(1000).split()
    return len(words) < 5 or not words[0].isdigit()  # Else it holds the YOLO labels of a `train.jpg`.


def is_class(name: str, number: int) -> bool:
    """Not the background, what is ignored, or a line that only keeps the following ones in their places."""
    return name.lower() not in _BACKGROUND_NAMES and name not in (IGNORE_NAME, GAP_NAME.format(number))


def index_names(file: SourceFile) -> dict[int, str]:
    """YOLO's `data.yaml`, or one name a line."""
    if file.base.lower() in _VALUE_LISTS:
        return {}
    if suffix(file.name) not in _YAML:
        return dict(enumerate(_lines(file)))
    names = _yolo_data(file).names
    return dict(sorted(names.items()) if isinstance(names, dict) else enumerate(names))


def key_point_values(file: SourceFile) -> int:
    """How many numbers follow the box in a line, if `data.yaml` is that of a pose data set. Else 0."""
    shape = _yolo_data(file).kpt_shape if suffix(file.name) in _YAML else []
    return math.prod(shape) if len(shape) == 2 else 0


def _yolo_data(file: SourceFile) -> _YoloData:
    # Without types, a class called `no` or `010` stays that text.
    content = yaml.load(_text(file), yaml.BaseLoader)
    return _YoloData.model_validate(content if isinstance(content, dict) else {})


def value_names(file: SourceFile) -> dict[int, str]:
    """Pascal VOC's `name:r,g,b::` lines, a table, nnU-Net's labels, or names from the background on."""
    if suffix(file.name) == ".json":
        pairs = [
            (str(key), str(value).removesuffix(".0"))
            for key, value in json.loads(_text(file))["labels"].items()
        ]
        pairs += [pair[::-1] for pair in pairs]  # Its first version has them the other way round.
        names = {int(number): name for name, number in pairs if number.isdecimal()}
        return {value: IGNORE_NAME if name == "ignore" else name for value, name in names.items()}
    if suffix(file.name) == ".csv":
        rows = [[cell.strip() for cell in row] for row in csv.reader(_lines(file))]
        values = {int(row[0]): row[1] for row in rows if len(row) == 2 and row[0].isdecimal()}
        return values | {
            colour(*map(int, row[1:])): row[0]
            for row in rows
            if len(row) == 4 and "".join(row[1:]).isdecimal()
        }
    if file.base.lower() != LABEL_MAP:
        names = {} if suffix(file.name) in _YAML else index_names(file)
        listed = [name for name in names.values() if name != IGNORE_NAME]
        return dict(enumerate(listed)) if listed and listed[0].lower() in _BACKGROUND_NAMES else {}
    names = {}
    for index, line in enumerate(line for line in _lines(file) if not line.startswith("#")):
        name, _, rest = line.partition(":")
        names.setdefault(index, name)
        if name == GAP_NAME.format(index):
            continue
        channels = rest.split(":")[0].split(",")
        if len(channels) == 3 and all(part.strip().isdecimal() and int(part) < 256 for part in channels):
            red, green, blue = map(int, channels)
            names.setdefault(colour(red, green, blue), name)
    return names


def _lines(file: SourceFile) -> list[str]:
    return [line.strip() for line in _text(file).splitlines() if line.strip()]


def _text(file: SourceFile) -> str:
    if file.size > _MAX_BYTES:
        raise TooLarge(f"The list of classes, {file.name!r}, is over 1 MB: cut it down to the classes.")
    return file.text()
