"""Loads models before they are asked for, so that the first box does not wait."""

from concurrent.futures import Future

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from fewmask_ml.catalogue import Slot
from fewmask_ml.inference import Predictor
from fewmask_ml.weights import find_weights
from fewmask_server.context import Context
from fewmask_server.images.tables import Image
from fewmask_server.models.live import LiveModels, Model, live_models
from fewmask_server.models.service import ALL_SLOTS, STOCK_SLOTS
from fewmask_server.models.tables import SlotChange
from fewmask_server.predictions.engine import Engine
from fewmask_server.projects.tables import Project


class Warmer:
    """Only a head start: each request looks its model up, so every API process sees a new one at once.

    It follows the slots that take prompts, and a learnt finder's, since only there does a person wait.
    """

    def __init__(self, context: Context, engine: Engine) -> None:
        self._context, self._service, self._offerer = context, engine.service, engine.offerer
        self._newest_change: int | None = None
        self._arriving: list[tuple[LiveModels, Slot, Future[Predictor]]] = []

    def warm(self) -> None:
        if self._context.settings.warm_up:
            self._follow_slots()
            if self._arriving and all(loading.done() for _, _, loading in self._arriving):
                for live, slot, _ in self._arriving:
                    self._service.hand_over(live, slot)
                self._arriving = []
                self._offerer.renew()
        self._service.predictors.tidy()

    def _follow_slots(self) -> None:
        with self._context.database.read() as session:
            newest = session.scalar(select(func.max(SlotChange.id)))
            if (newest or 0) == self._newest_change:
                return
            places = self._service.slots_in_use()
            if likeliest := _likeliest_project(session):
                places |= {(likeliest, slot) for slot in ALL_SLOTS}
            wanted = [(live_models(session, project_id), slot) for project_id, slot in places]
        self._newest_change = newest or 0
        self._arriving = [
            (live, slot, self._service.predictors.get(model))
            for live, slot in wanted
            if (model := live.by_slot.get(slot))
            and (slot in STOCK_SLOTS or model.learnt)
            and self._is_worth_loading(model)
        ]

    def _is_worth_loading(self, model: Model) -> bool:
        """Nothing is downloaded before somebody needs it."""
        weights_dir = self._context.settings.weights_dir
        at_hand = all(find_weights(repository, weights_dir) for repository in model.files.pretrained)
        return at_hand and not self._service.predictors.is_ready(model)


def _likeliest_project(session: Session) -> int | None:
    """The one whose live model changed last, or else the one that got the newest image."""
    for table in (SlotChange, Image):
        newest = select(table.project_id).join(Project).where(Project.deleted_at.is_(None))
        if project_id := session.scalar(newest.order_by(table.id.desc()).limit(1)):
            return project_id
    return None
