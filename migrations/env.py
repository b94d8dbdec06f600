"""Run by `fewmask_server.database.migrate`, or by `alembic` on the database that FEWMASK_* names."""

from typing import Literal

from alembic import context
from sqlalchemy import Connection

from fewmask_server.context import Context
from fewmask_server.database import UtcDateTime
from fewmask_server.database.migrate import all_tables, exclusive_connection
from fewmask_server.settings import Settings


def render_item(kind: str, item: object, _context: object) -> str | Literal[False]:
    """A migration must not depend on code that a later release may change."""
    return "sa.DateTime()" if kind == "type" and isinstance(item, UtcDateTime) else False


def run(connection: Connection) -> None:
    context.configure(connection, target_metadata=all_tables(), render_as_batch=True, render_item=render_item)
    context.run_migrations()


if (given := context.config.attributes.get("connection")) is not None:
    run(given)
else:
    with exclusive_connection(Context.open(Settings()).database) as opened:
        run(opened)
