"""Which module reads each kind of file."""

from collections.abc import Sequence

from fewmask_server.errors import BadInput
from fewmask_server.exchange.importing.reading import Reading
from fewmask_server.exchange.importing.sources import SourceFile
from fewmask_server.exchange.readers import coco, csv_table, cvat, label_studio, labelme, masks, voc, yolo
from fewmask_server.exchange.readers.class_lists import is_class_list, is_image_list
from fewmask_server.exchange.readers.parsing import file_kind
from fewmask_server.images.names import is_image_name

READERS = {
    kind: module.READER.read
    for module in (coco, csv_table, cvat, label_studio, labelme, masks, voc, yolo)
    for kind in module.READER.kinds
}


def reading_order(files: Sequence[SourceFile]) -> list[list[SourceFile]]:
    """Pictures come last, because a Pascal VOC file may turn out to own them."""
    return [[file for file in files if is_image_name(file.name) == last] for last in (False, True)]


def read_label_file(file: SourceFile, reading: Reading) -> None:
    with reading.reporter.attempt(file.shown):
        if file in reading.consumed or is_class_list(file) or is_image_list(file):
            return
        read = next((READERS[kind] for kind in file_kind(file) if kind in READERS), None)
        if read is None:
            raise BadInput(
                "It is neither an image nor labels in a known format (masks, COCO, YOLO, Pascal VOC, LabelMe,"
                " CVAT, Label Studio or CSV): convert it, if it is needed."
            )
        read(file, reading)
