"""Which image, project and class a caller means. These queries run on every click, so they are built once."""

from dataclasses import dataclass, field

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from fewmask_ml.inference import Picture
from fewmask_server.errors import BadInput, NotFound
from fewmask_server.images.sources import picture_of
from fewmask_server.images.tables import SOURCE_COLUMNS, Image
from fewmask_server.projects.tables import LabelClass, Project
from fewmask_server.storage import Storage
from fewmask_server.users.access import MISSING_OR_HIDDEN, Caller, Role, require_role, role_in
from fewmask_server.windows.schemas import DisplayWindow

_IMAGE = (
    select(Image.project_id, *SOURCE_COLUMNS)
    .where(Image.id == bindparam("image"))
    .where(Image.deleted_at.is_(None))
)
_PROJECT = select(Project.id, Project.window).where(
    Project.name == bindparam("name"), Project.deleted_at.is_(None)
)
_CLASS_NAMES = select(LabelClass.id, LabelClass.name).where(
    LabelClass.project_id == bindparam("project"), LabelClass.deleted_at.is_(None)
)


@dataclass(frozen=True)
class Query:
    """The names that a caller gives. Any may be left out."""

    image_id: int | None = None
    project: str | None = None
    class_name: str | None = None
    class_id: int | None = None


@dataclass(frozen=True)
class Target:
    project_id: int | None = None
    picture: Picture | None = None
    """None where the caller brings the image."""
    class_id: int | None = None
    class_names: dict[int, str] = field(default_factory=dict)
    window: DisplayWindow | None = None
    """The project's, for an image that the caller brings."""


def find_target(session: Session, storage: Storage, user: Caller, query: Query) -> Target:
    """Refuses what is not the user's to see."""
    project_id, picture, window = None, None, None
    if query.image_id is not None:
        project_id, picture = stored_picture(session, storage, user, query.image_id)
    if query.project is not None:
        named, window = session.connection().execute(_PROJECT, {"name": query.project}).first() or (
            None,
            None,
        )
        if named is None or (named != project_id and role_in(session, user, named) is None):
            raise NotFound(f"You have no project called {query.project!r}. Check its name.")
        if project_id not in (None, named):
            raise BadInput(
                f"That image is not in {query.project!r}. Leave `project` out, or upload the file."
            )
        project_id = named
    if project_id is None:
        if query.class_name or query.class_id:
            raise BadInput("Classes belong to a project. Name it in `project`.")
        return Target()
    names = {row.id: row.name for row in session.connection().execute(_CLASS_NAMES, {"project": project_id})}
    return Target(project_id, picture, _class_id(query, names), names, window)


def stored_picture(session: Session, storage: Storage, user: Caller, image_id: int) -> tuple[int, Picture]:
    """With the id of its project, which the user is a member of."""
    row = session.connection().execute(_IMAGE, {"image": image_id}).first()
    if row is None:
        raise NotFound(MISSING_OR_HIDDEN)
    require_role(session, user, row.project_id, Role.ANNOTATOR)
    return row.project_id, picture_of(storage, row)


def _class_id(query: Query, names: dict[int, str]) -> int | None:
    if query.class_name is None and query.class_id is None:
        return None
    for class_id, name in names.items():
        if query.class_name in (None, name) and query.class_id in (None, class_id):
            return class_id
    known = ", ".join(list(names.values())[:20]) or "none yet"
    raise BadInput(f"The project has no class {query.class_name or query.class_id!r}. Its classes: {known}.")
