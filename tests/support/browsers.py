"""Callers that use a password and a session cookie, as the pages do."""

import secrets

from fastapi.testclient import TestClient

from fewmask_server.users.credentials import SESSION_COOKIE
from tests.support.api import ok

PASSWORD = "correct horse"


class Browser(TestClient):
    """Has its own cookies, and unless told otherwise an address that no other has."""

    def __init__(self, app, address=None, base_url="http://127.0.0.1"):
        super().__init__(
            app, base_url, headers={"X-Fewmask": "1"}, client=(address or secrets.token_hex(4), 1)
        )

    @property
    def secret(self):
        return self.cookies[SESSION_COOKIE]

    def sign_in(self, username, password=PASSWORD):
        return self.post("/api/auth/sign-in", json={"username": username, "password": password})


def secret_of(link):
    return link.partition("#")[2]


def with_password(api):
    """A new person whose password is PASSWORD, and a browser in which they are signed in."""
    person, browser = api.person(), Browser(api.app)
    link = ok(api.admin.post(f"/api/users/{person.id}/reset-link"))["path"]
    ok(browser.post("/api/auth/reset", json={"token": secret_of(link), "password": PASSWORD}))
    return person, browser
