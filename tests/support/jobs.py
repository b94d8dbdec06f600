"""Jobs run in the test's own thread, with no worker process."""

from fewmask_server.jobs import leases
from fewmask_worker.runner import run_job
from fewmask_worker.stations import Station


def run_waiting(context):
    while True:
        with context.database.read() as session:
            waiting = leases.waiting(session)
        if not waiting:
            return
        job_id, lane, _ = waiting[0]
        run_job(context, Station("inline/1", lane, "CPU"), job_id, in_child=False)
