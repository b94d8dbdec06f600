"""The shape of a middleware that either lets a request through or refuses it."""

from abc import ABC, abstractmethod

from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from fewmask_server.errors import ApiError

READING_METHODS = frozenset({"GET", "HEAD"})


class Guard(ABC):
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    @abstractmethod
    async def check(self, request: HTTPConnection) -> None:
        """Raise an ApiError to refuse. The body is out of reach here."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":  # There are none, and none may come unguarded.
            await send({"type": "websocket.close"})
            return
        if scope["type"] == "http":
            try:
                await self.check(HTTPConnection(scope))
            except ApiError as error:
                await JSONResponse({"detail": error.detail}, error.status, error.headers)(
                    scope, receive, send
                )
                return
        await self.app(scope, receive, send)
