"""What the project commands share. Standard output is for results; all else goes to standard error."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from fewmask.client import Project
    from fewmask_server.exchange.schemas import FileRemark

ProjectName = Annotated[str, typer.Argument(metavar="PROJECT", help="The project's name.")]
PixelSizeOption = Annotated[
    str | None,
    typer.Option(help="Such as 0.25mm, to measure files that give none.  [default: the project's]"),
]

_SECONDS_BETWEEN_LINES = 5


@contextmanager
def open_project(name: str, *, create: bool = False) -> Iterator["Project"]:
    from fewmask.client import Client

    with Client() as client:
        yield client.project(name, create=create)


def printable(text: object) -> str:
    """Names come from files and from other people, and must not steer the terminal."""
    return "".join(character if character.isprintable() else " " for character in str(text))


def say(text: object) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def say_left_out(remarks: Iterable["FileRemark"]) -> None:
    for remark in remarks:
        say(f"Left out {remark.file}: {remark.reason}")


@contextmanager
def progress() -> Iterator[Callable[[float, str], None]]:
    """A bar on a terminal; in a log, a line every few seconds."""
    if not sys.stderr.isatty():
        yield _lines()
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    columns = (
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.description}", markup=False),
    )
    with Progress(*columns, console=Console(stderr=True), refresh_per_second=4) as bar:
        task = bar.add_task("", total=1)
        yield lambda fraction, message: bar.update(task, completed=fraction, description=printable(message))


def _lines() -> Callable[[float, str], None]:
    due, last_line = 0.0, ""

    def report(fraction: float, message: str) -> None:
        nonlocal due, last_line
        line = f"[{'#' * int(20 * fraction):-<20}] {fraction:4.0%} {message}"
        if line != last_line and (time.monotonic() >= due or fraction == 1):
            due, last_line = time.monotonic() + _SECONDS_BETWEEN_LINES, line
            say(line)

    return report


def split_assignment(assignment: str, option: str) -> tuple[str, str]:
    key, equals, text = assignment.partition("=")
    if not (key and equals):
        raise typer.BadParameter(f"{assignment!r} is not of the form KEY=VALUE.", param_hint=option)
    return key, text
