"""`fewmask import` and `fewmask export`."""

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
    say_left_out,
    split_assignment,
)

# As in the server's ExportFormat, which takes too long to import for `--help`.
Format = Literal[
    "masks", "coco", "yolo", "yolo-boxes", "voc", "labelme", "cvat", "csv", "instances", "measurements"
]


def import_files(
    project: ProjectName,
    images: Annotated[Path, typer.Argument(exists=True, help="A folder, a file or a zip.")],
    labels: Annotated[
        list[Path] | None, typer.Option(exists=True, help="Masks or label files. May be given several times.")
    ] = None,
    weak: Annotated[
        Literal["box", "point"] | None, typer.Option(help="Keep only a box, or one point, of each object.")
    ] = None,
    background: Annotated[
        str | None, typer.Option(metavar="ID|none", help="The mask value that is no class.  [default: 0]")
    ] = None,
    ignore: Annotated[
        str | None,
        typer.Option(metavar="ID|none", help="The mask value that nothing counts.  [default: 255]"),
    ] = None,
    group_by: Annotated[
        Literal["folder", "patient"] | None,
        typer.Option(help="Keep groups on one side of the held-out split."),
    ] = None,
    patient_pattern: Annotated[
        str | None, typer.Option(help="Where the patient is in a file's name, such as '{patient}_*'.")
    ] = None,
    frame_step: Annotated[
        int | None, typer.Option(min=1, help="Take every n-th frame.  [default: 30]")
    ] = None,
) -> None:
    """Add images and their labels to a project, which is made if it is missing."""
    background_value, ignore_value = _mask_value(background, "--background"), _mask_value(ignore, "--ignore")
    with open_project(project, create=True) as target, progress() as on_progress:
        report = target.import_files(
            images,
            labels or (),
            weak=weak,
            background=background_value,
            ignore=ignore_value,
            group_by=group_by,
            patient_pattern=patient_pattern,
            frame_step=frame_step,
            on_progress=on_progress,
        )
    for note in report.notes:
        say(note)
    say_left_out(report.left_out)
    print(f"Images: {report.images_added} added, {report.images_present} already there.")
    if formats := ", ".join(report.formats):
        print(f"Labels ({formats}): {report.objects} objects on {report.images_labelled} images.")
    if report.labels_present:
        print(f"Labels already there: {report.labels_present} images.")
    if report.classes_added:
        print(printable(f"New classes: {', '.join(report.classes_added)}."))
    if report.left_out_count:
        print(f"Left out: {report.left_out_count}.")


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


def _mask_value(text: str | None, option: str) -> int | Literal["none"] | None:
    if text is None:
        return None
    if text.lower() == "none":
        return "none"
    if not text.isdecimal():
        raise typer.BadParameter(f"{text!r} is neither a mask value nor 'none'.", param_hint=option)
    return int(text)
