"""What is refused before a route runs. None of it depends on the kind of database."""

import json
import re
import socket
from pathlib import Path

import anyio
import pytest

from tests.support.api import ok, refused, running_api
from tests.support.browsers import PASSWORD, Browser, with_password

JSON = {"Content-Type": "application/json"}
LIMIT = 100_000


@pytest.fixture(scope="module")
def api(new_settings):
    limits = {"max_request_bytes": LIMIT, "max_file_bytes": LIMIT, "max_upload_bytes": 3 * LIMIT}
    hosts = {"public_url": "https://labels.example:8443", "allowed_hosts": "intranet, Other.Example"}
    with running_api(new_settings("sqlite", **limits, **hosts)) as running:
        yield running


def endless_request(api, path, headers):
    """The status, and how much of a body with no end was read before it was given."""
    read, statuses = 0, []

    async def receive():
        nonlocal read
        start = b"" if read else b'--b\r\nContent-Disposition: form-data; name="files"; filename="a"\r\n\r\n'
        read += 1000
        assert read < 100 * LIMIT
        return {"type": "http.request", "body": start.ljust(1000), "more_body": True}

    async def send(message):
        statuses.append(message.get("status"))

    headers = {"Host": "localhost", "Content-Type": "multipart/form-data; boundary=b", **headers}
    scope = {"type": "http", "method": "POST", "path": path, "raw_path": path.encode(), "query_string": b""}
    scope["headers"] = [(name.lower().encode(), value.encode()) for name, value in headers.items()]
    anyio.run(api.app, scope, receive, send)
    return statuses[0], read


@pytest.mark.parametrize("headers", [{}, {"Authorization": "Bearer no"}, {"Cookie": "fewmask_session=no"}])
def test_an_unknown_caller_is_refused_before_any_body_is_read(api, project, headers):
    for path in ("/predict", f"{project.path}/images", f"{project.path}/models", "/api/projects", "/else"):
        assert endless_request(api, path, headers) == (401, 0)


def test_an_outsiders_upload_is_refused_before_any_of_it_is_read(api, project):
    token = {"Authorization": f"Bearer {api.person().token}"}
    staged = ok(api.admin.post(f"{project.path}/imports"))["id"]
    for path in ("images", "models", f"imports/{staged}/files"):
        assert endless_request(api, f"{project.path}/{path}", token) == (404, 0)
    assert endless_request(api, "/api/projects/one/images", token) == (422, 0)


def test_a_body_is_read_no_further_than_its_routes_limit(api, project):
    token = {"Authorization": f"Bearer {api.admin.token}"}
    staged = ok(api.admin.post(f"{project.path}/imports"))["id"]
    assert endless_request(api, "/api/auth/sign-in", {}) == (413, 33_000)
    # It calls itself an upload, and still gets the limit of a JSON route.
    assert endless_request(api, "/api/projects", token) == (413, LIMIT + 1000)
    assert endless_request(api, f"{project.path}/images", token) == (413, 2 * LIMIT + 1000)
    assert endless_request(api, f"{project.path}/imports/{staged}/files", token) == (413, 3 * LIMIT + 1000)
    assert endless_request(api, "/api/projects", {**token, "Content-Length": str(LIMIT + 1)}) == (413, 0)
    assert "100,000 bytes" in refused(api.admin.post("/api/projects", json={"name": "x" * LIMIT}), 413)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"name": "deep", "x": ' + b"[" * 300 + b"]" * 300 + b"}", "200 levels"),
        (b"[" * 50_000, "200 levels"),
        (rb'{"name": "a", "description": "\\\u0000"}', "NUL"),
        (rb'{"name": "a", "description": "\ud800"}', "UTF-8"),
        ('{"name": "wide"}'.encode("utf-16"), "UTF-8"),
        (b'{"name": "cut', "not usable JSON"),
    ],
    ids=["nested", "only brackets", "NUL", "half a character", "UTF-16", "cut short"],
)
def test_unusable_json_is_refused_with_its_cause(api, content, cause):
    assert cause in refused(api.admin.post("/api/projects", content=content, headers=JSON), 422)


def test_json_that_only_looks_unusable_is_taken(api):
    text = "[" * 500 + r"C:\u0000 🙂"
    content = json.dumps({"name": "odd", "description": text}).encode("utf-8-sig")
    assert ok(api.admin.post("/api/projects", content=content, headers=JSON))["description"] == text


