"""HTTP: the token, waiting for a busy server, and refusals as exceptions."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import httpx
from pydantic import BaseModel, ValidationError

from fewmask.errors import ApiError, ClientError, Unreachable

Model = TypeVar("Model", bound=BaseModel)

_LOOPBACK = ("127.0.0.1", "localhost", "::1")
# The server did nothing, and has asked for the request again.
_BUSY = (429, 503)


class Connection:
    def __init__(self, url: str, token: str, patience: float) -> None:
        self.url = url.rstrip("/")
        self.patience = patience
        token = token.strip()
        if not (token.isascii() and token.isprintable()):
            raise ClientError("The token holds characters that no token has: copy it again.")
        address = _parse(self.url)
        self._http = httpx.Client(
            base_url=address,
            headers={"Authorization": f"Bearer {token}"},
            # Decoding a video or exporting a model happens within one request.
            timeout=httpx.Timeout(600, connect=10),
            # A proxy cannot reach this machine's loopback, and should not see its token.
            trust_env=address.host not in _LOOPBACK,
        )

    def close(self) -> None:
        self._http.close()

    def send(self, method: str, path: str, **options: Any) -> httpx.Response:
        with self._response(method, path, options) as response:
            response.read()
            return response

    def fetch(self, model: type[Model], method: str, path: str, **options: Any) -> Model:
        return model.model_validate_json(self.send(method, path, **options).content)

    def fetch_list(self, model: type[Model], path: str, **params: object) -> list[Model]:
        return [model.model_validate(item) for item in self.send("GET", path, params=given(**params)).json()]

    def download(self, path: str, target: Path) -> Path:
        """`target` appears only when it is whole."""
        target.parent.mkdir(parents=True, exist_ok=True)
        with self._response("GET", path, {}) as response, TemporaryDirectory(dir=target.parent) as scratch:
            unfinished = Path(scratch) / target.name
            with unfinished.open("wb") as file:
                file.writelines(response.iter_bytes())
            return unfinished.replace(target)

    @contextmanager
    def _response(self, method: str, path: str, options: dict[str, Any]) -> Iterator[httpx.Response]:
        deadline = time.monotonic() + self.patience
        try:
            while True:
                with self._http.stream(method, path, **options) as response:
                    if response.is_success:
                        yield response
                        return
                    response.read()
                wait = response.headers.get("Retry-After", "")
                if response.status_code not in _BUSY or not wait.isdigit():
                    raise _refusal(response)
                if time.monotonic() + int(wait) > deadline:
                    raise _refusal(response)
                time.sleep(int(wait))
        except httpx.TransportError as error:
            raise Unreachable(
                f"The server at {self.url} did not answer ({error or type(error).__name__}): check that it is"
                " running, and FEWMASK_URL."
            ) from error


def given(**values: object) -> dict[str, Any]:
    """Without the values that are None, so that the server's defaults apply."""
    return {name: value for name, value in values.items() if value is not None}


def checked(schema: type[BaseModel], **values: object) -> dict[str, Any]:
    """A request's body, refused here rather than after a long upload."""
    try:
        return schema.model_validate(given(**values)).model_dump(mode="json", exclude_unset=True)
    except ValidationError as error:
        fault = error.errors()[0]
        raise ClientError(f"{fault['loc'][0]} cannot be {fault['input']!r}. {fault['msg']}.") from error


def _parse(url: str) -> httpx.URL:
    try:
        address = httpx.URL(url)
        if address.scheme in ("http", "https") and address.host:
            return address
    except httpx.InvalidURL:
        pass
    raise ClientError(f"{url!r} is not a server's address: write it like http://127.0.0.1:8000.")


def _refusal(response: httpx.Response) -> ApiError:
    try:
        body = response.json()
        return ApiError(response.status_code, str(body["detail"]), body)
    except (ValueError, KeyError, TypeError):
        answer = f"{response.status_code} {response.reason_phrase}"
        return ApiError(response.status_code, f"{response.url} answered {answer}: check FEWMASK_URL.", {})
