"""Making, finding and changing accounts."""

import unicodedata

from sqlalchemy import delete, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from fewmask_server.errors import Conflict, NotFound
from fewmask_server.users.credentials import close_other_sessions
from fewmask_server.users.schemas import AccountChange
from fewmask_server.users.tables import Credential, Link, LinkKind, User

ACTIVE_ADMINS = select(User).filter_by(is_admin=True, disabled=False).order_by(User.id)


def fold(username: str) -> str:
    return unicodedata.normalize("NFKC", username).casefold()


def find_user(session: Session, username: str) -> User | None:
    return session.scalar(select(User).filter_by(folded_name=fold(username)))


def get_user(session: Session, user_id: int) -> User:
    user = session.get(User, user_id)
    if user is None:
        raise NotFound("There is no such account; list the accounts to find its id.")
    return user


def create_user(
    session: Session, username: str, password_hash: str | None = None, *, is_admin: bool = False
) -> User:
    user = User(password_hash=password_hash, is_admin=is_admin)
    session.add(user)
    rename(session, user, username)
    return user


def rename(session: Session, user: User, username: str) -> None:
    user.username, user.folded_name = username, fold(username)
    try:
        session.flush()
    except IntegrityError as error:
        raise Conflict(f"The name {username!r} is taken; choose another.") from error


def set_password(session: Session, user: User, password_hash: str, kept_session: int | None = None) -> None:
    """Whoever knew the old password, or holds a link to set one, is shut out."""
    user.password_hash = password_hash
    close_other_sessions(session, user.id, kept_session)
    session.execute(delete(Link).where(Link.user_id == user.id, Link.kind != LinkKind.JOIN))


def change_account(session: Session, user_id: int, change: AccountChange) -> User:
    # Locked, so that two admins cannot each demote the other at the same moment.
    admins = list(session.scalars(ACTIVE_ADMINS.with_for_update(key_share=True)))
    user = get_user(session, user_id)
    if user in admins and (change.disabled or change.is_admin is False):
        if len(admins) == 1:
            raise Conflict("This is the server's only admin; make someone else an admin first.")
        # They may have kept a link that they made, which would open someone else's account.
        session.execute(delete(Link).filter_by(kind=LinkKind.RESET))
    if change.username is not None:
        rename(session, user, change.username)
    if change.is_admin is not None:
        user.is_admin = change.is_admin
    if change.disabled is not None:
        user.disabled = change.disabled
    if change.disabled:
        # Enabling the account again must not bring a leaked token or link back to life.
        session.execute(delete(Credential).filter_by(user_id=user.id))
        session.execute(delete(Link).filter_by(user_id=user.id))
    return user


def needs_setup(session: Session) -> bool:
    return session.scalar(ACTIVE_ADMINS.where(User.password_hash.is_not(None)).limit(1)) is None