def test_nul_in_an_address_is_refused(api):
    for path in ("/api/projects?name=a%00", "/assets/%00"):
        assert "NUL" in refused(api.admin.get(path), 422)


@pytest.mark.parametrize(
    "host",
    ["localhost:8000", "192.0.2.7:8000", "[::1]:8000", "LABELS.example.", "intranet", "other.example:80"],
)
def test_our_own_names_and_any_address_are_answered(api, host):
    for name in (host, socket.gethostname()):
        ok(api.http.get("/health", headers={"Host": name}))


@pytest.mark.parametrize(
    "host", ["foreign.example", "localhost.foreign.example", "127.0.0.1.example", "x@localhost", "[::1", ""]
)
def test_a_foreign_host_is_refused(api, host):
    for path in ("/", "/health", "/api/auth/me"):
        assert "FEWMASK_PUBLIC_URL" in refused(api.admin.get(path, headers={"Host": host}), 400)


def test_another_sites_page_cannot_change_anything(api):
    person, browser = with_password(api)
    sign_in = {"username": person.username, "password": PASSWORD}
    for headers in (
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Origin": "http://foreign.example"},
        {"Origin": "http://127.0.0.1:9999"},
        {"Origin": "null"},
    ):
        refused(browser.post("/api/tokens", json={"name": "x"}, headers=headers), 403)
        refused(Browser(api.app).post("/api/auth/sign-in", json=sign_in, headers=headers), 403)
    for headers in (
        {"Sec-Fetch-Site": "same-origin"},
        {"Origin": "http://127.0.0.1"},
        {"Origin": "https://labels.example:8443"},
        {"Authorization": "Basic Zm9yOmEgcHJveHk="},
    ):
        ok(browser.post("/api/tokens", json={"name": "x"}, headers=headers))
    del browser.headers["X-Fewmask"]
    assert "X-Fewmask" in refused(browser.post("/api/tokens", json={"name": "x"}), 403)
    preflight = {"Origin": "http://foreign.example", "Access-Control-Request-Method": "POST"}
    assert "access-control-allow-origin" not in browser.options("/api/tokens", headers=preflight).headers


@pytest.mark.parametrize("path", ["/", "/health", "/api/auth/me"])
def test_every_reply_has_the_security_headers(api, path):
    headers = api.http.get(path).headers
    assert {"script-src 'self'", "frame-ancestors 'none'"} <= set(
        headers["content-security-policy"].split("; ")
    )
    assert headers["x-content-type-options"] == "nosniff"


def test_private_replies_stay_out_of_shared_caches(api, project):
    image = ok(api.admin.get(f"/api/images/{project.add_images(1)[0]}"))
    assert api.admin.get(project.path).headers["cache-control"] == "no-store"
    for url in (image["view_url"], image["thumbnail_url"]):
        assert api.admin.get(url).headers["cache-control"].startswith("private")


def test_no_request_names_a_file_on_the_server(api, project, tmp_path):
    (secret := tmp_path / "secret.txt").write_text("private words")
    climb = "%2e%2e/" * 12
    for path in (f"/{climb}{secret}", f"/assets/{climb}{secret}", f"/assets/{secret}", f"/%2f{secret}"):
        assert "private words" not in api.http.get(path).text
    refused(api.admin.post("/predict", data={"image": str(secret)}), 422)
    refused(api.admin.post(f"{project.path}/images", data={"file": secret.as_uri()}), 422)
    playlist = f"ffconcat version 1.0\nfile '{secret}'\n"
    refused(api.admin.post(f"{project.path}/images", files={"file": ("clip.mp4", playlist)}), 422)


def test_no_source_file_can_unpickle():
    root = Path(__file__).parents[2]
    unsafe = re.compile(
        r"import .*pickle|from pickle|torch\.(jit\.)?load\(|allow_pickle|unsafe_load|yaml\.(Unsafe)?Loader"
    )
    sources = [
        file for package in ("ml", "server", "worker", "cli") for file in (root / package).rglob("*.py")
    ]
    assert sources
    assert [file for file in sources if unsafe.search(file.read_text("utf-8"))] == []
