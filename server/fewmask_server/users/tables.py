"""Accounts, their credentials and memberships, and one-time links."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import Enum, ForeignKey, String
from sqlalchemy.orm import Mapped, mapped_column

from fewmask_server.database import Base, now
from fewmask_server.users.roles import Role


class CredentialKind(StrEnum):
    SESSION = "session"
    TOKEN = "token"


class LinkKind(StrEnum):
    """Each value is also the page that the link opens."""

    SETUP = "setup"
    JOIN = "join"
    RESET = "reset"


def _stored_as_text(kind: type[StrEnum]) -> Enum:
    return Enum(kind, native_enum=False, length=16, values_callable=lambda members: list(map(str, members)))


class User(Base):
    """Never deleted, only disabled, so that histories keep their authors."""

    __tablename__ = "users"

    id: Mapped[int] = mapped_column(primary_key=True)
    username: Mapped[str] = mapped_column(String(100))
    # The databases disagree on letter case outside ASCII, so names are compared through this column.
    folded_name: Mapped[str] = mapped_column(unique=True)
    password_hash: Mapped[str | None]
    is_admin: Mapped[bool] = mapped_column(default=False)
    disabled: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[datetime] = mapped_column(default=now)


class Membership(Base):
    __tablename__ = "memberships"

    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id", ondelete="CASCADE"), primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True, index=True)
    role: Mapped[Role] = mapped_column(_stored_as_text(Role))


class Credential(Base):
    """A browser's session or an API token. Only a digest of the secret is kept."""

    __tablename__ = "credentials"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), index=True)
    kind: Mapped[CredentialKind] = mapped_column(_stored_as_text(CredentialKind))
    digest: Mapped[str] = mapped_column(String(64), unique=True)
    name: Mapped[str] = mapped_column(String(100))
    created_at: Mapped[datetime] = mapped_column(default=now)
    last_used_at: Mapped[datetime | None]
    expires_at: Mapped[datetime | None]


class Link(Base):
    """A link that works once: it sets a user's password, or invites someone."""

    __tablename__ = "links"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    kind: Mapped[LinkKind] = mapped_column(_stored_as_text(LinkKind))
    digest: Mapped[str] = mapped_column(String(64), unique=True)
    # Whose password it sets; for an invitation, who made it.
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    project_id: Mapped[int | None] = mapped_column(ForeignKey("projects.id", ondelete="CASCADE"))
    role: Mapped[Role | None] = mapped_column(_stored_as_text(Role))
    note: Mapped[str] = mapped_column(String(200), default="")
    created_at: Mapped[datetime] = mapped_column(default=now)
    expires_at: Mapped[datetime]


class PasswordAttempts(Base):
    """Recent guesses at passwords, counted here so that every API process sees the same count."""

    __tablename__ = "password_attempts"

    key: Mapped[str] = mapped_column(String(64), primary_key=True)
    count: Mapped[int]
    expires_at: Mapped[datetime] = mapped_column(index=True)
