"""`fewmask export`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from fewmask.commands.terminal import (
    PixelSizeOption,
    ProjectName,
    open_project,
    printable,
    progress,
    say,
    split_assignment,
)

# As in the server's ExportFormat, which takes too long to import for `--help`.
Format = Literal[
    "masks",
    "coco",
    "yolo",
    "yolo-boxes",
    "voc",
    "labelme",
    "cvat",
    "csv",
    "instances",
    "measurements",
    "nifti",
    "class-stacks",
    "instance-stacks",
]


def export(
    project: ProjectName,
    out_dir: Annotated[Path, typer.Argument(file_okay=False, help="The folder to write into.")],
    format: Annotated[Format, typer.Option(help="The label format.")] = "masks",
    suggestions: Annotated[
        bool, typer.Option("--suggestions", help="Also masks that nobody confirmed.")
    ] = False,
    images: Annotated[bool, typer.Option("--images", help="Also the images, upright.")] = False,
    split: Annotated[bool, typer.Option("--split", help="Part training from held-out images.")] = False,
    state: Annotated[
        Literal["started", "complete", "accepted"] | None, typer.Option(help="Only images in this state.")
    ] = None,
    filters: Annotated[
        list[str] | None,
        typer.Option(
            "--filter",
            metavar="NAME=VALUE",
            help="A gallery filter, such as search=site1. May be given several times.",
        ),
    ] = None,
    pixel_size: PixelSizeOption = None,
) -> None:
    """Write a project's labels into a folder, in place of an earlier export there."""
    wanted = dict(split_assignment(text, "--filter") for text in filters or ())
    if state:
        wanted["state"] = state
    with open_project(project) as source, progress() as on_progress:
        report, strangers = source.export(
            out_dir,
            format,
            suggestions=suggestions,
            images=images,
            split=split,
            filter=wanted or None,
            pixel_size=pixel_size,
            on_progress=on_progress,
        )
    for change in report.changes:
        say(change)
    if strangers:
        say(f"{len(strangers)} files in the folder, such as {strangers[0]}, are edited or not exported.")
    print(printable(f"Exported {report.objects} objects on {report.images} images to {out_dir}."))
    if report.unlabelled:
        print(f"Left out, as they have no labels: {report.unlabelled} images.")
