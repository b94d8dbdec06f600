"""Who is calling, and what they may do."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request
from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from fewmask_server.context import AppContext
from fewmask_server.errors import Forbidden, NotFound
from fewmask_server.fields import Id
from fewmask_server.projects.tables import Project
from fewmask_server.users.roles import Role
from fewmask_server.users.tables import Membership

__all__ = [
    "MISSING_OR_HIDDEN",
    "Caller",
    "CurrentUser",
    "Role",
    "SiteAdmin",
    "require_reviewer",
    "require_role",
    "require_site_admin",
    "role_in",
]

# One message for both, so that an outsider cannot learn which ids are in use.
MISSING_OR_HIDDEN = "That does not exist, or is in a project that you are not a member of."

# Built once: nearly every request runs it.
_STANDING = (
    select(Project.deleted_at, Membership.role)
    .outerjoin(Membership, (Membership.project_id == Project.id) & (Membership.user_id == bindparam("user")))
    .where(Project.id == bindparam("project"))
)


@dataclass(frozen=True)
class Caller:
    id: int
    username: str
    is_admin: bool
    credential_id: int | None = None


async def _current_user(request: Request) -> Caller:
    # The security middleware has already refused requests that have no caller.
    caller: Caller = request.scope["user"]
    return caller


CurrentUser = Annotated[Caller, Depends(_current_user)]


def require_site_admin(user: Caller) -> None:
    if not user.is_admin:
        raise Forbidden("Only an admin of this Fewmask server may do that; ask one of them.")


async def _site_admin(user: CurrentUser) -> Caller:
    require_site_admin(user)
    return user


SiteAdmin = Annotated[Caller, Depends(_site_admin)]


def role_in(session: Session, user: Caller, project_id: int, *, trashed: bool = False) -> Role | None:
    """The user's role, or None if they have none or there is no such project.

    Site admins are admins everywhere. A project in the trash counts only with `trashed`.
    """
    row = session.connection().execute(_STANDING, {"user": user.id, "project": project_id}).first()
    if row is None or (row.deleted_at is not None and not trashed):
        return None
    role: Role | None = Role.ADMIN if user.is_admin else row.role
    return role


def require_role(
    session: Session, user: Caller, project_id: int, needed: Role, *, trashed: bool = False
) -> Role:
    """The user's role, if it covers `needed`. Outsiders cannot tell a project from a missing one."""
    role = role_in(session, user, project_id, trashed=trashed)
    if role is None:
        raise NotFound(MISSING_OR_HIDDEN)
    if not role.covers(needed):
        raise Forbidden(f"That needs the {needed} role and yours is {role}; ask an admin of the project.")
    return role


def require_reviewer(context: AppContext, user: CurrentUser, project_id: Id) -> None:
    """A dependency, for routes that have no other use for a session."""
    with context.database.read() as session:
        require_role(session, user, project_id, Role.REVIEWER)
