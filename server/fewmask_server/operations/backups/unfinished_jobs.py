"""A backup's files are copied after its rows, so a job that was under way may have gone further in them."""

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from fewmask_server.database import now
from fewmask_server.exchange.staging import StagedImport
from fewmask_server.jobs.tables import JobRow
from fewmask_server.storage import Storage

_UNFINISHED = JobRow.state.in_(("queued", "running"))
_CUT_SHORT = (
    "This import had not finished when the backup was made, so some of its images and labels may be missing. "
    "Import the same files again: what is here already is not added twice."
)


def settle_unfinished_jobs(session: Session, storage: Storage) -> None:
    """Most jobs start again from the rows alone. An import cannot: it uses up its upload as it goes."""
    for job in session.scalars(select(JobRow).where(_UNFINISHED, JobRow.kind == "import")).all():
        StagedImport(storage, job.project_id, job.params["id"]).discard()
        job.state, job.message, job.error, job.finished_at = "failed", "Failed", _CUT_SHORT, now()
        job.worker_id = job.lease_until = job.seconds_left = None
    # The checkpoints that this time went into may have stayed on the worker's disk.
    session.execute(update(JobRow).where(_UNFINISHED).values(seconds_spent=0))
