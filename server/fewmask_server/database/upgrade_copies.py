"""A SQLite database's copy from before an upgrade. It holds what is erased later, so it expires."""

import logging
import sqlite3
from contextlib import closing
from datetime import timedelta
from pathlib import Path

from fewmask_server.database.base import now

logger = logging.getLogger(__name__)

KEPT_FOR = timedelta(days=7)
_FOLDER = "backups"


def make_copy(file: Path, revision: str) -> None:
    copy = file.parent / _FOLDER / f"{file.stem}-{revision}-{now():%Y%m%dT%H%M%S}.db"
    copy.parent.mkdir(mode=0o700, exist_ok=True)
    unfinished = copy.with_suffix(".part")
    try:
        with closing(sqlite3.connect(file)) as source, closing(sqlite3.connect(unfinished)) as destination:
            source.backup(destination)
        unfinished.replace(copy)
    finally:
        unfinished.unlink(missing_ok=True)
    logger.info("Copied the database to %s before upgrading it. It is kept for %s days.", copy, KEPT_FOR.days)


def delete_old_copies(file: Path) -> None:
    """Goes by the exact form of the name, since people keep backups of their own in the same folder."""
    name = f"{file.stem}-{'[0-9]' * 4}-{'[0-9]' * 8}T{'[0-9]' * 6}"
    for suffix in ("db", "part"):
        for copy in (file.parent / _FOLDER).glob(f"{name}.{suffix}"):
            if copy.stat().st_mtime < (now() - KEPT_FOR).timestamp():
                copy.unlink(missing_ok=True)
