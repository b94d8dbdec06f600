"""Rows as the first database revision has them, which today's classes cannot write."""

from sqlalchemy import text

FIRST_PROJECT = text(
    "INSERT INTO projects (name, description, ranked_through, created_at)"
    " VALUES ('first', '', 0, '2020-01-01 00:00:00')"
)
