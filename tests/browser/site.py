"""A real `fewmask serve` for the browser to talk to, and quick ways to fill it over HTTP."""

import itertools
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import httpx

PASSWORD = "a long enough password"


@dataclass(frozen=True)
class Person:
    id: int
    username: str
    cookies: dict


class Site:
    """`api` acts as the site's first admin, and raises on any refusal."""

    def __init__(self, folder: Path, *options: str, **environment: str):
        self._folder, self._options = folder, options
        self._environment = {**os.environ, "XDG_STATE_HOME": str(folder), **environment}
        self._numbers = itertools.count(1)
        self._port = 0
        self.start()
        self.setup_link = self._process.stdout.readline().split()[-1]
        token = (folder / "data" / "admin-token").read_text()
        self.api = httpx.Client(
            base_url=self.url,
            headers={"Authorization": f"Bearer {token}"},
            timeout=120,
            event_hooks={"response": [_raise_on_refusal]},
        )

    def start(self):
        """Starts the server, after `stop` on the same port and data."""
        program = Path(sys.executable).with_name("fewmask")
        command = [
            program,
            "serve",
            "--data",
            self._folder / "data",
            "--port",
            str(self._port),
            *self._options,
        ]
        with (self._folder / "server.log").open("a") as log:
            self._process = subprocess.Popen(
                command, env=self._environment, stdout=subprocess.PIPE, stderr=log, text=True
            )
        found = re.search(r"http://\S+:(\d+)", self._process.stdout.readline())
        assert found, (self._folder / "server.log").read_text()
        self.url, self._port = found[0], int(found[1])
        httpx.get(f"{self.url}/health", timeout=120).raise_for_status()

    def stop(self):
        self._process.terminate()
        self._process.wait(60)
        self._process.stdout.close()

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
