"""The jobs table's rules, on both databases."""

import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import delete, update

from benchmarks.processes import wait_until
from fewmask_server.database import now
from fewmask_server.errors import BadInput
from fewmask_server.jobs import leases
from fewmask_server.jobs.heartbeat import Heartbeat
from fewmask_server.jobs.running import JobProgress, JobStopped, RunningJob
from fewmask_server.jobs.schemas import LossPoint
from fewmask_server.jobs.service import submit
from fewmask_server.jobs.tables import JobRow
from fewmask_server.jobs.workers import check_in
from fewmask_worker import handlers
from tests.support.api import ok, refused
from tests.support.jobs import run_waiting


class Jobs:
    def __init__(self, api, project):
        self.api, self.project, self.write = api, project, api.context.database.write

    def add(self, kind="export", **params):
        with self.write() as session:
            return submit(session, kind, self.project.id, None, params).id

    def claim(self, job_id, worker="one/1", gpu=None):
        with self.write() as session:
            return leases.claim(session, job_id, worker, gpu)

    def finish(self, claim, state, **details):
        with self.write() as session:
            leases.finish(session, claim, leases.Outcome(state, **details))

    def let_time_pass(self, job_id):
        with self.write() as session:
            session.execute(
                update(JobRow).where(JobRow.id == job_id).values(lease_until=now() - timedelta(1))
            )

    def get(self, job_id):
        return ok(self.api.admin.get(f"/api/jobs/{job_id}"))


def scripted(job):
    match job.params["act"]:
        case "refuse":
            raise BadInput("There is nothing to export. Label something.")
        case "crash":
            raise ZeroDivisionError("the cause")
        case "linger":
            wait_until(lambda: job.report(0.5, "Halfway"), 60, "the cancel")
    return {"attempt": job.attempt}


@pytest.fixture
def jobs(api, project, monkeypatch):
    monkeypatch.setitem(handlers.HANDLERS, "export", f"{__name__}:scripted")
    yield Jobs(api, project)
    with api.context.database.write() as session:
        session.execute(delete(JobRow))


def test_of_many_workers_exactly_one_claims_a_job(jobs):
    job_id = jobs.add()
    with ThreadPoolExecutor(8) as pool:
        claims = list(pool.map(lambda number: jobs.claim(job_id, f"{number}/1"), range(8)))
    assert sum(claim is not None for claim in claims) == 1
    assert (jobs.get(job_id)["state"], jobs.get(job_id)["attempt"]) == ("running", 1)


