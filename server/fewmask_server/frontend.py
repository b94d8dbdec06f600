"""Serves the built pages."""

import os
from mimetypes import MimeTypes
from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.responses import PlainTextResponse, Response
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from fewmask_server.errors import NotFound

BUILT = Path(__file__).with_name("static")
_NOT_BUILT = (
    "The API is running, but this copy of Fewmask has no pages: install it again with `pip install .`"
)


def could_be_page(scope: Scope) -> bool:
    return scope["method"] in ("GET", "HEAD") and not scope["path"].startswith(("/api/", "/predict"))


class Frontend(StaticFiles):
    """Answers what no route does. Any page's address gets index.html, whose script shows that page."""

    def __init__(self, folder: Path) -> None:
        super().__init__(directory=folder, check_dir=False)
        # Python's own table. Some Windows machines call a script text/plain, which no browser runs.
        self._types = MimeTypes()

    def file_response(
        self,
        full_path: str | os.PathLike[str],
        stat_result: os.stat_result,
        scope: Scope,
        status_code: int = 200,
    ) -> Response:
        response = super().file_response(full_path, stat_result, scope, status_code)
        media_type, _ = self._types.guess_type(Path(full_path).name)
        response.headers["Content-Type"] = media_type or "application/octet-stream"
        return response

    async def check_config(self) -> None:
        """The API works without the pages."""

    async def get_response(self, path: str, scope: Scope) -> Response:
        if not could_be_page(scope):
            raise NotFound("There is no such route: /docs lists them all.")
        # These names carry a hash of their content. A stale one must fail, and not get a page for a script.
        is_asset = scope["path"].startswith("/assets/")
        for name in (path,) if is_asset else (path, "index.html"):
            try:
                response = await super().get_response(name, scope)
            except HTTPException:
                continue
            response.headers["Cache-Control"] = (
                "public, max-age=31536000, immutable" if is_asset else "no-cache"
            )
            return response
        if is_asset:
            raise NotFound("That file is from another release: reload the page.")
        return PlainTextResponse(_NOT_BUILT, 404)
