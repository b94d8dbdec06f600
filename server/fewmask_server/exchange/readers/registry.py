"""Which module reads each kind of file."""

from collections.abc import Sequence

from fewmask_server.errors import BadInput
from fewmask_server.exchange.importing.reading import Reading
from fewmask_server.exchange.importing.sources import SourceFile
from fewmask_server.exchange.readers import coco, csv_table, cvat, label_studio, labelme, masks, voc, yolo
from fewmask_server.exchange.readers.class_lists import is_class_list, is_image_list
from fewmask_server.exchange.readers.parsing import file_kind
from fewmask_server.images.names import is_image_name

_FORMATS = {
    "coco": (coco.read, ["json:images", "json:image", "json:annotations", "json:categories"]),
    "csv": (csv_table.read, [".csv", ".tsv"]),
    "cvat": (cvat.read, ["xml:annotations"]),
    "label-studio": (label_studio.read, ["json:[]annotations", "json:[]data"]),
    "labelme": (labelme.read, ["json:shapes", "json:imagePath"]),
    "masks": (masks.read, ["picture"]),
    "voc": (voc.read, ["xml:annotation"]),
    "yolo": (yolo.read, [".txt"]),
}
"""Each format's reader, and the values of `file_kind` that mark it."""
_NAMES = {kind: name for name, (_, kinds) in _FORMATS.items() for kind in kinds}


def reading_order(files: Sequence[SourceFile]) -> list[list[SourceFile]]:
    """Pictures come last, because a Pascal VOC or COCO file may turn out to own them."""
    return [[file for file in files if is_image_name(file.name) == last] for last in (False, True)]


def read_label_file(file: SourceFile, reading: Reading) -> None:
    with reading.reporter.attempt(file.shown):
        if file in reading.formats or is_class_list(file) or is_image_list(file):
            return
        reading.formats[file] = ""  # JSON or XML that cannot be read was probably meant as labels.
        name = next((_NAMES[kind] for kind in file_kind(file) if kind in _NAMES), None)
        if name is None:
            del reading.formats[file]
            raise BadInput(
                "It is neither an image nor labels in a known format (masks, COCO, YOLO, Pascal VOC, LabelMe,"
                " CVAT, Label Studio or CSV): convert it, if it is needed."
            )
        reading.formats[file] = name
        _FORMATS[name][0](file, reading)
