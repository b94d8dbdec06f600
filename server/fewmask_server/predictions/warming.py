"""Loads models before they are asked for, so that the first box does not wait, and drops replaced ones."""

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
        self._arriving: list[choice.ChosenModel] = []
        self._leaving: list[choice.ChosenModel] = []

    def warm(self) -> None:
        predictors = self._engine.predictors
        predictors.drop_idle()
        if not self._context.settings.warm_up:
            return
        self._follow_slots()
        # Until then, those that were replaced answer for their successors.
        if all(map(predictors.is_ready, self._arriving)):
            predictors.drop(self._leaving)
            self._leaving = []

    def _follow_slots(self) -> None:
        with self._context.database.read() as session:
            newest = session.scalar(select(func.max(SlotHolder.id))) or 0
            if newest == self._newest_change:
                return
            live = []
            if project_id := _likeliest_project(session):
                live = [choice.live_model(session, project_id, slot) for slot in STOCK_SLOTS]
                self._leaving = choice.replaced_models(session, project_id)
        self._newest_change = newest
        # Nothing is downloaded before somebody needs it.
        weights_dir = self._context.settings.weights_dir
        self._arriving = [model for model in live if model.files or find_weights(SAM_REPOSITORY, weights_dir)]
        for model in self._arriving:
            self._engine.warm(model)


def _likeliest_project(session: Session) -> int | None:
    """The one whose live model changed last, or else the one that got the newest image."""
    for table in (SlotHolder, Image):
        newest = select(table.project_id).join(Project).where(Project.deleted_at.is_(None))
        if project_id := session.scalar(newest.order_by(table.id.desc()).limit(1)):
            return project_id
    return None
