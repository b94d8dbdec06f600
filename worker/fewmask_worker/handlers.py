"""Which code runs each kind of job, and what its exceptions mean."""

import logging
import pkgutil
from collections.abc import Mapping

from fewmask_ml.errors import FewmaskError
from fewmask_server.errors import ApiError, Busy, DiskFull
from fewmask_server.jobs.leases import Outcome
from fewmask_server.jobs.running import JobPaused, JobStopped, RunningJob
from fewmask_server.jobs.schemas import JobKind
from fewmask_server.storage import is_disk_full

logger = logging.getLogger(__name__)

# By name, so that a process imports only the code of the jobs that it runs.
HANDLERS: Mapping[JobKind, str] = {
    "train": "fewmask_worker.training:run_training",
    "prelabel": "fewmask_worker.prelabelling:run_prelabelling",
    "learn": "fewmask_worker.learning.job:run_learning",
    "plan": "fewmask_worker.exchange:run_plan",
    "import": "fewmask_worker.exchange:run_import",
    "export": "fewmask_worker.exchange:run_export",
}
_LONGEST_CAUSE = 500


def execute(job: RunningJob) -> Outcome:
    try:
        return Outcome("succeeded", result=pkgutil.resolve_name(HANDLERS[job.claim.kind])(job))
    except JobStopped:
        return Outcome("cancelled")
    except JobPaused as reason:
        return Outcome("interrupted", error=str(reason))
    except Busy as error:
        return Outcome("crashed", error=error.detail)
    except (ApiError, FewmaskError) as error:
        return Outcome("failed", error=str(error))
    except Exception as error:
        logger.exception("Job %s crashed in attempt %s", job.id, job.attempt)
        if is_disk_full(error):
            return Outcome("crashed", error=DiskFull().detail)
        cause = f"{type(error).__name__}: {error}".replace("\0", "")[:_LONGEST_CAUSE]
        return Outcome("crashed", error=f"{cause} (the worker's log has the details)")
