"""Clears what imports and exports still hold of erased things: uploads, zips, and the text of reports.

A report may name an image by any path, or through a label file, so no search could find every mention. A job
that could have met the thing keeps its counts, and nothing else.
"""

from datetime import datetime
from typing import Any

from sqlalchemy import false, select
from sqlalchemy.orm import Session

from fewmask_server.context import Context
from fewmask_server.database import upsert
from fewmask_server.exchange.staging import StagedImport, export_key
from fewmask_server.jobs.tables import JobRow
from fewmask_server.trash.tables import DoomedReport

_BATCH = 100
_CLEARED = "The details were removed when an image or a class was erased."


def doom_reports(session: Session, project_id: int, deleted_at: datetime) -> None:
    """Notes the jobs that began before the deletion. One that still runs is cleared when it ends."""
    earlier = select(JobRow.id, false()).where(
        JobRow.project_id == project_id, JobRow.lane == "files", JobRow.created_at <= deleted_at
    )
    # One that is still waiting for its first turn will not see the thing.
    met = earlier.where((JobRow.attempt > 0) | JobRow.finished_at.is_not(None))
    session.execute(
        upsert(session, DoomedReport).from_select(["job_id", "cleared"], met).on_conflict_do_nothing()
    )


def clear_some(context: Context) -> bool:
    """False if there is nothing to clear now."""
    due = select(JobRow).join(DoomedReport).where(~DoomedReport.cleared, JobRow.finished_at.is_not(None))
    with context.database.read() as session:
        jobs = session.scalars(due.limit(_BATCH)).all()
    if not jobs:
        return False
    for job in jobs:
        if job.kind == "export":
            context.storage.delete(export_key(job.project_id, job.id))
        elif job.kind in ("plan", "import"):
            staged = StagedImport(context.storage, job.project_id, job.params["id"])
            if job.kind == "import" or staged.is_open():  # Else a plan's files are its import's by now.
                staged.discard()
    with context.database.write() as session:
        for job in session.scalars(due.where(JobRow.id.in_([each.id for each in jobs]))).all():
            job.params = _without_names(job.params)
            job.error = job.error and _CLEARED
            if job.result is not None:
                job.result = _without_names(job.result) | (
                    {} if job.kind == "export" else {"notes": [_CLEARED]}
                )
            session.get_one(DoomedReport, job.id).cleared = True
    return True


def _without_names(fields: dict[str, Any]) -> dict[str, Any]:
    """Counts and options are single values. Whatever text comes from files is in a list or a table."""
    return {
        name: type(value)() if isinstance(value, list | dict) and _has_text(value) else value
        for name, value in fields.items()
    }


def _has_text(value: object) -> bool:
    if isinstance(value, list | dict):
        return any(map(_has_text, value.values() if isinstance(value, dict) else value))
    return isinstance(value, str)
