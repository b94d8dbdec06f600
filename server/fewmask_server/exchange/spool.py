"""Records grouped by key on disk, so that memory does not grow with a data set."""

import sqlite3
import threading
from collections.abc import Hashable
from contextlib import closing
from functools import cache
from typing import Any, Generic, Self, TypeVar, cast

from pydantic import ConfigDict, TypeAdapter

Record = TypeVar("Record")


@cache
def _adapter_of(record_type: Any) -> TypeAdapter[Any]:
    # In a list, since a model or a dataclass takes no settings from outside.
    return TypeAdapter(list[record_type], config=ConfigDict(ser_json_inf_nan="constants"))


class Spool(Generic[Record]):
    """Safe in threads."""

    def __init__(self, record_type: type[Record]) -> None:
        self._adapter, self._lock = _adapter_of(cast(Hashable, record_type)), threading.Lock()
        # With no name, SQLite makes a file that goes when the process does, however that ends.
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.executescript("CREATE TABLE records (key, body); CREATE INDEX keys ON records (key)")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._database.close()

    def add(self, key: str, record: Record) -> None:
        body = self._adapter.dump_json([record], by_alias=True)
        with self._lock:
            self._database.execute("INSERT INTO records VALUES (?, ?)", (key, body))

    def list_keys(self) -> list[str]:
        """In the order of their first records."""
        return self._column("SELECT key FROM records GROUP BY key ORDER BY min(rowid)")

    def get(self, key: str) -> list[Record]:
        bodies = self._column("SELECT body FROM records WHERE key = ? ORDER BY rowid", key)
        return [self._adapter.validate_json(body)[0] for body in bodies]

    def _column(self, query: str, *values: str) -> list[Any]:
        with self._lock, closing(self._database.execute(query, values)) as rows:
            return [value for (value,) in rows]
