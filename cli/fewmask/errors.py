"""What the client and the commands raise. Each message is one sentence that names the cause and the cure."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fewmask_server.exchange.schemas import FileRemark


class ClientError(Exception):
    """Anything that the user can put right: the command line prints it without a traceback."""


class Unreachable(ClientError):
    """No answer came."""


class ApiError(ClientError):
    """The server refused a request. The body of a stale save has the `current` annotation."""

    def __init__(self, status: int, detail: str, body: dict[str, Any]) -> None:
        super().__init__(detail)
        self.status = status
        self.body = body


class JobFailed(ClientError):
    """A job that was waited for failed or was cancelled."""

    left_out: Sequence["FileRemark"] = ()
    """Of an import: every file that was left out, and why."""
