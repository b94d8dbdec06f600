"""What the client and the commands raise. Each message is one sentence that names the cause and the cure."""


class ClientError(Exception):
    """Anything that the user can put right: the command line prints it without a traceback."""


class ApiError(ClientError):
    """The server refused a request."""

    def __init__(self, status: int, detail: str) -> None:
        super().__init__(detail)
        self.status = status


class JobFailed(ClientError):
    """A job that was waited for failed or was cancelled."""
