"""Claims one job and sees it through. The embedded and the Celery worker both come here."""

import logging
import time

from fewmask_server.context import Context
from fewmask_server.errors import Busy
from fewmask_server.jobs import leases
from fewmask_server.jobs.periodic import repeat
from fewmask_server.jobs.running import RunningJob
from fewmask_worker import heartbeat
from fewmask_worker.child import run_in_child
from fewmask_worker.handlers import execute
from fewmask_worker.stations import Station

logger = logging.getLogger(__name__)


def run_job(context: Context, station: Station, job_id: int, *, in_child: bool) -> None:
    """Does nothing if the job is not there for the taking, so a message may come twice."""
    with context.database.write() as session:
        claim = leases.claim(session, job_id, station.id, station.gpu)
    if claim is None:
        return
    logger.info("Job %s (%s) started, attempt %s", claim.id, claim.kind, claim.attempt)
    pulse = heartbeat.Heartbeat(context.database, claim)
    repeat(pulse.beat, heartbeat.SECONDS, pulse.stop)
    try:
        if in_child:
            outcome = run_in_child(context.settings, claim, station.gpu, time.time(), pulse.note, pulse.stop)
        else:
            outcome = execute(RunningJob(context, claim, pulse.note, pulse.stop))
        _record(context, claim, pulse, outcome)
    finally:
        pulse.stop.set()
    logger.info("Job %s (%s) %s. %s", claim.id, claim.kind, outcome.state, outcome.error or "")


def _record(
    context: Context, claim: leases.Claim, pulse: heartbeat.Heartbeat, outcome: leases.Outcome
) -> None:
    """Waits out a database that is down or full: the work is done, and only this record is missing."""
    while True:
        try:
            with context.database.write() as session:
                leases.renew(session, claim, **pulse.columns())
                leases.finish(session, claim, outcome)
        except Busy:
            time.sleep(1)
        else:
            return
