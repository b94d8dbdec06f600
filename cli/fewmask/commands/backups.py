"""`fewmask backup` and `fewmask restore`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fewmask.commands.installation import DataOption, open_installation
from fewmask.errors import ClientError

if TYPE_CHECKING:
    from fewmask_server.operations.backups.layout import Manifest

_MOST_NAMED = 10


def backup(
    folder: Annotated[Path, typer.Argument(help="A new or empty folder for the backup.")],
    data: DataOption = None,
) -> None:
    """Copy the database and every stored file. The server may go on serving."""
    from fewmask_server.operations.backups.backup import back_up

    with open_installation(data, create=False, upgrade=False) as context, _progress_bar() as progress:
        manifest = back_up(context, folder, progress)
    print(f"Backed up {_contents(manifest)} to {folder}.")
    if manifest.missing:
        raise ClientError(
            f"The backup holds all that there is, but {_lacking(manifest)} "
            "Check FEWMASK_STORAGE_URL, and keep your earlier backups."
        )


def restore(
    folder: Annotated[Path, typer.Argument(help="A folder that `fewmask backup` made.")],
    data: DataOption = None,
) -> None:
    """Fill an empty installation from a backup.

    With FEWMASK_DATABASE_URL and FEWMASK_STORAGE_URL set, this moves it to PostgreSQL and S3.
    """
    from fewmask_server.operations.backups.restore import restore as restore_backup
    from fewmask_server.users.first_start import ADMIN_TOKEN_FILE

    with open_installation(data, upgrade=False) as context, _progress_bar() as progress:
        manifest = restore_backup(context, folder, progress)
    print(f"Restored {_contents(manifest)}, as of {manifest.created_at:%Y-%m-%d %H:%M} UTC.")
    print(f"Passwords and tokens still work. A new token is in {context.settings.data / ADMIN_TOKEN_FILE}.")
    if manifest.missing:
        typer.echo(f"When this backup was made, {_lacking(manifest)}", err=True)


def _contents(manifest: "Manifest") -> str:
    counts = {"project": manifest.rows["projects"], "image": manifest.rows["images"], "file": manifest.files}
    return ", ".join(f"{count:,} {noun}{'' if count == 1 else 's'}" for noun, count in counts.items())


def _lacking(manifest: "Manifest") -> str:
    more = " and more (see backup.json)" if len(manifest.missing) > _MOST_NAMED else ""
    return f"the file store lacked files of {', '.join(manifest.missing[:_MOST_NAMED])}{more}."


@contextmanager
def _progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Starting", total=None)
        yield lambda step, done, total: bar.update(task, description=step, completed=done, total=total)
