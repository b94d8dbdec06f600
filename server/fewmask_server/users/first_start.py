"""The way in for whoever runs the server: the first admin, its token file and its links."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.orm import Session

from fewmask_server.context import Context
from fewmask_server.errors import Conflict, NotFound
from fewmask_server.users import accounts
from fewmask_server.users.credentials import issue_token
from fewmask_server.users.links import issue_link, issue_reset_link
from fewmask_server.users.tables import Link, LinkKind, User

ADMIN_TOKEN_FILE = "admin-token"


def prepare_first_start(context: Context, base_url: str) -> str | None:
    """Make the first admin if there is none. Until it has a password, return a link that sets one.

    Processes that start together each get a link; using one ends them all.
    """
    with context.database.read() as session:
        if not accounts.needs_setup(session):
            return None
    # The name is unique, so only one process can make the account, and only that one writes the file.
    with suppress(Conflict), context.database.write() as session:
        if session.scalar(select(User.id).limit(1)) is None:
            admin = accounts.create_user(session, "admin", is_admin=True)
            write_admin_token(session, admin, context.settings.data)
    return password_link(context, base_url)


def write_admin_token(session: Session, admin: User, folder: Path) -> None:
    """Written before the commit: a crash may leave a useless file, but never an admin without one."""
    folder.mkdir(parents=True, exist_ok=True)
    # A temporary file has mode 600 from its first byte.
    with tempfile.NamedTemporaryFile("w", dir=folder, delete=False) as file:
        file.write(issue_token(session, admin.id, ADMIN_TOKEN_FILE).secret)
        file.flush()
        os.fsync(file.fileno())
    Path(file.name).replace(folder / ADMIN_TOKEN_FILE)


def user_or_first_admin(session: Session, username: str | None) -> User:
    first_admin = session.scalar(accounts.ACTIVE_ADMINS.limit(1))
    if first_admin is None:
        raise NotFound("There is no admin yet; start `fewmask serve` once, and try again.")
    user = first_admin if username is None else accounts.find_user(session, username)
    if user is None or user.disabled:
        raise NotFound(f"No active account is called {username!r}; leave the name out for the first admin.")
    return user


def password_link(context: Context, base_url: str, username: str | None = None) -> str:
    with context.database.write() as session:
        user = user_or_first_admin(session, username)
        if user.password_hash is None:
            link = issue_link(session, Link(kind=LinkKind.SETUP, user_id=user.id))
        else:
            link = issue_reset_link(session, user)
    return (context.settings.public_url or base_url).rstrip("/") + link.path
