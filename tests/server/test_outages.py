"""A full disk and a lost database get a clear answer, and the server carries on afterwards."""

import errno
import os
import secrets
from concurrent.futures import ThreadPoolExecutor

from sqlalchemy import event

from benchmarks.harness import Server
from benchmarks.processes import wait_until
from tests.support.api import ok, refused, running_api
from tests.support.labels import BOX, MASKED


def test_a_full_database_refuses_the_save_whole_and_recovers(new_settings):
    with running_api(new_settings("sqlite")) as api:
        (image,) = api.project().add_images(1)
        ok(api.admin.save(image, [MASKED]))
        large = [BOX | {"id": secrets.token_hex(40)} for _ in range(2000)]
        database = api.context.database

        @event.listens_for(database.engine, "checkout")
        def forbid_growth(connection, *_):
            connection.execute("PRAGMA max_page_count=1")

        assert "disk is full" in refused(api.admin.save(image, large), 507)
        assert [item["id"] for item in api.admin.annotation(image)["objects"]] == ["b"]

        event.remove(database.engine, "checkout", forbid_growth)
        database.close()
        assert ok(api.admin.save(image, large))["revision"] == 2


def test_a_save_is_acknowledged_only_once_the_disk_has_it(new_settings, monkeypatch):
    with running_api(new_settings("sqlite")) as api:
        (image,) = api.project().add_images(1)

        def fail(_descriptor):
            raise OSError(errno.EIO, "Input/output error")

        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", fail)
            for _ in range(2):
                refused(api.admin.save(image, [BOX], revision=0, save_id="once"), 507)

        assert ok(api.admin.save(image, [BOX], revision=0, save_id="once"))["revision"] == 1


def test_a_killed_database_loses_no_acknowledged_save(new_settings, postgres):
    with running_api(new_settings("postgres")) as api:
        (image,) = api.project().add_images(1)
        ok(api.admin.save(image, [MASKED]))

        postgres.kill()
        try:
            reply = api.admin.save(image, [BOX], revision=1)
        finally:
            postgres.start()

        assert "out of reach" in refused(reply, 503) and "Retry-After" in reply.headers
        assert ok(api.admin.save(image, [BOX], revision=1))["revision"] == 2


def test_a_server_that_starts_before_its_database_waits_for_it(new_settings, postgres, tmp_path):
    server = Server(tmp_path, {"FEWMASK_DATABASE_URL": new_settings("postgres").database_url}, "--no-worker")
    postgres.kill()
    with ThreadPoolExecutor() as pool:
        starting = pool.submit(server.start)
        try:
            wait_until(
                lambda: server.log.exists() and "database failed" in server.log.read_text(), 60, "a try"
            )
        finally:
            postgres.start()
    try:
        starting.result()
        assert server.http().get("/api/projects").json() == []
    finally:
        server.stop()
