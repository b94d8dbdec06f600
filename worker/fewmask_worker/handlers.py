"""Which code runs each kind of job."""

import pkgutil
from collections.abc import Mapping

from fewmask_server.jobs.attempts import outcome_of
from fewmask_server.jobs.leases import Outcome
from fewmask_server.jobs.running import RunningJob
from fewmask_server.jobs.schemas import JobKind

# By name, so that a process imports only the code of the jobs that it runs.
HANDLERS: Mapping[JobKind, str] = {
    "train": "fewmask_worker.training:run_training",
    "prelabel": "fewmask_worker.prelabelling:run_prelabelling",
    "learn": "fewmask_worker.learning.job:run_learning",
    "plan": "fewmask_worker.exchange:run_plan",
    "import": "fewmask_worker.exchange:run_import",
    "export": "fewmask_worker.exchange:run_export",
}


def execute(job: RunningJob) -> Outcome:
    return outcome_of(lambda job: pkgutil.resolve_name(HANDLERS[job.claim.kind])(job), job)
