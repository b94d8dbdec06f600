"""One way to reach SQLite and PostgreSQL."""

from fewmask_server.database.base import Base, UtcDateTime, now
from fewmask_server.database.connection import Database, after_commit, lock, upsert

__all__ = ["Base", "Database", "UtcDateTime", "after_commit", "lock", "now", "upsert"]
