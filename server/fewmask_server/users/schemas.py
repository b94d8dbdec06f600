"""What the account, token, invitation and member routes take and give."""

import unicodedata
from datetime import datetime
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints

from fewmask_server.fields import Id
from fewmask_server.users.roles import Role
from fewmask_server.users.tables import LinkKind


def _visible(name: str) -> str:
    if not name.isprintable():
        raise ValueError("must not hold control or invisible characters")
    return unicodedata.normalize("NFC", name)


Name = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100), AfterValidator(_visible)
]
Password = Annotated[str, Field(max_length=1024)]
NewPassword = Annotated[Password, Field(min_length=8)]


class _Reply(BaseModel):
    model_config = ConfigDict(from_attributes=True)


class Account(_Reply):
    id: int
    username: str
    is_admin: bool = Field(description="A site admin manages accounts, and is an admin of every project.")
    disabled: bool
    created_at: datetime


class AccountChange(BaseModel):
    model_config = ConfigDict(extra="forbid")

    username: Name | None = None
    is_admin: bool | None = None
    disabled: bool | None = None


class AuthStatus(BaseModel):
    needs_setup: bool = Field(description="Nobody has a password yet: open the link that the server printed.")
    user: Account | None = Field(description="Who is signed in, if anybody.")


class SignIn(BaseModel):
    username: Name
    password: Password


class LinkToken(BaseModel):
    token: str = Field(max_length=200, description="What follows the `#` in the link.")


class NewAccount(LinkToken):
    username: Name
    password: NewPassword


class PasswordReset(LinkToken):
    password: NewPassword


class PasswordChange(BaseModel):
    current_password: Password
    new_password: NewPassword


class LinkPurpose(BaseModel):
    kind: LinkKind
    username: str = Field(description="Whose password the link sets, or who sent the invitation.")
    project_id: int | None
    project_name: str | None
    role: Role | None


class NewLink(BaseModel):
    id: int
    path: str = Field(
        description="Such as `/join#TOKEN`: put the server's address in front. Shown only once."
    )
    expires_at: datetime


class InvitationRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    project_id: Id | None = Field(
        None, description="Without one (site admins only), the link only makes an account."
    )
    role: Role = Role.ANNOTATOR
    note: str = Field("", max_length=200, description="Who it is for, as a reminder.")


class Invitation(_Reply):
    id: int
    project_id: int | None
    role: Role | None
    note: str
    created_at: datetime
    expires_at: datetime


class TokenRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: Name
    days: int | None = Field(None, ge=1, le=3650, description="How long it lasts; until revoked by default.")


class Token(_Reply):
    id: int
    name: str
    created_at: datetime
    last_used_at: datetime | None = Field(description="To the nearest hour.")
    expires_at: datetime | None


class NewToken(Token):
    token: str = Field(description="Send it as `Authorization: Bearer TOKEN`. Shown only once.")


class Member(_Reply):
    user_id: int
    username: str
    role: Role
    disabled: bool


class RoleChange(BaseModel):
    role: Role


class NewMember(RoleChange):
    username: Name
