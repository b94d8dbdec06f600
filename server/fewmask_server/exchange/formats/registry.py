"""Which module writes each format."""

from collections.abc import Mapping

from fewmask_server.exchange.formats import (
    coco,
    csv_table,
    cvat,
    instances,
    labelme,
    masks,
    measurements,
    stacks,
    voc,
    yolo,
)
from fewmask_server.exchange.formats.interface import Writer
from fewmask_server.exchange.schemas import ExportFormat

WRITERS: Mapping[ExportFormat, type[Writer]] = {
    "masks": masks.MaskWriter,
    "coco": coco.CocoWriter,
    "yolo": yolo.PolygonWriter,
    "yolo-boxes": yolo.BoxWriter,
    "voc": voc.VocWriter,
    "labelme": labelme.LabelMeWriter,
    "cvat": cvat.CvatWriter,
    "csv": csv_table.CsvWriter,
    "instances": instances.InstanceWriter,
    "measurements": measurements.MeasurementWriter,
    "nifti": stacks.NiftiWriter,
    "class-stacks": stacks.StackWriter,
    "instance-stacks": stacks.TrackStackWriter,
}
