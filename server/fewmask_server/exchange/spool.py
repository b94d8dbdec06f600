"""Records grouped by key on disk, so that memory does not grow with a data set."""

import pickle
import sqlite3
import threading
from contextlib import closing
from typing import Any, Generic, Self, TypeVar

Record = TypeVar("Record")


class Spool(Generic[Record]):
    """Safe in threads. Only this process can reach its file, so it unpickles only what it pickled."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        # With no name, SQLite makes a file that goes when the process does, however that ends.
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.executescript("CREATE TABLE records (key, body); CREATE INDEX keys ON records (key)")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._database.close()

    def add(self, key: str, record: Record) -> None:
        body = pickle.dumps(record)
        with self._lock:
            self._database.execute("INSERT INTO records VALUES (?, ?)", (key, body))

    def list_keys(self) -> list[str]:
        """In the order of their first records."""
        return self._column("SELECT key FROM records GROUP BY key ORDER BY min(rowid)")

    def get(self, key: str) -> list[Record]:
        bodies = self._column("SELECT body FROM records WHERE key = ? ORDER BY rowid", key)
        return [pickle.loads(body) for body in bodies]

    def _column(self, query: str, *values: str) -> list[Any]:
        with self._lock, closing(self._database.execute(query, values)) as rows:
            return [value for (value,) in rows]
