"""One-time links. The secret follows a `#`, so it reaches no server's or proxy's log."""

from datetime import timedelta

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from fewmask_server.database import now
from fewmask_server.errors import Conflict, NotFound
from fewmask_server.projects.tables import Project
from fewmask_server.users.access import Caller, role_in
from fewmask_server.users.accounts import get_user
from fewmask_server.users.credentials import digest, new_secret
from fewmask_server.users.roles import Role
from fewmask_server.users.schemas import LinkPurpose, NewLink
from fewmask_server.users.tables import Link, LinkKind, User

_LIFETIMES = {
    LinkKind.SETUP: timedelta(days=7),
    LinkKind.JOIN: timedelta(days=7),
    LinkKind.RESET: timedelta(days=1),
}
_UNUSABLE = (
    "This link has been used, withdrawn or cut short, or is too old; ask an admin for a new one "
    "(on the server, `fewmask account link` makes one)."
)


def issue_link(session: Session, link: Link) -> NewLink:
    secret, moment = new_secret(), now()
    session.execute(delete(Link).where(Link.expires_at <= moment))
    link.digest, link.expires_at = digest(secret), moment + _LIFETIMES[link.kind]
    session.add(link)
    session.flush()
    return NewLink(id=link.id, path=f"/{link.kind}#{secret}", expires_at=link.expires_at)


def issue_reset_link(session: Session, user: User) -> NewLink:
    """A link that lets its holder choose the user's password. It withdraws any earlier one."""
    if user.disabled:
        raise Conflict(f"The account {user.username!r} is disabled; enable it first.")
    session.execute(delete(Link).filter_by(user_id=user.id, kind=LinkKind.RESET))
    return issue_link(session, Link(kind=LinkKind.RESET, user_id=user.id))


def may_invite(session: Session, user: Caller, project_id: int | None) -> bool:
    return user.is_admin if project_id is None else role_in(session, user, project_id) is Role.ADMIN


def find_link(session: Session, secret: str, kind: LinkKind | None = None) -> Link:
    link = session.scalar(select(Link).where(Link.digest == digest(secret), Link.expires_at > now()))
    if link is None or kind not in (None, link.kind):
        raise NotFound(_UNUSABLE)
    if link.kind is LinkKind.JOIN:
        # Otherwise an admin who is removed could come back through an invitation of their own.
        sender = get_user(session, link.user_id)
        if not may_invite(session, Caller(sender.id, sender.username, sender.is_admin), link.project_id):
            raise NotFound(_UNUSABLE)
    return link


def use_link(session: Session, secret: str, kind: LinkKind) -> Link:
    """Take the link away. Of two requests that bring it at once, only one succeeds."""
    link = find_link(session, secret, kind)
    if session.scalar(delete(Link).filter_by(id=link.id).returning(Link.id)) is None:
        raise NotFound(_UNUSABLE)
    return link


def describe_link(session: Session, secret: str) -> LinkPurpose:
    link = find_link(session, secret)
    return LinkPurpose(
        kind=link.kind,
        username=get_user(session, link.user_id).username,
        project_id=link.project_id,
        project_name=session.scalar(select(Project.name).filter_by(id=link.project_id)),
        role=link.role,
    )
