"""`fewmask train` and `fewmask predict`."""

import json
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
from fewmask.errors import ClientError

# As in the library's catalogue, which takes too long to import for `--help`.
Method = Literal["auto", "prompt", "box-guided", "pnl", "automatic", "finder"]


def train(
    project: ProjectName,
    method: Annotated[
        Method, typer.Option(help="auto makes a prompt model, then an automatic one.")
    ] = "auto",
    minutes: Annotated[
        float | None, typer.Option(help="Bounds the whole job.  [default: follows the method and the labels]")
    ] = None,
    steps: Annotated[
        int | None, typer.Option(help="So many steps a stage, however long they take, for a repeatable run.")
    ] = None,
    preset: Annotated[str, typer.Option(help="A named set of the method's settings.")] = "default",
    seed: Annotated[int, typer.Option(help="Of the random choices in training.")] = 0,
    assignments: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Change one setting. May be given several times."),
    ] = None,
) -> None:
    """Train on the project's labels, and print the new versions and the live models as JSON."""
    settings = dict(_setting(assignment) for assignment in assignments or ())
    with open_project(project) as target, progress() as on_progress:
        result = target.train(
            method, minutes, steps=steps, preset=preset, seed=seed, settings=settings, on_progress=on_progress
        )
    for version in result.versions:
        for score in version.scores:
            say(f"{version.name}, {score.slot} slot: {score.reason}")
    print(result.model_dump_json())


def predict(
    project: ProjectName,
    images: Annotated[Path, typer.Argument(exists=True, help="A folder, or one image, video or volume.")],
    out: Annotated[Path, typer.Option(file_okay=False, help="The folder to write the masks into.")],
    model: Annotated[
        str | None, typer.Option(help="A version, or a method for its newest.  [default: the live one]")
    ] = None,
    format: Annotated[
        Literal["masks", "instances", "measurements"],
        typer.Option(help="PNGs of class ids, TIFFs of object numbers, or tables of sizes and counts."),
    ] = "masks",
    pixel_size: PixelSizeOption = None,
    frame_step: Annotated[int, typer.Option(min=1, help="Take every n-th frame of a video.")] = 1,
) -> None:
    """Find the objects in each image, with no prompt, and write their masks or measurements."""
    with open_project(project) as source, progress() as on_progress:
        masks, left_out = source.predict_files(
            images, out, model, on_progress, format=format, pixel_size=pixel_size, frame_step=frame_step
        )
    say_left_out(left_out)
    print(printable(f"Wrote {len(masks)} {'masks' if format == 'masks' else 'files'} to {out}."))
    if left_out:
        raise ClientError(f"{len(left_out)} images have no mask, for the reasons above.")


def _setting(assignment: str) -> tuple[str, object]:
    """The value is JSON where it reads as JSON, and text otherwise."""
    key, text = split_assignment(assignment, "--set")
    try:
        return key, json.loads(text)
    except ValueError:
        return key, text
