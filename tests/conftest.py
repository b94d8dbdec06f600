"""Fixtures for all tests. Whatever asks for a database runs twice: on SQLite and on PostgreSQL."""

import os
import secrets
from contextlib import closing, contextmanager

import psycopg
import pytest

from benchmarks.harness import Server, temporary_folder
from benchmarks.services import S3, MissingProgram, Postgres, Redis
from fewmask_server.context import Context
from fewmask_server.database.migrate import migrate
from fewmask_server.settings import Settings
from tests.support.api import running_api

# What `make test-quick` leaves out. A service is named by a fixture or by a parameter's value.
SLOW_PATHS = tuple(f"tests/{path}" for path in ("browser", "faults", "ml", "worker", "server/test_fuzzing"))
SLOW_SERVICES = {"postgres", "redis_server", "s3", "live_server"}


def pytest_configure():
    # The developer's own settings could point the tests at a real installation.
    for name in list(os.environ):
        if name.startswith(("FEWMASK_", "AWS_")) and name != "FEWMASK_WEIGHTS_DIR":
            del os.environ[name]
    # Side by side, PyTorch's threads would spend their time waiting for each other.
    if workers := os.environ.get("PYTEST_XDIST_WORKER_COUNT"):
        os.environ.setdefault("OMP_NUM_THREADS", str(max(1, os.cpu_count() // int(workers))))


def pytest_itemcollected(item):
    values = item.callspec.params.values() if hasattr(item, "callspec") else ()
    needs = {*item.fixturenames, *(value for value in values if isinstance(value, str))}
    if item.nodeid.startswith(SLOW_PATHS) or needs & SLOW_SERVICES:
        item.add_marker(pytest.mark.slow)


def _fail_a_skip_in_ci(report):
    if (
        report.skipped
        and not hasattr(report, "wasxfail")
        and os.environ.get("CI", "").lower() in ("true", "1")
    ):
        report.outcome, report.longrepr = "failed", f"Nothing may be skipped in CI. {report.longrepr[2]}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _fail_a_skip_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_a_skip_in_ci((yield))


@contextmanager
def _service(kind):
    with temporary_folder() as folder:
        try:
            service = kind(folder)
        except MissingProgram as missing:
            pytest.skip(str(missing))
        with service:
            yield service


@pytest.fixture(scope="session")
def postgres():
    """Shared: a test that kills it must `start()` it again. Likewise `redis_server` and `s3`."""
    with _service(Postgres) as service:
        yield service


@pytest.fixture(scope="session")
def redis_server():
    with _service(Redis) as service:
        yield service


@pytest.fixture(scope="session")
def s3():
    with _service(S3) as service:
        yield service


@pytest.fixture
def s3_url(s3, monkeypatch):
    """An empty prefix, with the variables that reach it set."""
    for name, value in s3.environment.items():
        if name.startswith("AWS_"):
            monkeypatch.setenv(name, value)
    return f"s3://fewmask/{secrets.token_hex(6)}"


@pytest.fixture(scope="session")
def new_settings(request, tmp_path_factory):
    """`new_settings("sqlite" or "postgres", **fields)`: an empty installation that loads no model unasked."""

    def make(database_kind, **fields):
        if database_kind == "postgres":
            server, name = request.getfixturevalue("postgres").url, f"test_{secrets.token_hex(6)}"
            with psycopg.connect(server, autocommit=True) as connection:
                connection.execute(f"CREATE DATABASE {name}")
            fields["database_url"] = f"{server.rpartition('/')[0]}/{name}"
        return Settings(
            **{"data": tmp_path_factory.mktemp("data"), "warm_up": False, "learning": False, **fields}
        )

    return make


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def database_kind(request):
    return request.param


@pytest.fixture
def settings(new_settings, database_kind):
    return new_settings(database_kind)


@pytest.fixture
def context(settings):
    """An empty, migrated installation with no application."""
    with closing(Context.open(settings)) as opened:
        migrate(opened.database)
        yield opened


@pytest.fixture(scope="module")
def api(new_settings, database_kind):
    """Shared by a file's tests, each of which makes its own projects and people."""
    with running_api(new_settings(database_kind)) as running:
        yield running


@pytest.fixture
def project(api):
    """A new project with the classes 1 (polyp) and 2 (tool)."""
    return api.project()


@pytest.fixture(scope="session")
def live_server(tmp_path_factory):
    """A real `fewmask serve` with its worker."""
    # Training that gives way to everything else would never finish on a busy test machine.
    with Server(tmp_path_factory.mktemp("live"), {"FEWMASK_TRAINING_YIELDS": "0"}) as server:
        yield server
