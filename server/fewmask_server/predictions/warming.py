"""Loads models before they are asked for, so that the first box does not wait."""

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from fewmask_ml.weights import SAM_REPOSITORY, find_weights
from fewmask_server.context import Context
from fewmask_server.images.tables import Image
from fewmask_server.models.service import STOCK_SLOTS
from fewmask_server.models.tables import SlotHolder
from fewmask_server.predictions import choice
from fewmask_server.predictions.engine import Engine
from fewmask_server.projects.tables import Project


class Warmer:
    """Only a head start: each request looks its model up, so every API process sees a new one at once."""

    def __init__(self, context: Context, engine: Engine) -> None:
        self._context, self._engine = context, engine
        self._newest_change: int | None = None

    def warm(self) -> None:
        self._engine.predictors.drop_idle()
        if not self._context.settings.warm_up:
            return
        with self._context.database.read() as session:
            newest = session.scalar(select(func.max(SlotHolder.id))) or 0
            if newest == self._newest_change:
                return
            project_id = _likeliest_project(session)
            models = (
                [choice.live_model(session, project_id, slot) for slot in STOCK_SLOTS] if project_id else []
            )
        self._newest_change = newest
        for model in models:
            # Nothing is downloaded before somebody needs it.
            if model.files or find_weights(SAM_REPOSITORY, self._context.settings.weights_dir):
                self._engine.warm(model)


def _likeliest_project(session: Session) -> int | None:
    """The one whose live model changed last, or else the one that got the newest image."""
    for table in (SlotHolder, Image):
        newest = select(table.project_id).join(Project).where(Project.deleted_at.is_(None))
        if project_id := session.scalar(newest.order_by(table.id.desc()).limit(1)):
            return project_id
    return None
