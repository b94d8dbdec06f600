"""A real `fewmask serve` for the browser to talk to, and quick ways to fill it over HTTP."""

import itertools
import re
from dataclasses import dataclass
from functools import cached_property

import httpx

from benchmarks.harness import Server

PASSWORD = "a long enough password"


@dataclass(frozen=True)
class Person:
    id: int
    username: str
    cookies: dict


class Site(Server):
    """`api` acts as the site's first admin, and fails the test on any refusal."""

    def __init__(self, folder, variables=None, *options, data=None):
        super().__init__(folder, variables, *options, data=data)
        self._numbers = itertools.count(1)

    @cached_property
    def api(self):
        client = self.http()
        client.event_hooks["response"].append(_raise_on_refusal)
        return client

    @property
    def setup_link(self):
        return re.search(r"http://\S+/setup#\S+", self.log.read_text())[0]

    def unique(self, name):
        return f"{name} {next(self._numbers)}"

    def new_project(self, *classes):
        return self.api.post(
            "/api/projects", json={"name": self.unique("Project"), "classes": classes}
        ).json()

    def new_person(self, project=None, role="admin"):
        """An account with the password PASSWORD, signed in, that has `role` in the project."""
        invitation = {"project_id": project["id"], "role": role} if project else {}
        token = self.api.post("/api/invitations", json=invitation).json()["path"].partition("#")[2]
        account = {"token": token, "username": self.unique(role), "password": PASSWORD}
        joined = httpx.post(
            f"{self.url}/api/auth/join", json=account, headers={"X-Fewmask": "1"}, timeout=120
        )
        return Person(joined.raise_for_status().json()["id"], account["username"], dict(joined.cookies))

    def add_image(self, project, name, content):
        """Returns the image's id."""
        reply = self.api.post(f"/api/projects/{project['id']}/images", files={"file": (name, content)})
        return reply.json()["images"][0]["id"]


def _raise_on_refusal(response):
    assert not response.is_error, f"{response.request.url}: {response.status_code} {response.read()}"
