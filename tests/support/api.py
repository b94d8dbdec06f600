"""The real application in the test's own process, and people who call it over HTTP."""

import secrets
from contextlib import contextmanager
from functools import partialmethod

from fastapi.testclient import TestClient

from fewmask_server.app import create_app
from fewmask_server.users.accounts import create_user
from fewmask_server.users.credentials import issue_token
from fewmask_server.users.tables import Membership, Role
from tests.support.pictures import blob, encoded


def ok(response):
    """The JSON of a reply that must have succeeded."""
    assert response.is_success, f"{response.status_code}: {response.text}"
    return response.json() if response.content else None


def refused(response, status):
    """The message of a reply that must have had this status."""
    assert response.status_code == status, f"{response.status_code}: {response.text}"
    return response.json()["detail"]


class Person:
    """Sends requests with one account's token."""

    def __init__(self, http, user, token):
        self.http, self.id, self.username, self.token = http, user.id, user.username, token

    def request(self, method, path, headers=None, **options):
        headers = {"Authorization": f"Bearer {self.token}", **(headers or {})}
        return self.http.request(method, path, headers=headers, **options)

    get = partialmethod(request, "GET")
    post = partialmethod(request, "POST")
    put = partialmethod(request, "PUT")
    patch = partialmethod(request, "PATCH")
    delete = partialmethod(request, "DELETE")

    def annotation(self, image_id):
        return ok(self.get(f"/api/images/{image_id}/annotation"))

    def save(self, image_id, objects, **fields):
        """Based on the present revision, unless `revision` is given."""
        if "revision" not in fields:
            fields["revision"] = self.annotation(image_id)["revision"]
        return self.put(f"/api/images/{image_id}/annotation", json={"objects": objects, **fields})


class Project:
    def __init__(self, api, classes):
        self.api, self.name = api, f"project {secrets.token_hex(4)}"
        self.id = ok(api.admin.post("/api/projects", json={"name": self.name, "classes": classes}))["id"]
        self.path = f"/api/projects/{self.id}"

    def member(self, role):
        person = self.api.person()
        with self.api.context.database.write() as session:
            session.add(Membership(project_id=self.id, user_id=person.id, role=Role(role)))
        return person

    def upload(self, name, content):
        """Returns the image's id."""
        reply = ok(self.api.admin.post(f"{self.path}/images", files={"file": (name, content)}))
        return reply["images"][0]["id"]

    def add_images(self, count, first_seed=0):
        """The ids of images that `pictures.blob(seed)` made, 96 x 64, named `0000.png` and so on."""
        seeds = range(first_seed, first_seed + count)
        return [self.upload(f"{seed:04}.png", encoded(blob(seed)[0])) for seed in seeds]


class Api:
    """`http` sends as nobody, and `admin` as a site admin. No worker runs."""

    def __init__(self, app, http):
        self.app, self.http, self.context = app, http, app.state.context
        self.admin = self.person(is_admin=True)

    def person(self, *, is_admin=False):
        with self.context.database.write() as session:
            user = create_user(session, f"person-{secrets.token_hex(4)}", is_admin=is_admin)
            return Person(self.http, user, issue_token(session, user.id, "test").secret)

    def project(self, classes=("polyp", "tool")):
        return Project(self, list(classes))


@contextmanager
def running_app(settings):
    """The application and a client of it, before any account exists."""
    app = create_app(settings)
    with TestClient(app, base_url="http://127.0.0.1") as http:
        yield app, http


@contextmanager
def running_api(settings):
    with running_app(settings) as (app, http):
        yield Api(app, http)
