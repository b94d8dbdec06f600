"""Signing in and out, and everything else that involves a password."""

from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response

from fewmask_server.context import AppContext
from fewmask_server.users import accounts, credentials, links, sign_in
from fewmask_server.users.access import Caller, CurrentUser
from fewmask_server.users.schemas import (
    Account,
    AuthStatus,
    LinkPurpose,
    LinkToken,
    NewAccount,
    PasswordChange,
    PasswordReset,
    SignIn,
)
from fewmask_server.users.tables import LinkKind

router = APIRouter(prefix="/auth", tags=["sign-in"])

_COOKIE_SECONDS = 90 * 24 * 3600


async def _hashing_turn(request: Request) -> AsyncIterator[None]:
    # A hash takes 64 MB and a core. Waiting here holds none of the threads that saves need.
    async with request.app.state.hashing_turns:
        yield


_HASHES = [Depends(_hashing_turn, scope="function")]


class Browser:
    """The caller's address, and its session cookie."""

    def __init__(self, request: Request, response: Response) -> None:
        self.address = request.client.host if request.client else ""
        # Behind a proxy that ends TLS, the page's origin says what the browser really used.
        self._secure = request.headers.get("origin", "").startswith("https:") or request.url.is_secure
        self._response = response

    def remember(self, signed_in: sign_in.SignedIn) -> Account:
        self._set_cookie(signed_in.secret, _COOKIE_SECONDS)
        return signed_in.account

    def forget(self) -> None:
        self._set_cookie("", 0)

    def _set_cookie(self, value: str, seconds: int) -> None:
        self._response.set_cookie(
            credentials.SESSION_COOKIE, value, seconds, httponly=True, samesite="lax", secure=self._secure
        )


ThisBrowser = Annotated[Browser, Depends()]


@router.get("/status")
def auth_status(context: AppContext, request: Request) -> AuthStatus:
    """Whether the server still needs its first account, and who is signed in."""
    caller: Caller | None = request.scope["user"]
    with context.database.read() as session:
        user = None if caller is None else Account.model_validate(accounts.get_user(session, caller.id))
        return AuthStatus(needs_setup=accounts.needs_setup(session), user=user)


@router.post("/link")
def describe_link(context: AppContext, form: LinkToken) -> LinkPurpose:
    """What a set-up, invitation or reset link is for. This does not use it up."""
    with context.database.read() as session:
        return links.describe_link(session, form.token)


@router.post("/setup", dependencies=_HASHES)
def set_up(context: AppContext, form: NewAccount, browser: ThisBrowser) -> Account:
    """Name the first admin and give it a password, with the link that the server printed. Signs in."""
    return browser.remember(sign_in.with_password_link(context.database, form, LinkKind.SETUP))


@router.post("/join", dependencies=_HASHES)
def join(context: AppContext, form: NewAccount, browser: ThisBrowser) -> Account:
    """Make an account from an invitation. Signs in."""
    return browser.remember(sign_in.with_invitation(context.database, form))


@router.post("/reset", dependencies=_HASHES)
def reset_password(context: AppContext, form: PasswordReset, browser: ThisBrowser) -> Account:
    """Choose a new password with a reset link. Signs in, and ends the account's other sessions."""
    return browser.remember(sign_in.with_password_link(context.database, form, LinkKind.RESET))


@router.post("/sign-in", dependencies=_HASHES, name="sign_in")
def sign_in_with_password(context: AppContext, form: SignIn, browser: ThisBrowser) -> Account:
    """Start a session. Requests that change something must then carry the header `X-Fewmask: 1`."""
    return browser.remember(sign_in.with_password(context.database, form, browser.address))


@router.post("/sign-out", status_code=204)
def sign_out(context: AppContext, user: CurrentUser, browser: ThisBrowser) -> None:
    """End this session. An API token is not affected."""
    with context.database.write() as session:
        credentials.close_session(session, user)
    browser.forget()


@router.get("/me")
def get_me(context: AppContext, user: CurrentUser) -> Account:
    with context.database.read() as session:
        return Account.model_validate(accounts.get_user(session, user.id))


@router.post("/password", status_code=204, dependencies=_HASHES)
def change_password(
    context: AppContext, user: CurrentUser, form: PasswordChange, browser: ThisBrowser
) -> None:
    """Change your own password, and end your other sessions."""
    sign_in.change_password(context.database, user, form, browser.address)
