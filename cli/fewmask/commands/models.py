"""`fewmask models`: list, download, upload and promote a project's model versions."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fewmask.commands.terminal import ProjectName, open_project, printable

if TYPE_CHECKING:
    from fewmask_server.models.schemas import Live, Version

VersionName = Annotated[str, typer.Argument(metavar="VERSION", help="Such as prompt-3.")]

app = typer.Typer(help="List, download, upload and promote model versions.", no_args_is_help=True)


@app.command("list")
def list_versions(
    project: ProjectName, as_json: Annotated[bool, typer.Option("--json", help="Print everything.")] = False
) -> None:
    """Show the versions, newest first, with their held-out IoU."""
    with open_project(project) as source:
        models = source.models()
    if as_json:
        print(models.model_dump_json())
        return
    print(f"{'VERSION':<18}{'MADE (UTC)':<18}{'MASKS':>6}  HELD-OUT IOU")
    for version in models.versions:
        print(
            f"{version.name:<18}{version.created_at:%Y-%m-%d %H:%M}  {version.masks:>6}  {_scores(version)}"
        )
    print(_describe(models.live))


@app.command()
def download(
    project: ProjectName,
    version: VersionName,
    out: Annotated[Path, typer.Option(dir_okay=False, help="The file to write.")],
    onnx: Annotated[bool, typer.Option("--onnx", help="As ONNX (automatic and PNL models).")] = False,
) -> None:
    """Save a version as a zip of its weights, settings and scores."""
    with open_project(project) as source:
        print(printable(source.download_model(version, out, onnx=onnx)))


@app.command()
def upload(
    project: ProjectName, archive: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A zip.")]
) -> None:
    """Add a downloaded version to a project, and print its new name."""
    with open_project(project) as target:
        print(target.upload_model(archive).name)


@app.command()
def promote(project: ProjectName, version: VersionName) -> None:
    """Make a version live, or go back to stock SAM with the name sam."""
    with open_project(project) as target:
        print(_describe(target.promote(version).live))


def _scores(version: "Version") -> str:
    checked = [score for score in version.scores if score.basis == "held-out" and score.iou is not None]
    return ", ".join(f"{score.slot} {score.iou:.3f}" for score in checked) or "unchecked"


def _describe(live: "Live") -> str:
    return f"Live: boxes {live.box}, clicks {live.click}, no prompt {live.automatic or 'none'}."