def test_a_gpu_runs_one_job_whoever_asks(jobs):
    waiting = [jobs.add("train") for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        (first,) = filter(None, pool.map(lambda job_id: jobs.claim(job_id, f"{job_id}/1", "GPU-a"), waiting))
    waiting.remove(first.id)
    assert jobs.claim(waiting[0], gpu="GPU-b")
    jobs.finish(first, "succeeded")
    assert jobs.claim(waiting[1], gpu="GPU-a")


def test_an_attempt_that_lost_its_lease_can_write_nothing(api, jobs):
    job_id = jobs.add()
    stale = jobs.claim(job_id)
    leases.release_expired(api.context.database)
    assert jobs.get(job_id)["state"] == "running"
    jobs.let_time_pass(job_id)
    wait_until(lambda: jobs.get(job_id)["state"] == "queued", 30, "the server to notice")
    jobs.let_time_pass(job_id)
    fresh = jobs.claim(job_id, "two/1")

    with pytest.raises(JobStopped), RunningJob(api.context, stale).write():
        pass
    jobs.finish(stale, "succeeded", result={"by": "stale"})
    assert jobs.get(job_id)["state"] == "running"
    jobs.finish(fresh, "succeeded", result={"by": "fresh"})
    jobs.finish(fresh, "failed", error="A second ending")
    job = jobs.get(job_id)
    assert (job["state"], job["attempt"], job["result"]) == ("succeeded", 2, {"by": "fresh"})


def test_a_job_that_always_crashes_fails_after_three_attempts_with_its_cause(api, jobs):
    job_id = jobs.add(act="crash")
    for _ in range(5):
        run_waiting(api.context)
        jobs.let_time_pass(job_id)
    job = jobs.get(job_id)
    assert (job["state"], job["attempt"]) == ("failed", 3)
    assert "ZeroDivisionError: the cause" in job["error"]


def test_a_users_mistake_fails_at_once(api, jobs):
    job_id = jobs.add(act="refuse")
    run_waiting(api.context)
    job = jobs.get(job_id)
    assert (job["state"], job["attempt"]) == ("failed", 1)
    assert job["error"] == "There is nothing to export. Label something."


def test_shutting_a_worker_down_uses_up_no_attempt(api, jobs):
    job_id = jobs.add(act="finish")
    for _ in range(5):
        jobs.claim(job_id)
        with jobs.write() as session:
            leases.release_process(session, "one", leases.Outcome("interrupted"))
    run_waiting(api.context)
    assert jobs.get(job_id)["result"] == {"attempt": 6}


def test_cancelling_stops_a_waiting_and_a_running_job(api, jobs):
    running, waiting = jobs.add(act="linger"), jobs.add(act="finish")
    worker = threading.Thread(target=run_waiting, args=[api.context])
    worker.start()
    wait_until(lambda: jobs.get(running)["message"] == "Halfway", 30, "progress")
    assert ok(api.admin.post(f"/api/jobs/{waiting}/cancel"))["state"] == "cancelled"
    assert ok(api.admin.post(f"/api/jobs/{running}/cancel"))["cancel_requested"]
    worker.join(60)
    assert [(jobs.get(each)["state"], jobs.get(each)["attempt"]) for each in (running, waiting)] == [
        ("cancelled", 1),
        ("cancelled", 0),
    ]


def test_trashing_a_project_frees_the_training_lane(api, jobs, project):
    running, waiting = jobs.claim(jobs.add("train")), jobs.add("prelabel")
    ok(api.admin.delete(project.path))
    assert jobs.claim(waiting) is None
    with pytest.raises(JobStopped), RunningJob(api.context, running).write():
        pass


def test_a_finished_job_cannot_be_cancelled(api, jobs):
    job_id = jobs.add(act="finish")
    run_waiting(api.context)
    assert "already succeeded" in refused(api.admin.post(f"/api/jobs/{job_id}/cancel"), 409)


def test_the_loss_curve_stays_short_and_drops_steps_that_a_resumed_run_repeats(api, jobs):
    job_id = jobs.add("train")
    pulse = Heartbeat(api.context.database, jobs.claim(job_id))
    for step, loss in [*((step, 1.0) for step in range(5000)), (4000, 0.5), (4001, float("nan"))]:
        pulse.note(JobProgress(0.5, "Training", 30, LossPoint(stage="first", step=step, loss=loss)))
    pulse.beat()
    curve = jobs.get(job_id)["curve"]
    steps = [point["step"] for point in curve]
    assert curve[-1] == {"stage": "first", "step": 4000, "loss": 0.5}
    assert steps == sorted(set(steps))
    # Thinning must keep the start of a run as detailed as its end.
    assert 50 < sum(step < 2000 for step in steps) < len(steps) <= 400


def test_the_workers_page_says_when_nobody_is_there(api, jobs, project):
    job_id = jobs.add("train")
    with jobs.write() as session:
        check_in(session, "one/files-1", "ward-7", "files", "CPU, 2 cores")
    page = ok(api.admin.get("/api/workers"))
    assert "no training worker" in page["warning"]
    assert "no files worker" not in page["warning"]
    assert "no training worker" in jobs.get(job_id)["message"]
    assert ([job["id"] for job in page["queue"]], page["workers"][0]["host"]) == ([job_id], "ward-7")
    outsiders = ok(api.person().get("/api/workers"))
    assert (outsiders["queue"], outsiders["workers"][0]["host"]) == ([], "")
