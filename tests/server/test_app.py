"""The pages, and the API's description."""

import mimetypes

import pytest
from fastapi import APIRouter

from fewmask_server.frontend import Frontend
from tests.support.api import ok, refused


@pytest.fixture(scope="module")
def database_kind():
    return "sqlite"


@pytest.fixture
def built(api, tmp_path, monkeypatch):
    folder = tmp_path / "static"
    (folder / "assets").mkdir(parents=True)
    (folder / "index.html").write_text("the page")
    (folder / "assets" / "main-1a2b.js").write_text("the script")
    (tmp_path / "private").write_text("not for the web")
    monkeypatch.setattr(api.app.router, "default", Frontend(folder))


@pytest.mark.parametrize("path", ["/", "/docs", "/projects/1/label/7", "/%2e%2e/private"])
def test_any_address_of_a_page_gets_the_fresh_page(api, built, path):
    reply = api.http.get(path)
    assert (reply.status_code, reply.text, reply.headers["Cache-Control"]) == (200, "the page", "no-cache")


def test_scripts_are_cached_for_good_and_nothing_else_is_mistaken_for_a_page(api, built):
    assert "immutable" in api.http.get("/assets/main-1a2b.js").headers["Cache-Control"]
    assert "reload" in refused(api.http.get("/assets/main-old.js"), 404)
    assert "no such route" in refused(api.admin.get("/api/nothing"), 404)
    refused(api.admin.put("/api/projects"), 405)


def test_a_script_keeps_its_type_whatever_the_system_calls_it(api, built, monkeypatch):
    monkeypatch.setitem(mimetypes.types_map, ".js", "text/plain")
    assert mimetypes.guess_type("a.js")[0] == "text/plain"
    assert "javascript" in api.http.get("/assets/main-1a2b.js").headers["Content-Type"]
    assert api.http.get("/").headers["Content-Type"] == "text/html"


def test_a_new_route_needs_an_account_wherever_it_lies(api):
    router = APIRouter(prefix="/reports", include_in_schema=False)
    router.get("/{number}")(lambda number: "private")
    api.app.include_router(router)
    refused(api.http.get("/reports/1"), 401)
    assert ok(api.admin.get("/reports/1")) == "private"


def test_every_operation_has_a_name_of_its_own(api):
    paths = ok(api.http.get("/openapi.json"))["paths"]
    names = [operation["operationId"] for path in paths.values() for operation in path.values()]
    assert "save_annotation" in names and len(names) == len(set(names))
