"""The ways to come by a session: a password, or a one-time link.

Hashing is slow on purpose, so it always happens outside a transaction.
"""

from dataclasses import dataclass

from sqlalchemy.orm import Session

from fewmask_server.database import Database
from fewmask_server.errors import Forbidden, Unauthorized
from fewmask_server.users import accounts, links, members
from fewmask_server.users.access import Caller
from fewmask_server.users.credentials import open_session
from fewmask_server.users.passwords import hash_password, is_right_password
from fewmask_server.users.schemas import Account, NewAccount, PasswordChange, PasswordReset, SignIn
from fewmask_server.users.tables import LinkKind, User
from fewmask_server.users.throttle import password_attempt

_WRONG = "The name or the password is wrong; try again, or ask an admin for a reset link."


@dataclass(frozen=True)
class SignedIn:
    account: Account
    secret: str


def _signed_in(session: Session, user: User) -> SignedIn:
    return SignedIn(Account.model_validate(user), open_session(session, user.id).secret)


def with_password(database: Database, form: SignIn, address: str) -> SignedIn:
    with database.read() as session:
        user = accounts.find_user(session, form.username)
        user_id, password_hash = (None, None) if user is None else (user.id, user.password_hash)
    with password_attempt(database, form.username, password_hash, address):
        if not is_right_password(form.password, password_hash):
            raise Unauthorized(_WRONG)
    with database.write() as session:
        user = session.get_one(User, user_id, with_for_update={"key_share": True})
        if user.password_hash != password_hash:  # Changed while we were checking the old one.
            raise Unauthorized(_WRONG)
        if user.disabled:
            raise Forbidden("This account is disabled; ask an admin to enable it.")
        return _signed_in(session, user)


def _hash_for_link(database: Database, form: NewAccount | PasswordReset, kind: LinkKind) -> str:
    # The link is checked first, so that a stranger cannot keep the server busy hashing.
    with database.read() as session:
        links.find_link(session, form.token, kind)
    return hash_password(form.password)


def with_password_link(database: Database, form: NewAccount | PasswordReset, kind: LinkKind) -> SignedIn:
    """Set the password of the link's account; at set-up, its name too."""
    password_hash = _hash_for_link(database, form, kind)
    with database.write() as session:
        user = accounts.get_user(session, links.use_link(session, form.token, kind).user_id)
        if isinstance(form, NewAccount):
            accounts.rename(session, user, form.username)
        accounts.set_password(session, user, password_hash)
        return _signed_in(session, user)


def with_invitation(database: Database, form: NewAccount) -> SignedIn:
    password_hash = _hash_for_link(database, form, LinkKind.JOIN)
    with database.write() as session:
        invitation = links.use_link(session, form.token, LinkKind.JOIN)
        user = accounts.create_user(session, form.username, password_hash)
        members.admit(session, invitation, user.id)
        return _signed_in(session, user)


def change_password(database: Database, caller: Caller, form: PasswordChange, address: str) -> None:
    with database.read() as session:
        old_hash = accounts.get_user(session, caller.id).password_hash
    with password_attempt(database, caller.username, old_hash, address):
        if not is_right_password(form.current_password, old_hash):
            # Not a 401, which tells a client that its session has ended.
            raise Forbidden("The current password is wrong; try again, or ask an admin for a reset link.")
    new_hash = hash_password(form.new_password)
    with database.write() as session:
        accounts.set_password(session, accounts.get_user(session, caller.id), new_hash, caller.credential_id)
