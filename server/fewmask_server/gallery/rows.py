"""Finding images' rows: those of a project, and one on behalf of a person."""

from sqlalchemy import ColumnElement, bindparam, literal_column, select
from sqlalchemy.orm import InstrumentedAttribute, Session

from fewmask_server.errors import NotFound
from fewmask_server.images.tables import Image
from fewmask_server.users.access import Caller, Role, require_role

_OWNER = select(Image.project_id, Image.deleted_at).where(Image.id == bindparam("id"))


def in_project(column: InstrumentedAttribute[int], project: object) -> ColumnElement[bool]:
    """For a query ordered by project and then id.

    Given a plain `=`, PostgreSQL walks the primary key instead, through every other project's images.
    """
    return column.in_([project, literal_column("0")])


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
