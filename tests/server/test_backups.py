"""Backup and restore, on filled installations of both sizes."""

import itertools
import json
import shutil
import sqlite3
import stat
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from sqlalchemy import select, text
from typer.testing import CliRunner

from fewmask.main import app as commands
from fewmask_ml.errors import FewmaskError
from fewmask_server.context import Context
from fewmask_server.database.migrate import all_tables, migrate
from fewmask_server.errors import Busy
from fewmask_server.learning.records import Find, record_finds
from fewmask_server.operations.backups import backup, layout
from fewmask_server.operations.backups.backup import back_up
from fewmask_server.operations.backups.layout import BackupError
from fewmask_server.operations.backups.restore import restore
from tests.support.api import Person, ok, running_api, running_app
from tests.support.browsers import Browser, with_password
from tests.support.first_revision import FIRST_PROJECT
from tests.support.furnished import OBJECTS, FurnishedProject
from tests.support.jobs import run_waiting


def quietly(step, done, total):
    pass


def fill(api):
    project = FurnishedProject(api)
    assert project.finished_import and project.finished_export and project.invitation and project.colleague
    ok(api.admin.post(f"{project.path}/models/{project.model}/promote"))
    (offered,) = project.add_images(1, 7)
    record_finds(api.context.database, project.id, offered, [Find(OBJECTS[0]["mask"], 0.9, True)])
    ok(api.admin.put(f"{project.path}/retraining", json={"enabled": False}))
    review = {"revision": 1, "decision": "send_back", "comment": "Zu groß 🙂"}
    ok(api.admin.post(f"/api/images/{project.image_id}/review", json=review))
    ok(api.admin.post(f"{project.path}/queue/next", json={"skip": project.image_id}))
    ok(api.admin.post(f"{project.path}/exports", json={"format": "csv"}))
    return project


def erase(api, project):
    ok(api.admin.delete(project.path))
    ok(api.admin.delete(f"/api/trash/projects/{project.id}"))


def contents(context):
    """Every row, but for the admin token that a restore adds, and every file."""
    with context.database.read() as session:
        rows = {
            name: [
                row
                for row in session.execute(select(table).order_by(*table.primary_key))
                if "admin-token" not in row
            ]
            for name, table in all_tables().tables.items()
        }
    return rows, {key: context.storage.get(key) for key in context.storage.keys("")}


def restored(settings, folder):
    with closing(Context.open(settings)) as context:
        restore(context, folder, quietly)
        return contents(context)


@pytest.fixture(scope="module")
def made(new_settings, tmp_path_factory):
    """A backup of a filled embedded installation, and what that held."""
    folder = tmp_path_factory.mktemp("made") / "backup"
    with running_api(new_settings("sqlite")) as api:
        fill(api)
        back_up(api.context, folder, quietly)
        return folder, contents(api.context)


def test_an_installation_moves_to_postgres_and_s3_and_back(new_settings, s3_url, tmp_path):
    with running_api(new_settings("sqlite")) as api:
        project, (person, _), erased = fill(api), with_password(api), api.project()
        erase(api, erased)
        annotation, last_project_id = api.admin.annotation(project.image_id), erased.id
        back_up(api.context, tmp_path / "0", quietly)
        expected = contents(api.context)
    assert sum(bool(rows) for rows in expected[0].values()) >= 16
    assert expected[0]["learning"] and {bool(row.finds) for row in expected[0]["offer_records"]} == {
        True,
        False,
    }

    for step, settings in enumerate([new_settings("postgres", storage_url=s3_url), new_settings("sqlite")]):
        assert restored(settings, tmp_path / str(step)) == expected
        with running_app(settings) as (app, http):
            ok(Browser(app).sign_in(person.username))
            api.http, api.context = http, app.state.context
            for token in (api.admin.token, (settings.data / "admin-token").read_text()):
                api.admin = Person(http, api.admin, token)
                assert api.admin.annotation(project.image_id) == annotation
            # Every counter goes on where it was, past the ids of erased rows too.
            new = fill(api)
            assert new.id == last_project_id + 1
            erase(api, new)
            last_project_id = new.id
            back_up(api.context, tmp_path / str(step + 1), quietly)
            expected = contents(api.context)


