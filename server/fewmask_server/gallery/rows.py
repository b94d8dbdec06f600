"""Making an image's row, and finding it again on behalf of a person."""

import hashlib

from sqlalchemy import ColumnElement, bindparam, literal_column, select
from sqlalchemy.orm import InstrumentedAttribute, Session

from fewmask_server.database import lock
from fewmask_server.errors import NotFound
from fewmask_server.images.tables import Image
from fewmask_server.users.access import Caller, Role, require_role

HELD_OUT_SHARE = 0.15

_OWNER = select(Image.project_id, Image.deleted_at).where(Image.id == bindparam("id"))


def _fraction(key: str) -> float:
    return int.from_bytes(hashlib.sha256(key.encode()).digest()[:6]) / 2**48


def is_held_out(sha256: str, group: str | None) -> bool:
    """The same on every installation, and the same for all images of a group."""
    return _fraction(f"group:{group}" if group else f"content:{sha256}") < HELD_OUT_SHARE


def new_image(*, sha256: str, group: str | None = None, **columns: object) -> Image:
    """A row to add, with its side of the split and its place in the queue."""
    variety = 1 + _fraction(f"variety:{sha256}")
    return Image(
        sha256=sha256,
        group=group,
        held_out=is_held_out(sha256, group),
        variety=variety,
        priority=variety,
        **columns,
    )


def in_project(column: InstrumentedAttribute[int], project: object) -> ColumnElement[bool]:
    """For a query ordered by project and then id.

    Given a plain `=`, PostgreSQL walks the primary key instead, through every other project's images.
    """
    return column.in_([project, literal_column("0")])


def hold_image_files(session: Session, *, to_erase: bool = False) -> None:
    """Keeps erasing and adding apart: files seen to exist after this call outlast the transaction."""
    lock(session, "image files", shared=not to_erase)


def project_of_image(session: Session, user: Caller, image_id: int, needed: Role) -> tuple[int, Role]:
    """The id of a live image's project and the user's role there, if that role covers `needed`."""
    row = session.connection().execute(_OWNER, {"id": image_id}).first()
    # No project has id 0, so a missing image is refused in the same words as someone else's.
    role = require_role(session, user, row.project_id if row else 0, needed)
    if row is None or row.deleted_at is not None:
        raise image_gone()
    return row.project_id, role


def image_gone() -> NotFound:
    return NotFound("This image was deleted: an admin can restore it from the project's trash.")
