"""Invitations and roles."""

import secrets
from concurrent.futures import ThreadPoolExecutor

from tests.support.api import ok, refused
from tests.support.browsers import PASSWORD, Browser, secret_of


def invite(sender, project, role="annotator"):
    return secret_of(
        ok(sender.post("/api/invitations", json={"project_id": project.id, "role": role}))["path"]
    )


def join(browser, token, username=None):
    form = {"token": token, "username": username or secrets.token_hex(4), "password": PASSWORD}
    return browser.post("/api/auth/join", json=form)


def test_an_invitation_makes_one_account_with_its_role(api, project):
    sender, browser = project.member("admin"), Browser(api.app)
    token = invite(sender, project, "reviewer")
    assert ok(browser.post("/api/auth/link", json={"token": token})) == {
        "kind": "join",
        "username": sender.username,
        "project_id": project.id,
        "project_name": project.name,
        "role": "reviewer",
    }
    assert "taken" in refused(join(browser, token, sender.username.upper()), 409)
    assert not ok(join(browser, token))["is_admin"]
    assert [(each["id"], each["role"]) for each in ok(browser.get("/api/projects"))] == [
        (project.id, "reviewer")
    ]
    refused(join(Browser(api.app), token), 404)
    assert ok(sender.get("/api/invitations", params={"project_id": project.id})) == []


def test_an_invitation_cannot_set_its_senders_password(api, project):
    form = {"token": invite(api.admin, project), "username": "intruder", "password": PASSWORD}
    for route in ("reset", "setup"):
        refused(api.http.post(f"/api/auth/{route}", json=form), 404)


def test_of_many_who_bring_one_invitation_one_gets_in(api, project):
    token, people = invite(api.admin, project), [api.person() for _ in range(6)]
    with ThreadPoolExecutor(6) as threads:
        replies = threads.map(lambda one: one.post("/api/invitations/accept", json={"token": token}), people)
        assert sorted(reply.status_code for reply in replies) == [200, 404, 404, 404, 404, 404]


def test_an_invitation_raises_a_role_and_never_lowers_one(api, project):
    person = api.person()
    for offered, held in (("annotator", "annotator"), ("admin", "admin"), ("reviewer", "admin")):
        ok(person.post("/api/invitations/accept", json={"token": invite(api.admin, project, offered)}))
        assert ok(person.get(project.path))["role"] == held


def test_an_invitation_ends_when_withdrawn_or_when_its_sender_is_no_admin(api, project):
    sender = project.member("admin")
    withdrawn, kept = invite(sender, project), invite(sender, project, "admin")
    first, _ = ok(sender.get("/api/invitations", params={"project_id": project.id}))
    ok(sender.delete(f"/api/invitations/{first['id']}"))
    refused(join(Browser(api.app), withdrawn), 404)
    ok(api.admin.delete(f"{project.path}/members/{sender.id}"))
    refused(sender.post("/api/invitations/accept", json={"token": kept}), 404)


def test_an_invitation_to_no_project_only_makes_an_account(api):
    browser = Browser(api.app)
    ok(join(browser, secret_of(ok(api.admin.post("/api/invitations", json={}))["path"])))
    assert ok(browser.get("/api/projects")) == []


def test_members_are_added_changed_and_removed_at_once(api, project):
    person, members = api.person(), f"{project.path}/members"
    new = {"username": person.username.upper(), "role": "annotator"}
    assert "invitation" in refused(api.admin.post(members, json={**new, "username": "no one"}), 404)
    ok(api.admin.post(members, json=new))
    refused(api.admin.post(members, json=new), 409)
    refused(person.patch(f"{members}/{person.id}", json={"role": "admin"}), 403)
    ok(api.admin.patch(f"{members}/{person.id}", json={"role": "reviewer"}))
    assert {each["user_id"]: each["role"] for each in ok(person.get(members))}[person.id] == "reviewer"
    ok(person.delete(f"{members}/{person.id}"))
    refused(person.get(project.path), 404)


def test_a_projects_last_admin_cannot_leave_it_without_one(api):
    owner, heir = api.person(), api.person()
    members = f"/api/projects/{ok(owner.post('/api/projects', json={'name': 'alone'}))['id']}/members"
    assert "only admin" in refused(owner.delete(f"{members}/{owner.id}"), 409)
    refused(owner.patch(f"{members}/{owner.id}", json={"role": "reviewer"}), 409)
    ok(owner.post(members, json={"username": heir.username, "role": "admin"}))
    ok(owner.delete(f"{members}/{owner.id}"))
