"""Making, finding and changing projects."""

from sqlalchemy import func, select, text
from sqlalchemy.orm import Session

from fewmask_server.database import lock
from fewmask_server.errors import Conflict
from fewmask_server.gallery.rows import in_project
from fewmask_server.images.tables import DISPUTED, LIVE, MASKED, WEAK, Image
from fewmask_server.projects.classes import create_class
from fewmask_server.projects.schemas import NewProject, ProjectChange, ProjectCounts, ProjectOut
from fewmask_server.projects.tables import Project
from fewmask_server.users.access import Caller, Role
from fewmask_server.users.tables import Membership


def find_project(session: Session, name: str) -> Project | None:
    """The live project of that name. The caller checks access."""
    return session.scalar(select(Project).where(Project.name == name, text(LIVE)))


def claim_name(session: Session, name: str, own_id: int | None = None) -> None:
    lock(session, "project names")
    holder = find_project(session, name)
    if holder is not None and holder.id != own_id:
        raise Conflict(f"There is already a project called {name!r}: rename one of the two.")


def create_project(session: Session, user: Caller, new: NewProject) -> Project:
    claim_name(session, new.name)
    project = Project(**new.model_dump(exclude={"classes"}))
    session.add(project)
    session.flush()
    session.add(Membership(project_id=project.id, user_id=user.id, role=Role.ADMIN))
    for name in dict.fromkeys(new.classes):
        create_class(session, project.id, name)
    return project


def change_project(session: Session, project_id: int, change: ProjectChange) -> Project:
    if change.name is not None:
        claim_name(session, change.name, project_id)
    project = session.get_one(Project, project_id)
    for field, value in change.model_dump(exclude_none=True).items():
        setattr(project, field, value)
    return project


def projects_of(
    session: Session, user: Caller, *, name: str | None = None, trashed: bool = False
) -> list[tuple[Project, Role]]:
    query = (
        select(Project, Membership.role)
        .join(
            Membership,
            (Membership.project_id == Project.id) & (Membership.user_id == user.id),
            isouter=user.is_admin,
        )
        .where(Project.deleted_at.is_not(None) if trashed else Project.deleted_at.is_(None))
        .order_by(Project.id.desc())
    )
    if name is not None:
        query = query.where(Project.name == name)
    return [(project, Role.ADMIN if user.is_admin else role) for project, role in session.execute(query)]


def describe(session: Session, project: Project, role: Role) -> ProjectOut:
    cover = session.scalar(
        select(Image.id)
        .where(in_project(Image.project_id, project.id), text(LIVE))
        .order_by(Image.project_id, Image.id)
        .limit(1)
    )
    counts = count_images(session, project.id)
    return ProjectOut.model_validate(
        vars(project) | {"role": role, "counts": counts, "cover_image_id": cover}
    )


def count_images(session: Session, project_id: int) -> ProjectCounts:
    """Each count reads one narrow index, and no row of the table."""
    tally = select(func.count()).select_from(Image).where(Image.project_id == project_id)
    by_state = tally.add_columns(Image.state).where(text(LIVE)).group_by(Image.state)
    counts = {state: images for images, state in session.execute(by_state)}
    masked, masks = session.execute(tally.add_columns(func.sum(Image.mask_count)).where(text(MASKED))).one()
    return ProjectCounts(
        **counts,
        images=sum(counts.values()),
        masked=masked,
        masks=masks or 0,
        weak=session.scalars(tally.where(text(WEAK))).one(),
        disputed=session.scalars(tally.where(text(DISPUTED))).one(),
    )
