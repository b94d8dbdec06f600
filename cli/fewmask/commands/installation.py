"""For the commands that open the database and the files themselves, instead of calling a server."""

import os
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fewmask import local
from fewmask.errors import ClientError

if TYPE_CHECKING:
    from fewmask_server.context import Context

_DATABASE_WAIT_SECONDS = 60

DataOption = Annotated[
    Path | None,
    typer.Option(help="The folder for the database and files.", show_default=str(local.DEFAULT_DATA)),
]


@contextmanager
def open_installation(
    data: Path | None, *, create: bool = True, upgrade: bool = True, wait: bool = False
) -> Iterator["Context"]:
    """The installation that `data` and the environment name. Its refusals become one-line errors.

    `wait` is for services, which after a power cut may start before their database has recovered.
    """
    from pydantic import ValidationError

    from fewmask_ml.errors import FewmaskError
    from fewmask_server.context import Context
    from fewmask_server.database.migrate import all_tables
    from fewmask_server.errors import ApiError
    from fewmask_server.operations.logs import configure_logging
    from fewmask_server.settings import Settings

    try:
        settings = Settings(data=data) if data else Settings()
    except ValidationError as error:
        faults = "; ".join(f"FEWMASK_{str(each['loc'][0]).upper()}: {each['msg']}" for each in error.errors())
        raise ClientError(f"Correct these settings. {faults}.") from error
    if not (create or settings.database_url or (settings.data / "fewmask.db").is_file()):
        raise ClientError(f"There is no Fewmask data in {settings.data}; name its folder with --data.")
    configure_logging(settings)
    all_tables()
    try:
        with _kept_private(settings.data), closing(Context.open(settings)) as context:
            if upgrade:
                _migrate(context, _DATABASE_WAIT_SECONDS if wait else 0)
            yield context
    except (FewmaskError, ApiError) as error:
        raise ClientError(str(error)) from error


@contextmanager
def _kept_private(data: Path) -> Iterator[None]:
    """A folder that the user made is usually open to all, and may hold other things, so it keeps its mode."""
    for path in (*data.glob("fewmask.db*"), data / "files", data / "work"):
        with suppress(FileNotFoundError, PermissionError):
            path.chmod(path.stat().st_mode & 0o700)
    earlier = os.umask(0o077)
    try:
        yield
    finally:
        os.umask(earlier)


def _migrate(context: "Context", patience: float) -> None:
    from fewmask_server.database.migrate import migrate
    from fewmask_server.errors import Busy

    deadline = time.monotonic() + patience
    while True:
        try:
            return migrate(context.database)
        except Busy:
            if time.monotonic() >= deadline:
                raise
            time.sleep(1)
