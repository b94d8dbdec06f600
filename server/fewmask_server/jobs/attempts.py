"""One attempt at a claimed job, in whichever process: its heartbeat, and the record of how it ended."""

import logging
import time
from collections.abc import Callable
from typing import Any

from fewmask_ml.errors import FewmaskError
from fewmask_server.database import Database
from fewmask_server.errors import ApiError, Busy, DiskFull
from fewmask_server.jobs import heartbeat, leases
from fewmask_server.jobs.leases import Outcome
from fewmask_server.jobs.periodic import repeat
from fewmask_server.jobs.running import JobPaused, JobStopped, RunningJob
from fewmask_server.storage import is_disk_full

logger = logging.getLogger(__name__)

_LONGEST_CAUSE = 500


def see_through(
    database: Database, claim: leases.Claim, work: Callable[[heartbeat.Heartbeat], Outcome]
) -> None:
    logger.info("Job %s (%s) started, attempt %s", claim.id, claim.kind, claim.attempt)
    pulse = heartbeat.Heartbeat(database, claim)
    repeat(pulse.beat, heartbeat.SECONDS, pulse.stop)
    try:
        outcome = work(pulse)
        _record(database, claim, pulse, outcome)
    finally:
        pulse.stop.set()
    logger.info("Job %s (%s) %s. %s", claim.id, claim.kind, outcome.state, outcome.error or "")


def outcome_of(handler: Callable[[RunningJob], dict[str, Any]], job: RunningJob) -> Outcome:
    try:
        return Outcome("succeeded", result=handler(job))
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


def _record(database: Database, claim: leases.Claim, pulse: heartbeat.Heartbeat, outcome: Outcome) -> None:
    """Waits out a database that is down or full: the work is done, and only this record is missing."""
    while True:
        try:
            with database.write() as session:
                leases.renew(session, claim, **pulse.columns())
                leases.finish(session, claim, outcome)
        except Busy:
            time.sleep(1)
        else:
            return
