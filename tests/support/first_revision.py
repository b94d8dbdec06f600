"""Rows as the first database revision has them, which today's classes cannot write."""

from sqlalchemy import text

FIRST_PROJECT = text(
    "INSERT INTO projects (name, description, ranked_through, created_at)"
    " VALUES ('first', '', 0, '2020-01-01 00:00:00')"
)


def add_first_image(session, **columns):
    """With only the columns that the first release had."""
    row = {
        **dict.fromkeys(("name", "media_type", "view_type", "view_key"), "x"),
        **dict.fromkeys(("project_id", "size_bytes", "orientation", "variety", "priority"), 1),
        **dict.fromkeys(("revision", "mask_count", "weak_count", "suggested_count", "overlay_version"), 0),
        **{"sha256": "0" * 64, "width": 9, "height": 9, "held_out": False, "complete": False},
        **{"state": "unlabelled", "created_at": "2026-01-01 00:00:00"},
        **columns,
    }
    names, values = ", ".join(f'"{name}"' for name in row), ", ".join(f":{name}" for name in row)
    session.execute(text(f"INSERT INTO images ({names}) VALUES ({values})"), row)