def test_a_backup_made_during_saves_and_uploads_is_of_one_moment(api, new_settings, tmp_path):
    project, stop, working = FurnishedProject(api), threading.Event(), threading.Event()

    def work():
        for seed in itertools.takewhile(lambda _: not stop.is_set(), itertools.count(1)):
            ok(api.admin.save(project.add_images(1, seed)[0], OBJECTS))
            working.set()

    with ThreadPoolExecutor(1) as thread:
        worker = thread.submit(work)
        try:
            assert working.wait(60)
            manifest = back_up(api.context, tmp_path / "backup", quietly)
        finally:
            stop.set()
        worker.result()
    rows, files = restored(new_settings("sqlite"), tmp_path / "backup")
    saved = {(image.id, image.revision) for image in rows["images"] if image.revision}
    assert saved and saved == {(entry.image_id, entry.revision) for entry in rows["history"]}
    assert all(image.view_key in files for image in rows["images"]) and not manifest.missing


def test_what_is_erased_during_a_backup_leaves_no_row_without_its_file(settings, tmp_path, monkeypatch):
    with running_api(settings) as api:
        doomed, list_keys = [fill(api)], api.context.storage.keys

        def erase_then_list(folder):
            if doomed:
                erase(api, doomed.pop())
            return list_keys(folder)

        monkeypatch.setattr(api.context.storage, "keys", erase_then_list)
        manifest = back_up(api.context, tmp_path / "backup", quietly)
    assert (manifest.rows["images"], manifest.missing) == (0, [])


def test_a_backup_has_its_models_though_each_is_replaced_while_rows_are_copied(
    settings, tmp_path, monkeypatch
):
    with running_api(settings) as api:
        project, copy_rows = FurnishedProject(api), backup.copy_rows
        assert project.model

        def replace_then_copy(source, target):
            ok(api.admin.delete(f"{project.path}/models/{project.__dict__.pop('model')}"))
            assert project.model
            return copy_rows(source, target)

        monkeypatch.setattr(backup, "copy_rows", replace_then_copy)
        assert back_up(api.context, tmp_path / "backup", quietly).missing == []


def test_an_import_that_ends_during_a_backup_claims_nothing_that_the_backup_lacks(
    new_settings, database_kind, tmp_path, monkeypatch
):
    with running_api(new_settings("sqlite")) as api:
        project, list_keys = FurnishedProject(api), api.context.storage.keys
        staged = f"{project.path}/imports/{project.open_import}"
        job = f"/api/jobs/{ok(api.admin.post(f'{staged}/start', json={}))['id']}"

        def import_then_list(folder):
            monkeypatch.undo()
            run_waiting(api.context)
            return list_keys(folder)

        monkeypatch.setattr(api.context.storage, "keys", import_then_list)
        back_up(api.context, tmp_path / "backup", quietly)
        assert ok(api.admin.get(job))["result"]["images_added"] == 1

    settings = new_settings(database_kind)
    rows, files = restored(settings, tmp_path / "backup")
    assert rows["images"] == [] and not any(project.open_import in key for key in files)
    with running_app(settings) as (app, http):
        run_waiting(app.state.context)
        after = ok(Person(http, api.admin, api.admin.token).get(job))
    assert (after["state"], after["result"]) == ("failed", None)
    assert "Import the same files again" in after["error"]


def test_restore_refuses_an_installation_that_has_data(made, settings):
    with running_api(settings) as api:
        before = contents(api.context)
        with pytest.raises(BackupError, match="already holds data"):
            restore(api.context, made[0], quietly)
        assert contents(api.context) == before


def test_restore_refuses_a_file_store_that_has_other_files(made, context):
    context.storage.put("images/someone-elses", b"x")
    with pytest.raises(BackupError, match="someone-elses"):
        restore(context, made[0], quietly)
    assert list(context.storage.keys("")) == ["images/someone-elses"]


def test_a_restore_that_was_cut_short_can_be_run_again(made, context):
    def fail_once_files_are_there(step, done, total):
        if step == "Restoring files":
            raise Busy("Out of reach.")

    with pytest.raises(Busy):
        restore(context, made[0], fail_once_files_are_there)
    context.storage.delete(next(iter(made[1][1])))
    assert restored(context.settings, made[0]) == made[1]


