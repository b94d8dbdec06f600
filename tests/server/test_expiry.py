"""Everything that runs out: still there just before its documented time, and gone just after it."""

from contextlib import closing
from datetime import timedelta

import pytest
import time_machine

from fewmask_server.background import sweep_files
from fewmask_server.context import Context
from fewmask_server.database import now
from fewmask_server.database.migrate import migrate
from fewmask_server.trash.purge import purge
from tests.support.api import ok, refused
from tests.support.browsers import PASSWORD, Browser, secret_of, with_password
from tests.support.furnished import FurnishedProject


@pytest.fixture
def wait():
    """`wait(days=1)` moves this process's clock, which the application shares."""
    with time_machine.travel(now()) as clock:
        yield lambda **time: clock.shift(timedelta(**time))


def test_a_lease_lasts_fifteen_minutes_from_its_last_renewal(project, wait):
    (image,) = project.add_images(1)
    first, second = project.member("annotator"), project.member("annotator")

    def offered(person):
        return ok(person.post(f"{project.path}/queue/next"))["image"]

    assert offered(first)["id"] == image
    wait(minutes=14)
    ok(first.put(f"/api/images/{image}/lease"))
    wait(minutes=14)
    assert offered(second) is None
    wait(minutes=2)
    assert offered(second)["id"] == image


@pytest.mark.parametrize(("kind", "days"), [("join", 7), ("reset", 1)])
def test_a_link_runs_out(api, project, wait, kind, days):
    if kind == "join":
        link, form = api.admin.post("/api/invitations", json={"project_id": project.id}), {"username": "late"}
    else:
        link, form = api.admin.post(f"/api/users/{api.person().id}/reset-link"), {}
    token = {"token": secret_of(ok(link)["path"])}
    wait(days=days, hours=-1)
    ok(api.http.post("/api/auth/link", json=token))
    wait(hours=2)
    refused(Browser(api.app).post(f"/api/auth/{kind}", json={**token, **form, "password": PASSWORD}), 404)


def test_a_session_ends_after_fourteen_days_without_use(api, wait):
    _, browser = with_password(api)
    for _ in range(2):
        wait(days=14, hours=-1)
        ok(browser.get("/api/auth/me"))
    wait(days=14, hours=1)
    refused(browser.get("/api/auth/me"), 401)


def test_a_token_ends_on_its_day_however_much_it_is_used(api, wait):
    token = ok(api.person().post("/api/tokens", json={"name": "laptop", "days": 2}))["token"]
    headers = {"Authorization": f"Bearer {token}"}
    wait(days=2, hours=-1)
    ok(api.http.get("/api/auth/me", headers=headers))
    wait(hours=2)
    refused(api.http.get("/api/auth/me", headers=headers), 401)


def test_the_trash_keeps_images_classes_and_projects_for_thirty_days(api, project, wait):
    (image,), other = project.add_images(1), api.project()
    for path in (f"/api/images/{image}", f"{project.path}/classes/2", other.path):
        ok(api.admin.delete(path))

    def kept():
        purge(api.context)
        trash = ok(api.admin.get(f"{project.path}/trash"))
        return [len(trash["images"]), len(trash["classes"]), len(ok(api.admin.get("/api/trash/projects")))]

    wait(days=30, hours=-1)
    assert kept() == [1, 1, 1]
    wait(hours=2)
    assert kept() == [0, 0, 0]


def test_exports_import_reports_and_unstarted_uploads_are_kept_for_three_days(api, wait):
    project = FurnishedProject(api)
    paths = [f"exports/{project.finished_export}", f"imports/{project.finished_import}/report"]
    upload = project.open_import

    def kept():
        sweep_files(api.context)
        replies = [api.admin.get(f"{project.path}/{path}").status_code for path in paths]
        return replies, any(upload in key for key in api.context.storage.keys(""))

    wait(days=3, hours=-1)
    assert kept() == ([200, 200], True)
    wait(hours=2)
    assert kept() == ([404, 404], False)


def test_the_copy_that_an_upgrade_makes_is_kept_for_seven_days(new_settings, wait):
    with closing(Context.open(new_settings("sqlite"))) as context:
        migrate(context.database, "0001")
        migrate(context.database)
        folder = context.settings.data / "backups"
        (copy,), the_users_own = folder.iterdir(), folder / "fewmask-before-the-move.db"
        the_users_own.touch()
        wait(days=7, hours=-1)
        sweep_files(context)
        assert copy.exists()
        wait(hours=2)
        sweep_files(context)
        assert list(folder.iterdir()) == [the_users_own]
