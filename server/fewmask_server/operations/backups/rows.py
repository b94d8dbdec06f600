"""Copies a database's rows to another of the same revision, whichever of the two kinds each is."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import JSON, Connection, MetaData, Table, func, select, text

from fewmask_server.database import Database

_BATCH = 500
# The one describes the schema and the other running processes: neither is data.
_NOT_COPIED = {"alembic_version", "workers"}


@contextmanager
def snapshot(database: Database) -> Iterator[Connection]:
    """Every statement sees the same moment, and no writer has to wait."""
    with database.read() as session:
        connection = session.connection()
        connection.exec_driver_sql(
            "BEGIN" if database.is_sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY"
        )
        yield connection


def data_tables(connection: Connection) -> dict[str, Table]:
    """Parents first. Read from the database itself, which may be at an earlier revision than this code."""
    schema = MetaData()
    schema.reflect(connection)
    for table in schema.tables.values():
        for column in table.columns:
            if isinstance(column.type, JSON):
                column.type = JSON(none_as_null=bool(column.nullable))
    return {table.name: table for table in schema.sorted_tables if table.name not in _NOT_COPIED}


def has_rows(connection: Connection) -> bool:
    return any(
        connection.execute(select(table).limit(1)).first() for table in data_tables(connection).values()
    )


def copy_rows(source: Connection, target: Connection) -> dict[str, int]:
    """Returns how many rows each table had."""
    source_tables = data_tables(source)
    counts = {}
    for name, table in data_tables(target).items():
        counts[name] = 0
        rows = source.execute(select(source_tables[name]).execution_options(yield_per=_BATCH))
        for batch in rows.mappings().partitions(_BATCH):
            target.execute(table.insert(), [dict(row) for row in batch])
            counts[name] += len(batch)
        _carry_counter(source, target, table)
    return counts


def _carry_counter(source: Connection, target: Connection, table: Table) -> None:
    """New ids must come after every id ever given out, those of erased rows included."""
    column = table.autoincrement_column
    if column is None:
        return
    names = {"table": table.name, "column": column.name}
    if source.dialect.name == "sqlite":
        counter = "SELECT seq FROM sqlite_sequence WHERE name = :table"
    else:
        counter = "SELECT pg_sequence_last_value(pg_get_serial_sequence(:table, :column))"
    last = max(source.scalar(text(counter), names) or 0, target.scalar(select(func.max(column))) or 0)
    if last == 0:
        return
    values = {**names, "last": last}
    if target.dialect.name == "sqlite":
        target.execute(text("DELETE FROM sqlite_sequence WHERE name = :table"), values)
        target.execute(text("INSERT INTO sqlite_sequence VALUES (:table, :last)"), values)
    else:
        target.execute(text("SELECT setval(pg_get_serial_sequence(:table, :column), :last)"), values)
