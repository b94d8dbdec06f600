"""A project's learning as people see it and switch it."""

from typing import Literal

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from fewmask_ml.offers import NEVER, paying_threshold
from fewmask_server.errors import Conflict
from fewmask_server.images.tables import MASKED
from fewmask_server.jobs import service as jobs
from fewmask_server.jobs.tables import JobRow
from fewmask_server.learning.schemas import Learning
from fewmask_server.learning.state import set_state
from fewmask_server.learning.tables import LearningRow
from fewmask_server.models.live import live_models
from fewmask_server.models.pool import count_images
from fewmask_server.settings import Settings

State = Literal["off", "waiting", "learning", "resting", "failed"]


def offer_threshold(session: Session, settings: Settings, project_id: int) -> float | None:
    """The least score to offer. None where learning is off, since nothing then checks that offers pay."""
    row = session.get(LearningRow, project_id)
    if not settings.learning or (row and not row.enabled):
        return None
    return row.threshold if row and row.threshold is not None else paying_threshold([])


def describe(session: Session, settings: Settings, project_id: int) -> Learning:
    row, live = session.get(LearningRow, project_id), live_models(session, project_id).by_slot
    job = session.scalar(select(JobRow).filter_by(project_id=project_id, kind="learn"))
    threshold = offer_threshold(session, settings, project_id)
    learnt = max(model.masked_count for model in live.values())
    state = "off" if threshold is None else _state(row, job, learnt)
    return Learning(
        enabled=threshold is not None,
        state=state,
        message=_in_words(state, learnt, due=bool(row and row.due)),
        error=job.error if job and state == "failed" else None,
        learnt_images=learnt,
        offering="automatic" in live and threshold is not None and threshold < NEVER,
        chosen_slots=row.chosen_slots if row else [],
    )


def switch(session: Session, settings: Settings, project_id: int, enabled: bool) -> None:
    if not enabled:
        jobs.cancel_where(session, (JobRow.project_id == project_id) & (JobRow.kind == "learn"))
        set_state(session, project_id, enabled=False)
        return
    if not settings.learning:
        raise Conflict(
            "Learning is switched off for this whole server. Its operator can unset FEWMASK_LEARNING."
        )
    session.execute(delete(JobRow).filter_by(project_id=project_id, kind="learn", state="failed"))
    due = count_images(session, project_id, MASKED) > 0
    set_state(session, project_id, enabled=True, due=due, changed=due, chosen_slots=[])


def _state(row: LearningRow | None, job: JobRow | None, learnt: int) -> State:
    if job and job.state == "failed":
        return "failed"
    if row and row.due:
        return "learning" if job and job.state == "running" else "waiting"
    return "resting" if learnt else "waiting"


def _in_words(state: State, learnt: int, *, due: bool) -> str:
    images = f"{learnt:,} {'image' if learnt == 1 else 'images'}"
    if state in ("off", "failed"):
        return "Learning is off" if state == "off" else "Learning has stopped"
    if due and state == "waiting" and not learnt:
        return "Waiting for its turn to learn"
    if not learnt:
        return "Learning from your first masks" if due else "Finish an image, and it starts to learn"
    return f"Learnt from {images}" + (", and still learning" if state == "learning" else "")
