"""Who belongs to a project, and the invitations that bring people in."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from fewmask_server.database import now, upsert
from fewmask_server.errors import Conflict, NotFound
from fewmask_server.users.access import Caller, require_role, require_site_admin
from fewmask_server.users.accounts import find_user, get_user
from fewmask_server.users.links import issue_link, may_invite
from fewmask_server.users.roles import Role
from fewmask_server.users.schemas import InvitationRequest, Member, NewLink
from fewmask_server.users.tables import Link, LinkKind, Membership, User


def _member(user: User, role: Role) -> Member:
    return Member(user_id=user.id, username=user.username, role=role, disabled=user.disabled)


def members_of(session: Session, project_id: int) -> list[Member]:
    members = select(User, Membership.role).join(Membership).where(Membership.project_id == project_id)
    return [_member(user, role) for user, role in session.execute(members.order_by(User.folded_name))]


def grant(session: Session, project_id: int, user_id: int, role: Role) -> Role:
    """Give the user at least this role, and return the one they then have."""
    row = upsert(session, Membership).values(project_id=project_id, user_id=user_id, role=role)
    session.execute(row.on_conflict_do_nothing())
    membership = session.get_one(Membership, (project_id, user_id))
    if not membership.role.covers(role):
        membership.role = role
    return membership.role


def add_by_name(session: Session, project_id: int, username: str, role: Role) -> Member:
    user = find_user(session, username)
    if user is None or user.disabled:
        raise NotFound(f"No active account is called {username!r}; check the name, or send an invitation.")
    if session.get(Membership, (project_id, user.id)) is not None:
        raise Conflict(f"{user.username!r} is a member already; change their role instead.")
    return _member(user, grant(session, project_id, user.id, role))


def _membership_to_change(
    session: Session, caller: Caller, project_id: int, user_id: int, new_role: Role | None
) -> Membership:
    members = select(Membership).filter_by(project_id=project_id).order_by(Membership.user_id)
    memberships = {member.user_id: member for member in session.scalars(members.with_for_update())}
    if user_id not in memberships:
        raise NotFound("That person is not a member of this project; add or invite them first.")
    admins = [member.user_id for member in memberships.values() if member.role is Role.ADMIN]
    if admins == [user_id] and new_role is not Role.ADMIN and not caller.is_admin:
        raise Conflict("This is the project's only admin; make another member an admin first.")
    return memberships[user_id]


def change_role(session: Session, caller: Caller, project_id: int, user_id: int, role: Role) -> Member:
    _membership_to_change(session, caller, project_id, user_id, role).role = role
    return _member(get_user(session, user_id), role)


def remove(session: Session, caller: Caller, project_id: int, user_id: int) -> None:
    session.delete(_membership_to_change(session, caller, project_id, user_id, None))


def _require_inviter(session: Session, user: Caller, project_id: int | None) -> None:
    if project_id is None:
        require_site_admin(user)
    else:
        require_role(session, user, project_id, Role.ADMIN)


def invite(session: Session, user: Caller, request: InvitationRequest) -> NewLink:
    _require_inviter(session, user, request.project_id)
    link = Link(kind=LinkKind.JOIN, user_id=user.id, project_id=request.project_id, note=request.note)
    link.role = None if request.project_id is None else request.role
    return issue_link(session, link)


def open_invitations(session: Session, user: Caller, project_id: int | None) -> list[Link]:
    _require_inviter(session, user, project_id)
    links = select(Link).where(Link.kind == LinkKind.JOIN, Link.expires_at > now()).order_by(Link.id)
    return list(session.scalars(links if project_id is None else links.filter_by(project_id=project_id)))


def withdraw_invitation(session: Session, user: Caller, invitation_id: int) -> None:
    link = session.get(Link, invitation_id)
    if link is None or link.kind is not LinkKind.JOIN or not may_invite(session, user, link.project_id):
        raise NotFound("There is no such invitation in a project that you administer; it may have been used.")
    session.delete(link)


def admit(session: Session, invitation: Link, user_id: int) -> None:
    if invitation.project_id is not None and invitation.role is not None:
        grant(session, invitation.project_id, user_id, invitation.role)
