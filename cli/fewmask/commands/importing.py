"""`fewmask import` and `fewmask undo-import`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from fewmask.commands.terminal import ProjectName, open_project, printable, progress, say, say_left_out
from fewmask.errors import ClientError, JobFailed

if TYPE_CHECKING:
    from fewmask.client import Project
    from fewmask.client.project import ImportChoices
    from fewmask_server.exchange.schemas import FileSet, ImportPlan, ImportReport, SetRole

_ROLES = {"images": "Images", "labels": "Labels", "skip": "Skipped"}


def import_files(
    project: ProjectName,
    images: Annotated[Path, typer.Argument(exists=True, help="A folder, a file or a zip.")],
    labels: Annotated[
        list[Path] | None, typer.Option(exists=True, help="Masks or label files. May be given several times.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the plan, and store nothing.")] = False,
    masks: Annotated[
        Literal["instances", "classes"] | None, typer.Option(help="What the values of masks number.")
    ] = None,
    background: Annotated[
        str | None, typer.Option(metavar="ID|none", help="The mask value that is no class.  [default: 0]")
    ] = None,
    ignore: Annotated[
        str | None,
        typer.Option(metavar="ID|none", help="The mask value that nothing counts.  [default: 255]"),
    ] = None,
    rename: Annotated[
        list[str] | None,
        typer.Option(
            "--class", metavar="[OLD=]NEW", help="Name a class of the plan. OLD is 'object' by default."
        ),
    ] = None,
    skip: Annotated[list[str] | None, typer.Option(metavar="PATTERN", help="Pass over these files.")] = None,
    as_images: Annotated[
        list[str] | None, typer.Option(metavar="PATTERN", help="These files are images.")
    ] = None,
    as_labels: Annotated[
        list[str] | None, typer.Option(metavar="PATTERN", help="These files are labels.")
    ] = None,
    pair: Annotated[
        str | None,
        typer.Option(metavar="IMAGE=LABEL", help="How their names differ, such as 'pre_*=post_*'."),
    ] = None,
    yolo: Annotated[
        Literal["polygons", "poses"] | None, typer.Option(help="What YOLO lines with more than a box are.")
    ] = None,
    encoding: Annotated[str | None, typer.Option(help="Of label files that are not UTF-8.")] = None,
    keep_copies: Annotated[
        bool, typer.Option("--keep-copies", help="Add files that the project has in another folder.")
    ] = False,
    weak: Annotated[
        Literal["box", "point"] | None, typer.Option(help="Keep only a box, or one point, of each object.")
    ] = None,
    group_by: Annotated[
        Literal["folder", "patient"] | None,
        typer.Option(help="Keep groups on one side of the held-out split."),
    ] = None,
    patient_pattern: Annotated[
        str | None, typer.Option(help="Where the patient is in a file's name, such as '{patient}_*'.")
    ] = None,
    sequences: Annotated[
        bool,
        typer.Option("--sequences", help="Make each folder a sequence, and take every frame of a video."),
    ] = False,
    frame_step: Annotated[
        int | None,
        typer.Option(min=1, help="Take every n-th frame of a video.  [default: 30, or 1 with --sequences]"),
    ] = None,
) -> None:
    """Add images and their labels to a project, which is made if it is missing."""
    patterns: dict[SetRole, list[str] | None] = {"images": as_images, "labels": as_labels, "skip": skip}
    choices: ImportChoices = {
        "masks": masks,
        "background": _mask_value(background, "--background"),
        "ignore": _mask_value(ignore, "--ignore"),
        "classes": {old or "object": new for old, _, new in (text.rpartition("=") for text in rename or ())},
        "roles": {pattern: role for role, its in patterns.items() for pattern in its or ()},
        "pair": pair,
        "yolo": yolo,
        "encoding": encoding,
        "keep_copies": keep_copies,
        "weak": weak,
        "group_by": group_by,
        "patient_pattern": patient_pattern,
        "sequences": sequences,
        "frame_step": frame_step,
    }
    report: ImportReport
    if dry_run:
        with _project_to_try(project) as target, progress() as on_progress:
            report = target.plan_import(images, labels or (), on_progress=on_progress, **choices)
        _print_plan(report)
    else:
        with _explaining_a_stop(), open_project(project, create=True) as target, progress() as on_progress:
            report = target.import_files(images, labels or (), on_progress=on_progress, **choices)
        _print_report(report)
    if report.no_labels_read:
        cause = next((f" {remark.file}: {remark.reason}" for remark in report.left_out), "")
        raise ClientError(f"Labels were given, but none could be read.{cause}")


def undo_import(project: ProjectName) -> None:
    """Take back a project's newest import, but for images that were worked on since."""
    with open_project(project) as target:
        undone = target.undo_import()
    print(f"Images: {undone.images_removed} moved to the trash, {undone.labels_reverted} labelled as before.")
    if undone.classes_removed:
        print(f"Classes moved to the trash: {undone.classes_removed}.")
    if undone.images_kept:
        print(f"Kept, as they were worked on since: {undone.images_kept} images.")


@contextmanager
def _project_to_try(name: str) -> Iterator["Project"]:
    """A plan needs a project. Where there is none yet, an empty one stands in for a moment."""
    from secrets import token_hex

    from fewmask.client import Client

    with Client() as client:
        try:
            target, is_temporary = client.project(name), False
        except ClientError:
            target, is_temporary = client.create_project(f"dry run {token_hex(4)}"), True
        try:
            yield target
        finally:
            if is_temporary:
                target.delete(erase=True)


@contextmanager
def _explaining_a_stop() -> Iterator[None]:
    try:
        yield
    except JobFailed as failure:
        say_left_out(failure.left_out[1:])  # The failure itself names the first.
        raise
    except KeyboardInterrupt:
        say("Cancelled. The images stored so far have their labels: see “Import and export”.")
        raise


def _print_plan(plan: "ImportPlan") -> None:
    for files in plan.sets:
        print(printable(_described(files)))
    for entry in plan.classes:
        origin = f", from {entry.source}" if entry.source != entry.name else ""
        state = "new" if entry.is_new else "in the project"
        print(printable(f"Class {entry.name} ({state}{origin}): {entry.objects} objects."))
    for line in (
        *_sequences(plan),
        *plan.notes,
        *(f"Would leave out {each.file}: {each.reason}" for each in plan.left_out),
    ):
        print(printable(line))
    print(
        f"Would add {plan.images_added} images ({plan.images_present} are there already), and"
        f" {plan.objects} objects on {plan.images_labelled} images. Nothing was stored."
    )


def _print_report(report: "ImportReport") -> None:
    for line in (*map(_described, report.sets), *_sequences(report), *report.notes):
        say(line)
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


def _described(files: "FileSet") -> str:
    count = f"{files.files} file{'s' * (files.files != 1)}"
    details = [count, files.format, files.pairs_with and f"for {files.pairs_with}"]
    meaning = f": {files.meaning}" if files.meaning else ""
    return f"{_ROLES[files.role]} {files.pattern} ({', '.join(filter(None, details))}){meaning}"


def _sequences(report: "ImportReport") -> Iterator[str]:
    for each in report.sequences:
        yield f"Sequence {each.name} ({each.kind}, {each.frames} frames). {each.notice or ''}".rstrip()
    if more := report.sequence_count - len(report.sequences):
        yield f"More sequences: {more}."


def _mask_value(text: str | None, option: str) -> int | Literal["none"] | None:
    if text is None:
        return None
    if text.lower() == "none":
        return "none"
    if not text.isdecimal():
        raise typer.BadParameter(f"{text!r} is neither a mask value nor 'none'.", param_hint=option)
    return int(text)