def from_the_future(file):
    with closing(sqlite3.connect(file)) as database, database:
        database.execute("UPDATE alembic_version SET version_num = 'future'")


def newer_database(folder):
    from_the_future(folder / "fewmask.db")
    sums = {**layout.read_checksums(folder), "fewmask.db": layout.checksum(folder / "fewmask.db")}
    layout.write_checksums(folder, sums)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (
            lambda folder: next(folder.rglob("original")).write_bytes(b"rot"),
            "original is missing or has changed",
        ),
        (lambda folder: next(folder.rglob("model.safetensors")).unlink(), "safetensors is missing"),
        (lambda folder: (folder / "SHA256SUMS").write_text(""), "SHA256SUMS is missing or has changed"),
        (lambda folder: (folder / "backup.json").unlink(), "not a finished backup"),
        (lambda folder: (folder / "backup.json").write_text('{"format_version": 2}'), "newer release"),
        (newer_database, "newer release"),
    ],
)
def test_a_damaged_or_newer_backup_is_refused_before_anything_is_written(
    made, new_settings, tmp_path, damage, cause
):
    damage(shutil.copytree(made[0], tmp_path / "copy"))
    with closing(Context.open(new_settings("sqlite"))) as context:
        with pytest.raises(FewmaskError, match=cause):
            restore(context, tmp_path / "copy", quietly)
        with context.database.read() as session:
            assert session.scalar(text("SELECT count(*) FROM sqlite_master")) == 0
        assert list(context.storage.keys("")) == []


def test_an_installation_at_the_first_revision_is_backed_up_as_it_is(settings, new_settings, tmp_path):
    with closing(Context.open(settings)) as context:
        migrate(context.database, "0001")
        with context.database.write() as session:
            session.execute(FIRST_PROJECT)
        back_up(context, tmp_path / "backup", quietly)
        with context.database.read() as session:
            assert session.scalar(text("SELECT version_num FROM alembic_version")) == "0001"
    assert [row.name for row in restored(new_settings("sqlite"), tmp_path / "backup")[0]["projects"]] == [
        "first"
    ]


def test_the_commands(made, tmp_path, monkeypatch):
    monkeypatch.setattr("fewmask_server.operations.logs.configure_logging", lambda settings: None)
    data, again = tmp_path / "data", tmp_path / "again"

    def run(*arguments):
        result = CliRunner().invoke(commands, [*map(str, arguments), "--data", str(data)])
        return str(result.exception or result.stdout)

    assert "no Fewmask data" in run("backup", again) and not data.exists()
    assert run("restore", made[0]).startswith("Restored 1 project, 3 images, ")
    assert run("backup", again).startswith("Backed up 1 project, 3 images, ")
    assert sorted(file.name for file in again.iterdir()) == [
        "SHA256SUMS",
        "backup.json",
        "fewmask.db",
        "files",
    ]
    assert stat.S_IMODE(again.stat().st_mode) == 0o700
    assert "not an empty folder" in run("backup", again)
    assert "among the files" in run("backup", data / "files" / "inside")
    assert "No worker" in run("check-worker")
    assert "No active account" in run("account", "link", "no one")

    next(data.rglob("model.safetensors")).unlink()
    assert "lacked files of model pnl-1" in run("backup", tmp_path / "partial")
    assert json.loads((tmp_path / "partial" / "backup.json").read_text())["rows"]["images"] == 3
    from_the_future(data / "fewmask.db")
    assert "newer release" in run("backup", tmp_path / "failed")
    assert list((tmp_path / "failed").iterdir()) == []


def test_data_in_an_open_folder_is_readable_only_by_its_owner(tmp_path):
    tmp_path.chmod(0o755)
    for _ in ("new", "opened up since"):
        assert CliRunner().invoke(commands, ["migrate", "--data", str(tmp_path)]).exit_code == 0
        for path in (tmp_path / "fewmask.db", tmp_path / "files"):
            assert not path.stat().st_mode & 0o077
            path.chmod(0o755)
    assert stat.S_IMODE(tmp_path.stat().st_mode) == 0o755
