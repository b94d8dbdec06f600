"""Names the caller in `scope["user"]`, and refuses a request that has none unless it is public."""

import anyio
from starlette.requests import HTTPConnection
from starlette.routing import Match
from starlette.types import ASGIApp, Scope

from fewmask_server.database import Database
from fewmask_server.errors import Forbidden, Unauthorized
from fewmask_server.frontend import could_be_page
from fewmask_server.security.guard import READING_METHODS, Guard
from fewmask_server.users.access import Caller
from fewmask_server.users.credentials import SESSION_COOKIE, authenticate
from fewmask_server.users.tables import CredentialKind

_STATUS = ("GET", "/api/auth/status")
PUBLIC_ROUTES = frozenset(
    {
        ("GET", "/health"),
        ("GET", "/openapi.json"),
        _STATUS,
        ("POST", "/api/auth/sign-in"),
        ("POST", "/api/auth/link"),
        ("POST", "/api/auth/setup"),
        ("POST", "/api/auth/join"),
        ("POST", "/api/auth/reset"),
    }
)
_LOOKUPS_AT_ONCE = 8


def _gets_a_static_file(scope: Scope) -> bool:
    """What no route answers is left to the built pages, which are the same on every server."""
    return could_be_page(scope) and all(
        route.matches(scope)[0] is Match.NONE for route in scope["app"].routes
    )


class Authenticate(Guard):
    def __init__(self, app: ASGIApp, database: Database) -> None:
        super().__init__(app)
        self._database = database
        # Threads of its own, so that callers are told at once even while slow routes hold all the others.
        self._threads = anyio.CapacityLimiter(_LOOKUPS_AT_ONCE)

    async def check(self, request: HTTPConnection) -> None:
        scope = request.scope
        asked = (scope["method"], scope["path"])
        public = asked in PUBLIC_ROUTES or _gets_a_static_file(scope)
        scope["user"] = await self._caller(request) if not public or asked == _STATUS else None
        if scope["user"] is None and not public:
            raise Unauthorized(
                "You are not signed in, or your token is wrong, expired or revoked; "
                "sign in, or send a valid API token as `Authorization: Bearer TOKEN`."
            )

    async def _caller(self, request: HTTPConnection) -> Caller | None:
        # Other schemes belong to a proxy in front, and leave the cookie in force.
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return await self._look_up(token.strip(), CredentialKind.TOKEN)
        cookie = request.cookies.get(SESSION_COOKIE)
        caller = await self._look_up(cookie, CredentialKind.SESSION) if cookie else None
        # Another site's page cannot add a header without a CORS permission, which is never given.
        if caller and request.scope["method"] not in READING_METHODS and "x-fewmask" not in request.headers:
            raise Forbidden("A change made with a session cookie needs the header `X-Fewmask: 1`; add it.")
        return caller

    async def _look_up(self, secret: str, kind: CredentialKind) -> Caller | None:
        return await anyio.to_thread.run_sync(
            authenticate, self._database, secret, kind, limiter=self._threads
        )
