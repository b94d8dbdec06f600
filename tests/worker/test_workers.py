"""Real worker processes: the one that `serve` supervises, and Celery on Redis."""

import os
import subprocess
import sys

import psutil
import pytest

from benchmarks.harness import Server
from benchmarks.processes import is_alive, wait_until
from benchmarks.services import Redis, Worker
from tests.support.api import ok, running_api
from tests.worker.labelling import label

WAIT = 120


def process_of(program, module):
    def find():
        return [each for each in program.family() if is_alive(each) and module in each.cmdline()]

    wait_until(find, WAIT, module)
    return find()[0]


def wait_for(api, job, condition):
    def state():
        return ok(api.admin.get(f"/api/jobs/{job['id']}"))

    wait_until(lambda: condition(state()), WAIT, "the job", pause=0.1)
    return state()


def ended(job):
    return job["finished_at"] is not None


def export(project):
    return ok(project.api.admin.post(f"{project.path}/exports", json={"format": "coco"}))


def test_the_embedded_worker_is_restarted_and_ends_with_the_server(new_settings, tiny_training, tmp_path):
    settings = new_settings("sqlite")
    # The application in this process shares the server's data, and is only a way to submit and watch.
    with (
        running_api(settings) as api,
        Server(tmp_path, {"FEWMASK_WARM_UP": "0"}, data=settings.data) as server,
    ):
        project = api.project()
        label(project, 2)
        job = ok(api.admin.post(f"{project.path}/train", json={**tiny_training, "minutes": 60}))
        child = process_of(server, "fewmask_worker.child")
        assert wait_for(api, export(project), ended)["state"] == "succeeded"
        if sys.platform == "linux":
            wait_until(lambda: os.sched_getscheduler(child.pid) == os.SCHED_IDLE, WAIT, "training to yield")

        process_of(server, "fewmask_worker.worker").kill()
        wait_until(lambda: not is_alive(child), WAIT, "training to end with its worker")
        wait_for(api, job, lambda job: job["attempt"] == 2)

        process_of(server, "fewmask_worker.child")
        server.kill(alone=True)
        wait_until(lambda: not server.surviving_orphans(), WAIT, "the worker to end with the server")
        assert ok(api.admin.get(f"/api/jobs/{job['id']}"))["state"] == "queued"


def test_the_process_that_checks_a_model_ends_with_a_killed_server(tmp_path):
    # Nobody writes to this pipe, so the child would wait for the model's settings for ever.
    os.mkfifo(tmp_path / "model.json")
    script = (
        "import pathlib, sys; from fewmask_server import settings;"
        "from fewmask_server.models import isolated;"
        "isolated.try_model(settings.Settings(data=sys.argv[1]), pathlib.Path(sys.argv[1]))"
    )
    with subprocess.Popen([sys.executable, "-c", script, tmp_path]) as server:
        children = psutil.Process(server.pid).children
        wait_until(lambda: any(each.num_threads() > 1 for each in children()), WAIT, "a child at work")
        orphans = children()
        server.kill()
    wait_until(lambda: not any(map(is_alive, orphans)), WAIT, "its children to end")


@pytest.fixture(scope="module")
def scaled(new_settings, redis_server, tmp_path_factory):
    """An API and a Celery worker on PostgreSQL, with a Redis that may be killed."""
    folder = tmp_path_factory.mktemp("scaled")
    with Redis(folder) as broker:
        settings = new_settings("postgres", redis_url=broker.url, storage_url=(folder / "files").as_uri())
        (folder / "files").mkdir()
        shared = {"database_url", "redis_url", "storage_url"}
        variables = {f"FEWMASK_{name.upper()}": getattr(settings, name) for name in shared}
        with (
            running_api(settings) as api,
            Worker(folder, {**variables, "FEWMASK_TRAINING_YIELDS": "0"}) as worker,
        ):
            yield api, worker, broker


def test_under_celery_killed_training_is_taken_up_again_and_a_cancel_ends_it(scaled, tiny_training):
    api, worker, _ = scaled
    project = api.project()
    label(project, 2)
    job = ok(api.admin.post(f"{project.path}/train", json={**tiny_training, "minutes": 60}))
    before = wait_for(api, job, lambda job: job["curve"])
    assert 0 < before["seconds_left"] < 3600
    assert wait_for(api, export(project), ended)["state"] == "succeeded"
    assert job["id"] in [each["job_id"] for each in ok(api.admin.get("/api/workers"))["workers"]]

    process_of(worker, "fewmask_worker.child").kill()
    after = wait_for(api, job, lambda job: job["attempt"] == 2 and job["seconds_left"])
    assert after["seconds_left"] < before["seconds_left"]

    child = process_of(worker, "fewmask_worker.child")
    ok(api.admin.post(f"/api/jobs/{job['id']}/cancel"))
    assert wait_for(api, job, ended)["state"] == "cancelled"
    assert not psutil.pid_exists(child.pid)
    assert ok(api.admin.get(f"{project.path}/models"))["versions"] == []


def test_while_redis_is_down_labelling_goes_on_and_jobs_wait(scaled):
    api, _, broker = scaled
    project = api.project()
    broker.kill()
    label(project, 2)
    job = export(project)
    assert job["state"] == "queued"
    broker.start()
    job = wait_for(api, job, ended)
    assert (job["state"], job["attempt"], job["result"]["images"]) == ("succeeded", 1, 2)
