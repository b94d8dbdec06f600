"""Sessions and API tokens: issuing them, recognising them and revoking them."""

import hashlib
import secrets
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import ColumnElement, bindparam, delete, select, update
from sqlalchemy.orm import Session

from fewmask_server.database import Database, now
from fewmask_server.errors import Busy, NotFound
from fewmask_server.users.access import Caller
from fewmask_server.users.tables import Credential, CredentialKind, User

SESSION_COOKIE = "fewmask_session"
SESSION_IDLE_LIMIT = timedelta(days=14)
# Noting every use would turn each read into a write.
_USE_NOTED_EVERY = timedelta(hours=1)

_BY_DIGEST = (
    select(
        Credential.id,
        Credential.kind,
        Credential.last_used_at,
        Credential.expires_at,
        Credential.user_id,
        User.username,
        User.is_admin,
    )
    .join(User)
    .where(Credential.digest == bindparam("digest"), ~User.disabled)
)


@dataclass(frozen=True)
class Issued:
    """A new credential, with the only copy of its secret."""

    credential: Credential
    secret: str


def new_secret() -> str:
    # The prefix lets secret scanners, and the log filter, recognise one.
    return f"fewmask_{secrets.token_hex(32)}"


def digest(secret: str) -> str:
    """A fast hash is enough: unlike a password, 256 random bits cannot be guessed."""
    return hashlib.sha256(secret.encode()).hexdigest()


def _issue(session: Session, credential: Credential) -> Issued:
    secret = new_secret()
    credential.digest = digest(secret)
    session.add(credential)
    session.flush()
    return Issued(credential, secret)


def issue_token(session: Session, user_id: int, name: str, days: int | None = None) -> Issued:
    expires_at = None if days is None else now() + timedelta(days=days)
    token = Credential(user_id=user_id, kind=CredentialKind.TOKEN, name=name, expires_at=expires_at)
    return _issue(session, token)


def open_session(session: Session, user_id: int) -> Issued:
    moment = now()
    _delete_sessions(session, user_id, Credential.expires_at < moment)
    browser = Credential(
        user_id=user_id,
        kind=CredentialKind.SESSION,
        name="browser",
        last_used_at=moment,
        expires_at=moment + SESSION_IDLE_LIMIT,
    )
    return _issue(session, browser)


def close_session(session: Session, user: Caller) -> None:
    _delete_sessions(session, user.id, Credential.id == user.credential_id)


def close_other_sessions(session: Session, user_id: int, kept_id: int | None = None) -> None:
    _delete_sessions(session, user_id, Credential.id != kept_id)


def _delete_sessions(session: Session, user_id: int, which: ColumnElement[bool]) -> None:
    session.execute(delete(Credential).filter_by(user_id=user_id, kind=CredentialKind.SESSION).where(which))


def tokens_of(session: Session, user_id: int) -> list[Credential]:
    tokens = select(Credential).filter_by(user_id=user_id, kind=CredentialKind.TOKEN)
    return list(session.scalars(tokens.order_by(Credential.id)))


def revoke_token(session: Session, user_id: int, token_id: int) -> None:
    token = next((token for token in tokens_of(session, user_id) if token.id == token_id), None)
    if token is None:
        raise NotFound("You have no such API token; it may have been revoked already.")
    session.delete(token)


def authenticate(database: Database, secret: str, kind: CredentialKind) -> Caller | None:
    """Whose secret this is. Nothing is cached, so a revocation holds at once in every process."""
    with database.read() as session:
        found = session.connection().execute(_BY_DIGEST, {"digest": digest(secret)}).first()
    moment = now()
    if (
        found is None
        or found.kind is not kind
        or (found.expires_at is not None and found.expires_at <= moment)
    ):
        return None
    if found.last_used_at is None or moment - found.last_used_at > _USE_NOTED_EVERY:
        expires_at = moment + SESSION_IDLE_LIMIT if kind is CredentialKind.SESSION else found.expires_at
        # With a full disk people can still look at their work, and delete some of it.
        with suppress(Busy), database.write() as session:
            session.execute(
                update(Credential).filter_by(id=found.id).values(last_used_at=moment, expires_at=expires_at)
            )
    return Caller(found.user_id, found.username, found.is_admin, found.id)
