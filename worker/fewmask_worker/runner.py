"""Claims one job and sees it through. The embedded and the Celery worker both come here."""

import time

from fewmask_server.context import Context
from fewmask_server.jobs import leases
from fewmask_server.jobs.attempts import see_through
from fewmask_server.jobs.heartbeat import Heartbeat
from fewmask_server.jobs.running import RunningJob
from fewmask_worker.child import run_in_child
from fewmask_worker.handlers import execute
from fewmask_worker.stations import Station


def run_job(context: Context, station: Station, job_id: int, *, in_child: bool) -> None:
    """Does nothing if the job is not there for the taking, so a message may come twice."""
    with context.database.write() as session:
        claim = leases.claim(session, job_id, station.id, station.gpu)
    if claim is None:
        return

    def work(pulse: Heartbeat) -> leases.Outcome:
        if in_child:
            return run_in_child(context.settings, claim, station.gpu, time.time(), pulse.note, pulse.stop)
        return execute(RunningJob(context, claim, pulse.note, pulse.stop))

    see_through(context.database, claim, work)
