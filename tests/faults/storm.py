"""Seeded SIGKILLs of processes that this harness started, under traffic."""

import random
import time
from contextlib import closing, contextmanager, suppress

import psutil

from benchmarks.harness import Server
from benchmarks.processes import wait_until
from benchmarks.services import ScaledOut, scaled_out
from tests.faults.audit import audit
from tests.faults.ledger import ENDED, Api, Ledger
from tests.faults.traffic import PATIENCE, Traffic, until_answered

# Training would otherwise starve or spin under the traffic, and every restart would load a model.
VARIABLES = {"FEWMASK_TRAINING_YIELDS": "0", "OMP_WAIT_POLICY": "passive", "FEWMASK_WARM_UP": "0"}
TINY_MODEL = {"encoder": "convnext_atto", "size": 96, "batch_size": 4}
WORKER, TRAINING_CHILD = "fewmask_worker.worker", "fewmask_worker.child"
MODES = ("embedded", "scaled")


class Installation:
    """Either mode, with a way to kill each of its parts."""

    def __init__(self, parts, seed):
        self.scaled = parts if isinstance(parts, ScaledOut) else None
        self.server = parts.server if self.scaled else parts
        self.worker = parts.worker if self.scaled else parts
        self.ledger, self.chance = Ledger(), random.Random(seed)
        self.traffic = Traffic(Api(self.server, self.ledger), seed)
        self.kills = {
            "API": lambda: self._kill_and_restart(self.server, alone=True),
            "worker": lambda: self._kill_descendant(WORKER),
            "worker's machine": lambda: self._kill_and_restart(self.worker),
            "training child": self._kill_training,
        }
        if self.scaled:
            self.kills |= {
                "Redis": self._kill_redis,
                "PostgreSQL": lambda: self._kill_and_restart(parts.postgres),
            }

    def kill(self, part):
        self.kills[part]()
        self.ledger.count(f"kills of the {part}")

    def descendants(self, module):
        found = []
        for process in self.worker.family():
            with suppress(psutil.NoSuchProcess):
                found += [process] if module in process.cmdline() else []
        return found

    def call(self, method, path, **options):
        return until_answered(lambda: self.traffic.api(method, path, **options)).json()

    def start_training(self, minutes=0.25, **settings):
        request = {"method": "pnl", "minutes": minutes, "settings": TINY_MODEL | settings}
        return self.call("POST", f"{self.traffic.project}/train", json=request)

    def wait_for_job(self, job, condition=lambda job: False):
        """Until the condition holds, or the job ends."""

        def reached():
            job.update(self.call("GET", f"/api/jobs/{job['id']}"))
            return job["state"] in ENDED or condition(job)

        wait_until(reached, PATIENCE, f"job {job['id']}", pause=0.1)
        return job

    def active_training(self):
        jobs = until_answered(self.traffic.jobs)
        return [job for job in jobs if job["kind"] == "train" and job["state"] not in ENDED]

    def _kill_descendant(self, module):
        def killed():
            with suppress(psutil.NoSuchProcess, IndexError):
                self.chance.choice(self.descendants(module)).kill()
                return True

        wait_until(killed, PATIENCE, f"a {module} process")

    def _kill_training(self):
        def has_child():
            if not self.descendants(TRAINING_CHILD) and len(self.active_training()) < 3:
                self.start_training()
                time.sleep(0.5)
            return self.descendants(TRAINING_CHILD)

        wait_until(has_child, PATIENCE, "training to start", pause=0.2)
        self._kill_descendant(TRAINING_CHILD)

    def _kill_and_restart(self, program, alone=False):
        program.kill(alone=alone)
        time.sleep(self.chance.uniform(0, 0.4))
        program.start()

    def _kill_redis(self):
        self.scaled.redis.kill()
        self.traffic.wait_for_more("saves", 10)
        self.scaled.redis.start()


@contextmanager
def installation(mode, folder, seed, database_folder=None):
    if mode == "embedded":
        parts = Server(folder, VARIABLES, data=database_folder)
    else:
        parts = scaled_out(folder, VARIABLES, database_folder)
    with parts as started:
        site = Installation(started, seed)
        with closing(site.traffic.api.http):
            yield site


def train_through_a_kill(site, part):
    """Returns the model, and the seconds from the kill to the next training step."""
    site.wait_for_job(site.traffic.start_import(8))
    # Bounded by steps and not by the clock, so that it is still under way on a slow machine too.
    job = site.wait_for_job(
        site.start_training(10, teacher_epochs=40, student_epochs=1), lambda job: job["curve"]
    )
    killed_at = time.monotonic()
    site.kill(part)
    points = len(site.wait_for_job(job, lambda job: job["attempt"] > 1)["curve"])
    site.wait_for_job(job, lambda job: len(job["curve"]) > points)
    seconds = time.monotonic() - killed_at
    assert (site.wait_for_job(job)["state"], job["attempt"]) == ("succeeded", 2), job
    name = job["result"]["versions"][0]["name"]
    return site.traffic.api("GET", f"{site.traffic.project}/models/{name}/download").content, seconds


def storm(site, kills, model=None):
    """Each part is killed in turn, in a new order every round. Ends with the audit."""
    rounds = (site.chance.sample(list(site.kills), len(site.kills)) for _ in range(kills))
    with site.traffic.running(model):
        for part in [part for parts in rounds for part in parts][:kills]:
            time.sleep(site.chance.uniform(0.1, 1.2))
            site.kill(part)
            site.traffic.wait_for_more("saves")
            if site.ledger.faults:
                break
    # The oldest is left to end by itself; waiting for all would only repeat that.
    for job in site.active_training()[: -1 if model else None]:
        site.traffic.api.http.post(f"/api/jobs/{job['id']}/cancel")
    audit(site.traffic, model)
    _check_no_orphans(site)


def _check_no_orphans(site):
    def orphans():
        return [process for program in {site.server, site.worker} for process in program.surviving_orphans()]

    with suppress(TimeoutError):
        wait_until(lambda: not orphans(), 60, "orphans to notice")
    site.ledger.faults += [f"{process.cmdline()} outlived its parent." for process in orphans()]
