"""Importing and exporting, on data sets that each strain another part."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import get_args

from benchmarks.features import inputs
from benchmarks.features.bench import Bench
from fewmask_server.exchange.schemas import ExportFormat

_KINDS: dict[str, tuple[Callable[[Path, int], inputs.DataSet], int]] = {
    "{} images of 640 x 480": (inputs.photographs, 50),
    "{} images of 24 megapixels": (inputs.large_photographs, 2),
    "10 images of {} objects": (inputs.many_objects, 100),
    "20 images of {} classes": (inputs.many_classes, 20),
    "{} seconds of video": (inputs.video, 5),
    "{} DICOM slices": (inputs.dicom_slices, 20),
}
_NOT_COMPARED = ("masks", "instances", "measurements", "nifti", "class-stacks", "instance-stacks")
_OTHER_FORMATS = [format for format in get_args(ExportFormat) if format not in _NOT_COMPARED]


def exchange(bench: Bench) -> None:
    bench.often("`--help`", bench.command_line.name, partial(bench.command_line.run, "--help"), 5)
    bench.rest.import_files("warm-up", *inputs.photographs(bench.fresh_path(), 1))
    for kind, (make, usual) in _KINDS.items():
        label = kind.format(bench.sizes(usual)[0])
        for size in bench.sizes(usual):
            data = make(bench.fresh_path(), size)
            for way in bench.interfaces:
                project = f"{kind.format(size)} {way.name}"
                bench.once(f"Import {label}", way.name, partial(way.import_files, project, *data.renewed()))
                if data.labels:
                    export = partial(way.export, project, bench.fresh_path(), "masks")
                    bench.once(f"Export {label} as `masks`", way.name, export)
            if data.labels:
                _other_formats(bench, label, project, data.images)


def _other_formats(bench: Bench, label: str, project: str, images: Path) -> None:
    """Through one interface only: none does anything for one format that it does not for another."""
    way = bench.python
    folders = {format: bench.fresh_path() for format in _OTHER_FORMATS}

    def export_each() -> None:
        for format, folder in folders.items():
            way.export(project, folder, format)

    def import_each() -> None:
        for format, folder in folders.items():
            way.import_files(f"{project} {format}", images, [folder])

    bench.once(f"Export {label} in all {len(folders)} other formats", way.name, export_each)
    bench.once(f"Import {label} in all {len(folders)} other formats", way.name, import_each)
