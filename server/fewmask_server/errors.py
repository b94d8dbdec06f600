"""Refusals. Each message is one sentence for the user that names the cause and the cure."""

from typing import ClassVar

from pydantic import BaseModel


class ErrorBody(BaseModel):
    detail: str


class ApiError(Exception):
    """Sent as `{"detail": message, **extras}` with the class's status."""

    status: ClassVar[int]

    def __init__(self, detail: str, **extras: object) -> None:
        super().__init__(detail)
        self.detail = detail
        self.extras = extras

    @property
    def headers(self) -> dict[str, str]:
        return {}


class Unauthorized(ApiError):
    status = 401

    @property
    def headers(self) -> dict[str, str]:
        return {"WWW-Authenticate": "Bearer"}


class Forbidden(ApiError):
    status = 403


class NotFound(ApiError):
    status = 404


class Conflict(ApiError):
    status = 409


class TooLarge(ApiError):
    status = 413


class BadInput(ApiError):
    status = 422


class Unavailable(ApiError):
    """The server lacks something, and waiting will not bring it."""

    status = 503


class Busy(ApiError):
    """The same request may succeed later."""

    status = 503

    def __init__(self, detail: str, retry_after: int = 1) -> None:
        super().__init__(detail)
        self.retry_after = retry_after

    @property
    def headers(self) -> dict[str, str]:
        return {"Retry-After": str(self.retry_after)}


class Throttled(Busy):
    status = 429


class DiskFull(Busy):
    status = 507

    def __init__(self) -> None:
        super().__init__(
            "The server's disk is full or cannot be written: free some space, then try again.", 30
        )
