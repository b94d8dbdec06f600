"""Turns every failure into `{"detail": "one sentence"}`."""

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from fewmask_ml.errors import FewmaskError, WeightsMissing
from fewmask_server.errors import ApiError, BadInput, DiskFull, Unavailable
from fewmask_server.storage import is_disk_full

_FAULTS_NAMED = 3
_NO_WEIGHTS = "A model is missing, but drawing by hand works. Tell the person who runs this server."


def add_error_replies(app: FastAPI) -> None:
    @app.exception_handler(ApiError)
    async def refused(_request: Request, error: ApiError) -> JSONResponse:
        return _reply(error)

    @app.exception_handler(FewmaskError)
    async def impossible(_request: Request, error: FewmaskError) -> JSONResponse:
        return _reply(BadInput(str(error)))

    @app.exception_handler(WeightsMissing)
    async def without_weights(request: Request, error: WeightsMissing) -> JSONResponse:
        """Only those who run the server can act on the cure that the error names."""
        return _reply(Unavailable(str(error) if request.scope["user"].is_admin else _NO_WEIGHTS))

    @app.exception_handler(RequestValidationError)
    async def malformed(_request: Request, error: RequestValidationError) -> JSONResponse:
        # FastAPI's own reply echoes the input, which may be a password, or a NaN that JSON cannot hold.
        faults = [
            f"{'.'.join(map(str, fault['loc'][1:] or fault['loc']))[:200]}: {fault['msg']}"
            for fault in error.errors()[:_FAULTS_NAMED]
        ]
        message = f"Correct the request, and send it again. {'; '.join(faults)}."
        return _reply(BadInput(message.encode(errors="replace").decode()))

    @app.exception_handler(OSError)
    async def disk_failed(_request: Request, error: OSError) -> JSONResponse:
        if not is_disk_full(error):
            raise error
        return _reply(DiskFull())

    @app.exception_handler(Exception)
    async def crashed(_request: Request, _error: Exception) -> JSONResponse:
        return JSONResponse({"detail": "Something went wrong in the server: its log says what."}, 500)


def _reply(error: ApiError) -> JSONResponse:
    return JSONResponse({"detail": error.detail, **error.extras}, error.status, error.headers)
