"""Brings a database up to this release's tables, without ever leaving it half-way."""

import importlib
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from filelock import FileLock
from sqlalchemy import Connection, MetaData

from fewmask_ml.errors import FewmaskError
from fewmask_server.database.base import Base
from fewmask_server.database.connection import Database, lock
from fewmask_server.database.upgrade_copies import make_copy

_PACKAGE = Path(__file__).parents[1]


class MigrationError(FewmaskError):
    """The database was left as it was."""


def all_tables() -> MetaData:
    """Every feature's tables. A process calls this before it uses any, so that foreign keys resolve."""
    for module in sorted(_PACKAGE.glob("*/tables.py")):
        importlib.import_module(f"{_PACKAGE.name}.{module.parent.name}.tables")
    return Base.metadata


def migrations_folder() -> Path:
    # An editable install also has a packaged copy, which goes stale.
    checkout = _PACKAGE.parents[1] / "migrations"
    return (
        checkout
        if (checkout / "env.py").exists() and _PACKAGE.parent.name == "server"
        else _PACKAGE / "migrations"
    )


def alembic_config(folder: Path | None = None) -> Config:
    config = Config()
    config.set_main_option("script_location", str(folder or migrations_folder()).replace("%", "%%"))
    return config


def current_revision(connection: Connection) -> str | None:
    return MigrationContext.configure(connection).get_current_revision()


def migrate(database: Database, target: str = "head", folder: Path | None = None) -> None:
    """Upgrades in one transaction. Any number of processes may call this at once."""
    all_tables()
    config = alembic_config(folder)
    scripts = ScriptDirectory.from_config(config)
    with exclusive_connection(database) as connection:
        current = current_revision(connection)
        if current is not None and current not in {script.revision for script in scripts.walk_revisions()}:
            raise MigrationError(
                f"This data was written by a newer release of Fewmask (database revision {current}), "
                "and has not been touched: upgrade Fewmask to open it."
            )
        if current == scripts.get_revision(target).revision:
            return
        if current is not None and database.file:
            _back_up(database.file, current)
        config.attributes["connection"] = connection
        command.upgrade(config, target)
        if database.is_sqlite and (broken := connection.exec_driver_sql("PRAGMA foreign_key_check").first()):
            raise MigrationError(
                f"The upgrade was undone, because rows of {broken[0]} would have lost their {broken[2]}: "
                "go on with the earlier release, and report this."
            )


@contextmanager
def exclusive_connection(database: Database) -> Iterator[Connection]:
    if database.file is None:
        with database.write() as session:
            lock(session, "migrations")
            yield session.connection()
        return
    with FileLock(f"{database.file}.lock"), database.engine.connect() as connection:
        # This connection's settings must not reach the pool.
        connection.detach()
        connection.exec_driver_sql("PRAGMA journal_mode=WAL")
        connection.exec_driver_sql("PRAGMA synchronous=FULL")
        # A batch alter drops and remakes its table, which with foreign keys on deletes every child row.
        connection.exec_driver_sql("PRAGMA foreign_keys=OFF")
        connection.exec_driver_sql("BEGIN IMMEDIATE")
        yield connection
        connection.commit()


def _back_up(file: Path, revision: str) -> None:
    try:
        make_copy(file, revision)
    except sqlite3.Error as error:
        raise MigrationError(
            f"The database could not be copied before its upgrade ({error}): "
            "free some disk space, and start again."
        ) from error
