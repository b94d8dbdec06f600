"""Transactions that behave alike on SQLite and PostgreSQL."""

import logging
import os
import sqlite3
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from sqlalchemy import URL, Engine, create_engine, event, func, make_url, select
from sqlalchemy import exc as sql_errors
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.orm import Session

from fewmask_server.database.base import Base
from fewmask_server.errors import Busy, DiskFull

logger = logging.getLogger(__name__)

WAIT_SECONDS = 30
_POSTGRES_DISK_FULL = "53100"
_SQLITE_DISK_FULL = {"SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE", "SQLITE_IOERR_FSYNC"}
_UNAVAILABLE = "The database is busy or out of reach: try again in a moment."


class Database:
    def __init__(self, url: str) -> None:
        address = make_url(url)
        self.is_sqlite = address.get_backend_name() == "sqlite"
        self.file = Path(address.database) if self.is_sqlite and address.database else None
        self.engine = _sqlite_engine(address) if self.is_sqlite else _postgres_engine(address)
        self._writer = threading.Lock()

    @contextmanager
    def read(self) -> Iterator[Session]:
        """A session for queries. Each statement sees what is committed when it starts."""
        with _outages_explained(), self._session() as session:
            yield session

    @contextmanager
    def write(self) -> Iterator[Session]:
        """A transaction that is durable once the block ends. Keep it short, and never nest two.

        SQLite runs one at a time. PostgreSQL does not, so select `with_for_update` what will be changed.
        """
        with _outages_explained(), self._turn_to_write(), self._session() as session:
            if self.is_sqlite:
                # A deferred transaction that reads first fails at once when it meets another writer.
                session.connection().exec_driver_sql("BEGIN IMMEDIATE")
            yield session
            session.commit()
        if self.file:
            _flush_log(self.file)
        for action in session.info.get("after_commit", ()):
            action()

    def empty_log(self) -> None:
        """SQLite's log keeps what was erased until it is written over. This gives way to a long reader."""
        if self.file:
            with (
                suppress(sqlite3.OperationalError),
                closing(sqlite3.connect(self.file, timeout=0.2)) as connection,
            ):
                connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self.engine.dispose()

    def _session(self) -> Session:
        return Session(self.engine, expire_on_commit=False)

    @contextmanager
    def _turn_to_write(self) -> Iterator[None]:
        """Queues this process's writers, which SQLite itself would make sleep and poll."""
        if not self.is_sqlite:
            yield
            return
        if not self._writer.acquire(timeout=WAIT_SECONDS):
            raise Busy(_UNAVAILABLE)
        try:
            yield
        finally:
            self._writer.release()


def after_commit(session: Session, action: Callable[[], object]) -> None:
    """Runs `action` once this `write()` block has committed, and never if it fails."""
    session.info.setdefault("after_commit", []).append(action)


def lock(session: Session, name: str, *, shared: bool = False) -> None:
    """Holds a named lock until this `write()` block ends. On SQLite the block already excludes all others."""
    if session.get_bind().dialect.name == "postgresql":
        take = func.pg_advisory_xact_lock_shared if shared else func.pg_advisory_xact_lock
        session.execute(select(take(zlib.crc32(name.encode()))))


def upsert(session: Session, table: type[Base]) -> sqlite.Insert | postgresql.Insert:
    """An INSERT that has `on_conflict_do_update` and `on_conflict_do_nothing`."""
    return sqlite.insert(table) if session.get_bind().dialect.name == "sqlite" else postgresql.insert(table)


def _sqlite_engine(address: URL) -> Engine:
    engine = create_engine(
        address,
        connect_args={"isolation_level": None, "timeout": WAIT_SECONDS},
        pool_size=16,
        max_overflow=-1,
        pool_use_lifo=True,
        hide_parameters=True,
    )

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _record: object) -> None:
        # NORMAL is durable only together with `_flush_log`.
        connection.executescript(
            "PRAGMA synchronous=NORMAL; PRAGMA foreign_keys=ON; PRAGMA secure_delete=ON;"
            "PRAGMA journal_size_limit=67108864;"
            # Up to 16 MB of changed pages wait for the commit, and are not written again and again.
            "PRAGMA cache_spill=4000;"
        )
        # SQLite's own lower() knows only ASCII.
        connection.create_function("unicode_lower", 1, str.lower, deterministic=True)

    return engine


def _flush_log(database_file: Path) -> None:
    """Makes a commit outlast a power cut, as `synchronous=FULL` would.

    SQLite would wait for the disk while it holds the write lock. Here the next writer is already at work, and
    several share one flush. The log carries no locks that closing it could drop.
    """
    try:
        with Path(f"{database_file}-wal").open("r+b", buffering=0) as log:
            os.fsync(log.fileno())
    except FileNotFoundError:
        pass  # The last connection has closed, and flushed the log into the database.
    except OSError as error:
        logger.warning("The database's log could not be flushed: %s", error)
        raise DiskFull from error


def _postgres_engine(address: URL) -> Engine:
    return create_engine(
        address.set(drivername="postgresql+psycopg"),
        connect_args={"connect_timeout": 5, "tcp_user_timeout": WAIT_SECONDS * 1000},
        pool_size=10,
        max_overflow=10,
        pool_timeout=WAIT_SECONDS,
        pool_pre_ping=True,
        pool_use_lifo=True,
        hide_parameters=True,
    )


@contextmanager
def _outages_explained() -> Iterator[None]:
    try:
        yield
    except (sql_errors.OperationalError, sql_errors.InterfaceError, sql_errors.TimeoutError) as error:
        cause = getattr(error, "orig", error)
        sqlite_code = getattr(cause, "sqlite_errorname", None)
        if sqlite_code == "SQLITE_ERROR":  # A mistake in a statement, not an outage.
            raise
        logger.warning("The database failed: %s", cause)
        if sqlite_code in _SQLITE_DISK_FULL or getattr(cause, "sqlstate", None) == _POSTGRES_DISK_FULL:
            raise DiskFull from error
        raise Busy(_UNAVAILABLE, retry_after=2) from error
