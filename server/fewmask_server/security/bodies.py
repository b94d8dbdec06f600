"""Limits on what a request may carry."""

import codecs
import re

from fastapi import params
from fastapi.concurrency import run_in_threadpool
from pydantic import TypeAdapter, ValidationError
from pydantic_core import from_json
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fewmask_server.context import Context
from fewmask_server.errors import ApiError, BadInput
from fewmask_server.fields import Id
from fewmask_server.security.guard import Guard
from fewmask_server.settings import MEGABYTE
from fewmask_server.users.access import Role, require_role

MAX_STRANGERS_BYTES = 32 * 1024
_ESCAPED_NUL = re.compile(rb"(?<!\\)(?:\\\\)*\\u0000")
_NO_NUL = "Text may not hold the NUL character; remove it."
_ID: TypeAdapter[int] = TypeAdapter(Id)


class LimitBodies(Guard):
    def __init__(self, app: ASGIApp, context: Context) -> None:
        super().__init__(app)
        self._context = context

    async def check(self, request: HTTPConnection) -> None:
        # PostgreSQL cannot store or compare it.
        if "\0" in request.scope["path"] or b"%00" in request.scope["query_string"]:
            raise BadInput(_NO_NUL)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            receive = _Body(scope, receive, self._context).receive
        await super().__call__(scope, receive, send)


class _Body:
    """Checks a body as its route reads it.

    The limit follows the route, which is known by then, and not the content type, which the caller picks.
    Refusals are HTTPExceptions, the only kind that FastAPI lets out of its body parsing.
    """

    def __init__(self, scope: Scope, receive: Receive, context: Context) -> None:
        self._scope, self._receive = scope, receive
        self._settings, self._database = context.settings, context.database
        self._limit: int | None = None
        self._size = 0
        self._json: bytearray | None = None

    async def receive(self) -> Message:
        if self._limit is None:
            self._limit = await self._choose_limit()
            _check_size(int(HTTPConnection(self._scope).headers.get("content-length", 0)), self._limit)
        message = await self._receive()
        chunk = message.get("body", b"")
        self._size += len(chunk)
        _check_size(self._size, self._limit)
        if self._json is not None and message["type"] == "http.request":
            self._json += chunk
            if self._json and not message.get("more_body"):
                _check_json(self._json)
        return message

    async def _choose_limit(self) -> int:
        declared = getattr(self._scope.get("route"), "body_field", None)
        if declared is None:  # The route streams the body itself, after checking the caller's role.
            limit = self._settings.max_upload_bytes
        elif isinstance(declared.field_info, params.Form):
            if "project_id" in self._scope["path_params"]:
                await run_in_threadpool(self._require_member)
            limit = self._settings.max_file_bytes + self._settings.max_request_bytes
        else:
            limit = self._settings.max_request_bytes
            self._json = bytearray()
        return limit if self._scope["user"] else MAX_STRANGERS_BYTES

    def _require_member(self) -> None:
        """FastAPI spools a whole form to disk before its route can check the caller's role."""
        try:
            project_id = _ID.validate_python(self._scope["path_params"]["project_id"])
            with self._database.read() as session:
                require_role(session, self._scope["user"], project_id, Role.ANNOTATOR)
        except ValidationError as error:
            raise HTTPException(
                422, "The project's id in the address is not a valid one; correct it."
            ) from error
        except ApiError as error:
            raise HTTPException(error.status, error.detail, error.headers) from error


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        amount = f"{limit // MEGABYTE:,} MB" if limit >= MEGABYTE else f"{limit:,} bytes"
        raise HTTPException(413, f"The request is larger than the limit of {amount}; send less at a time.")


def _check_json(body: bytearray) -> None:
    """This parser, unlike FastAPI's, stops at 200 levels and refuses text that no database can store."""
    try:
        from_json(body.removeprefix(codecs.BOM_UTF8))
    except ValueError as error:
        raise HTTPException(
            422, f"The body is not usable JSON ({error}); send UTF-8 JSON, at most 200 levels deep."
        ) from error
    if b"\\u0000" in body and _ESCAPED_NUL.search(body):
        raise HTTPException(422, _NO_NUL)
