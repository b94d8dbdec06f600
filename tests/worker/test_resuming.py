"""A training job whose process is killed goes on from its checkpoint."""

from datetime import timedelta
from pathlib import Path

from fewmask_ml.training import loop
from fewmask_server import processes
from fewmask_server.jobs import leases
from fewmask_worker.runner import run_job
from fewmask_worker.stations import Station
from tests.support.api import ok, running_api
from tests.support.jobs import run_waiting
from tests.worker import dying_child
from tests.worker.labelling import label

STEPS = 6


def test_a_killed_job_takes_only_the_steps_after_its_checkpoint(new_settings, tiny_training, monkeypatch):
    start, lr_scale, steps = processes.start, loop.lr_scale, []

    def start_one_that_dies(module, *given, **options):
        return start(dying_child.__name__, *given, **options)

    def noting_the_step(stage, index, fraction):
        steps.append(index)
        return lr_scale(stage, index, fraction)

    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    monkeypatch.setattr(processes, "start", start_one_that_dies)
    monkeypatch.setattr(leases, "_PAUSE_PER_CRASH", timedelta(0))
    monkeypatch.setattr(loop, "lr_scale", noting_the_step)
    with running_api(new_settings("sqlite", training_yields=False)) as api:
        project = api.project()
        label(project, 2)
        job_id = ok(api.admin.post(f"{project.path}/train", json={**tiny_training, "steps": STEPS}))["id"]
        run_job(api.context, Station("one/1", "training", "CPU"), job_id, in_child=True)
        assert ok(api.admin.get(f"/api/jobs/{job_id}"))["state"] == "queued"
        run_waiting(api.context)
        job = ok(api.admin.get(f"/api/jobs/{job_id}"))
    assert (job["state"], job["attempt"], len(job["result"]["versions"])) == ("succeeded", 2, 1)
    assert steps == list(range(dying_child.LAST_SAVED_STEP, STEPS))
