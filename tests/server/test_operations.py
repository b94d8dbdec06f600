"""Health, readiness, metrics and logs."""

import json
import logging
import sys

import pytest
from prometheus_client.parser import text_string_to_metric_families

from fewmask_server.jobs.workers import check_in
from fewmask_server.operations.logs import REQUEST_LOGGER, JsonFormatter, TextFormatter
from tests.support.api import ok, refused, running_api
from tests.support.browsers import PASSWORD, with_password


def test_metrics_count_requests_jobs_and_workers(api, project):
    for image_id in (10**9, 10**9 + 1):
        refused(api.admin.get(f"/api/images/{image_id}"), 404)
    ok(api.admin.post(f"{project.path}/exports", json={"format": "csv"}))
    with api.context.database.write() as session:
        check_in(session, "one", "a-machine", "training", "CPU")
    values = {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(api.person().get("/api/metrics").text)
        for sample in family.samples
    }
    assert values["fewmask_requests_total", "get_image", "404"] == 2
    assert values["fewmask_request_seconds_count", "get_image"] == 2
    assert values["fewmask_jobs", "files", "queued"] == 1
    assert (
        values["fewmask_queue_wait_seconds", "files"] > values["fewmask_queue_wait_seconds", "training"] == 0
    )
    assert (values["fewmask_workers", "training"], values["fewmask_workers", "files"]) == (1, 0)


def test_readiness_follows_the_database_but_not_the_broker(new_settings, postgres, redis_server):
    with running_api(new_settings("postgres", redis_url=redis_server.url)) as api:
        assert ok(api.admin.get("/api/ready")) == {
            "ready": True,
            "database": "ok",
            "storage": "ok",
            "broker": "ok",
        }
        try:
            redis_server.kill()
            assert ok(api.admin.get("/api/ready"))["broker"] == "down"
            postgres.kill()
            ok(api.http.get("/health"))
            refused(api.http.get("/health?ready=true"), 503)
            # Not 401, which would tell everyone's browser that they had been signed out.
            assert "database" in refused(api.admin.get("/api/auth/me"), 503)
        finally:
            for service in (redis_server, postgres):
                if not service.is_running():
                    service.start()
        ok(api.http.get("/health?ready=true"))


@pytest.mark.parametrize(("bucket", "status"), [("fewmask", 200), ("never-made", 503)])
def test_readiness_notices_a_missing_bucket(new_settings, s3_url, bucket, status):
    with running_api(new_settings("sqlite", storage_url=s3_url.replace("fewmask", bucket))) as api:
        assert api.http.get("/health?ready=true").status_code == status
        assert api.admin.get("/api/ready").status_code == status


def test_requests_are_logged_as_json_with_no_secret(api, project, caplog):
    with caplog.at_level(logging.INFO, REQUEST_LOGGER):
        person, browser = with_password(api)
        ok(api.admin.get(f"{project.path}/images", params={"search": "Patient-Name"}))
    records = [record for record in caplog.records if record.name == REQUEST_LOGGER]
    lines = [JsonFormatter().format(record) for record in records]
    last = json.loads(lines[-1])
    assert (last["route"], last["status"], last["user"]) == ("list_images", 200, api.admin.id)
    for secret in (PASSWORD, person.token, browser.secret, api.admin.token, "Patient-Name"):
        assert secret not in "".join(lines) + repr([vars(record) for record in records])


@pytest.mark.parametrize("formatter", [TextFormatter, JsonFormatter])
def test_secrets_in_other_libraries_errors_are_masked(formatter):
    token = "fewmask_" + "ab" * 32
    try:
        raise ValueError(f"redis://:p@ss-one@cache:6379 refused {token}")
    except ValueError:
        arguments = ("postgresql://fewmask:pass-two@db/fewmask",)
        record = logging.LogRecord("library", logging.ERROR, "", 0, "No %s", arguments, sys.exc_info())
    line = formatter().format(record)
    assert "redis://:***@cache:6379" in line and "postgresql://fewmask:***@db/fewmask" in line
    assert not any(secret in line for secret in (token, "ss-one", "pass-two"))
