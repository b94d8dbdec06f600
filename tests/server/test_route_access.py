"""Walks every route of the OpenAPI document as nobody, as another project's admin, and as each role."""

import re

import pytest

from fewmask_server.users.roles import Role
from fewmask_server.users.tables import Membership
from tests.server.route_rules import (
    ADMIN,
    ANNOTATOR,
    ANY_ACCOUNT,
    NOBODY,
    REVIEWER,
    RULES,
    SITE_ADMIN,
    STANDINGS,
    USUAL_PATH_VALUES,
)
from tests.support.api import ok, refused, running_api
from tests.support.furnished import FurnishedProject


@pytest.fixture(scope="module")
def api(new_settings, database_kind, tmp_path_factory):
    # With an empty weights folder, no route can start a download or load a model.
    with running_api(new_settings(database_kind, weights_dir=tmp_path_factory.mktemp("weights"))) as running:
        yield running


@pytest.fixture(scope="module")
def operations(api):
    paths = ok(api.http.get("/openapi.json"))["paths"]
    return {
        operation["operationId"]: (method.upper(), path, operation)
        for path, methods in paths.items()
        for method, operation in methods.items()
    }


@pytest.fixture(scope="module")
def people(api):
    everyone = {NOBODY: None, ANY_ACCOUNT: api.project().member("admin"), SITE_ADMIN: api.admin}
    everyone |= {role: api.person() for role in (ANNOTATOR, REVIEWER, ADMIN)}
    for person in filter(None, everyone.values()):
        ok(person.get("/api/auth/me"))  # A token's first use is written down.
    return everyone


def staffed_project(api, people):
    project = FurnishedProject(api)
    with api.context.database.write() as session:
        for role in Role:
            session.add(Membership(project_id=project.id, user_id=people[role].id, role=role))
    return project


def prepare(operation, rule, project, caller):
    method, path, _ = operation
    arguments = dict(rule.request(project, caller))
    given = arguments.pop("path", {})
    names = re.findall(r"{(\w+)}", path)
    values = {name: given[name] if name in given else USUAL_PATH_VALUES[name](project) for name in names}
    return {"method": method, "url": path.format(**values), **arguments}


def send(api, caller, request):
    headers = {"Authorization": f"Bearer {caller.token}"} if caller else {}
    return api.http.request(**request, headers=headers)


def test_every_route_has_a_rule(operations):
    assert {name.split()[0] for name in RULES} == set(operations)


@pytest.mark.parametrize("name", RULES)
def test_only_those_who_may_get_through(api, operations, people, name):
    rule, operation = RULES[name], operations[name.split()[0]]
    first_allowed = STANDINGS.index(rule.least)
    assert (operation[2]["security"] == []) == (rule.least == NOBODY)

    project = staffed_project(api, people)
    request = prepare(operation, rule, project, None)
    for standing in STANDINGS[:first_allowed]:
        outside = (standing == ANY_ACCOUNT and rule.least != SITE_ADMIN) or rule.hidden
        detail = refused(
            send(api, people[standing], request), 401 if standing == NOBODY else 404 if outside else 403
        )
        assert project.name not in detail or name.startswith("predict"), standing

    # The first of these finds the project that the refused callers left, which must still be as it was.
    for standing in STANDINGS[first_allowed:]:
        if standing != rule.least and operation[0] != "GET":
            project = staffed_project(api, people)
        if name == "revoke_token" or (standing != rule.least and operation[0] != "GET"):
            request = prepare(operation, rule, project, people[standing])
        reply = send(api, people[standing], request)
        succeeded = reply.status_code == rule.status if rule.status else reply.is_success
        assert succeeded, f"{standing} got {reply.status_code}: {reply.text}"


def test_ids_from_another_project_do_not_work_under_ones_own(api, people):
    theirs, stranger = FurnishedProject(api), api.person()
    own = f"/api/projects/{ok(stranger.post('/api/projects', json={'name': 'own', 'classes': ['x']}))['id']}"
    for path in (
        f"exports/{theirs.finished_export}",
        f"imports/{theirs.finished_import}/report",
        f"models/{theirs.model}/download",
    ):
        refused(stranger.get(f"{own}/{path}"), 404)
    refused(stranger.post(f"{own}/imports/{theirs.open_import}/start", json={}), 404)
    refused(stranger.patch(f"{own}/members/{theirs.colleague.id}", json={"role": "admin"}), 404)
    refused(stranger.post("/predict", data={"project": "own", "image_id": theirs.image_id}), 404)
    stranger.post(f"{own}/images/bulk", json={"action": "delete", "image_ids": [theirs.image_id]})
    stranger.post(f"{own}/queue/next", json={"skip": theirs.image_id})
    ok(api.admin.delete(f"/api/images/{theirs.image_id}"))
    stranger.post(f"{own}/trash/erase", json={"image_ids": [theirs.image_id]})
    stranger.post(f"{own}/trash/restore", json={"image_ids": [theirs.image_id]})
    assert [image["id"] for image in ok(api.admin.get(f"{theirs.path}/trash"))["images"]] == [theirs.image_id]


def test_listings_leave_out_other_peoples_projects(api):
    theirs, trashed, stranger = FurnishedProject(api), api.project(), api.person()
    assert theirs.waiting_training in [job["id"] for job in ok(api.admin.get("/api/workers"))["queue"]]
    ok(api.admin.delete(trashed.path))
    assert ok(stranger.get("/api/projects")) == []
    assert ok(stranger.get("/api/projects", params={"name": theirs.name})) == []
    assert ok(stranger.get("/api/trash/projects")) == []
    assert ok(stranger.get("/api/workers"))["queue"] == []
    assert theirs.name not in stranger.get("/api/metrics").text


def test_a_hidden_thing_answers_like_a_missing_one(api):
    theirs, stranger = FurnishedProject(api), api.person()
    for path, known in (
        ("/api/projects/{}", theirs.id),
        ("/api/images/{}", theirs.image_id),
        ("/api/images/{}/view", theirs.image_id),
        ("/api/images/{}/annotation", theirs.image_id),
        ("/api/jobs/{}", theirs.waiting_training),
    ):
        assert refused(stranger.get(path.format(known)), 404) == refused(
            stranger.get(path.format(10**9)), 404
        )
