"""What every service needs, built once a process and passed about."""

from dataclasses import dataclass
from typing import Annotated, Self

from fastapi import Depends, Request

from fewmask_server.database import Database
from fewmask_server.settings import Settings
from fewmask_server.storage import Storage


@dataclass(frozen=True)
class Context:
    settings: Settings
    database: Database
    storage: Storage

    @classmethod
    def open(cls, settings: Settings) -> Self:
        """Connects lazily, and does not migrate: see `database.migrate.migrate`."""
        settings.data.mkdir(mode=0o700, parents=True, exist_ok=True)
        database = Database(settings.database_url or f"sqlite:///{settings.data / 'fewmask.db'}")
        return cls(settings, database, Storage(settings.storage_url or settings.data / "files"))

    def close(self) -> None:
        self.database.close()


async def _context_of(request: Request) -> Context:
    # Async, because FastAPI would send a plain function to the thread pool.
    context: Context = request.app.state.context
    return context


AppContext = Annotated[Context, Depends(_context_of)]
