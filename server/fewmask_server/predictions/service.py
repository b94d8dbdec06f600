"""The prediction service: chooses a model, loads it and asks it. It knows neither HTTP nor jobs."""

import threading
from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import NamedTuple

from sqlalchemy import or_, select
from sqlalchemy.orm import Session

from fewmask_ml.catalogue import Slot
from fewmask_ml.geometry import Box
from fewmask_ml.inference import Picture, Prediction, Prompt
from fewmask_ml.inference.finishing import finished
from fewmask_ml.lookalikes import Searcher
from fewmask_ml.offers import refined
from fewmask_server.context import Context
from fewmask_server.database import now
from fewmask_server.errors import BadInput, Conflict
from fewmask_server.jobs.tables import JobRow
from fewmask_server.learning.service import offer_threshold
from fewmask_server.models.files import InProjectClasses
from fewmask_server.models.live import (
    LOOK_ALIKE_MODEL,
    STOCK_MODEL,
    LiveModels,
    Model,
    live_models,
    named_model,
)
from fewmask_server.models.tables import VersionRow
from fewmask_server.predictions.predictors import Predictors

_LONGEST_STAND_IN = timedelta(seconds=60)


class Offering(NamedTuple):
    project_id: int
    finder: Model
    outliner: Model
    threshold: float
    """The least score that is offered."""


class PredictionService:
    def __init__(self, context: Context, *, compiled: bool = True) -> None:
        self.predictors = Predictors(context, compiled=compiled)
        self._settings = context.settings
        self._serving: dict[tuple[int, Slot], Model] = {}
        self._lock = threading.Lock()

    def choose(
        self, session: Session, project_id: int | None, slot: Slot, class_id: int | None, name: str | None
    ) -> Model:
        """The model called `name`, or else the live one. With no project, stock SAM."""
        if project_id is None:
            return _without_project(slot, name)
        if name:
            return named_model(session, project_id, name).check(slot, class_id)
        live = live_models(session, project_id)
        model = live.choose(slot, class_id)
        serving = self.hand_over(live, live.slot_for(slot, class_id))
        if serving.files == model.files or not _arrived_unannounced(session, model):
            return model
        self.predictors.get(model)
        stand_in = serving.following(live.classes)
        return stand_in if stand_in.knows(class_id) else model

    def predict(
        self, model: Model, picture: Picture, prompts: Sequence[Prompt] = (), class_id: int | None = None
    ) -> Iterator[Prediction]:
        """One prediction a prompt, or with none every object found, in the project's present classes.

        Each is worked out when it is asked for, so the caller need hold only one, and may stop at any.
        Iterate in one thread at a time. The first step waits until the model has loaded.
        """
        loading = self.predictors.get(model)

        def one_by_one() -> Iterator[Prediction]:
            predictor = InProjectClasses(loading.result(), model.classes, model.windows)
            if not prompts:
                yield from predictor.predict(picture, (), class_id)
            for prompt in prompts:
                (answer,) = predictor.predict(picture, [prompt], class_id)
                answer = replace(answer, mask=finished(answer.mask, prompt))
                yield answer

        return one_by_one()

    def look_alikes(
        self,
        picture: Picture,
        examples: Sequence[Box],
        unlike: Sequence[Box],
        threshold: float,
        class_id: int | None = None,
    ) -> Generator[None, None, list[Prediction]]:
        """The examples, and then what is like them, best first. It yields where it can be interrupted."""
        searcher = self.predictors.get(LOOK_ALIKE_MODEL).result()
        assert isinstance(searcher, Searcher)
        found = yield from searcher.search(picture, examples, unlike, threshold)
        return [replace(each, class_id=class_id) for each in found]

    def offering_now(
        self, session: Session, project_id: int, class_id: int | None = None, name: str | None = None
    ) -> Offering | None:
        """None where learning is off, or no model finds such objects yet."""
        threshold = offer_threshold(session, self._settings, project_id)
        live = live_models(session, project_id).by_slot.get("automatic")
        if threshold is None or not (name or (live and live.knows(class_id))):
            return None
        finder = self.choose(session, project_id, "automatic", class_id, name)
        return Offering(project_id, finder, self.choose(session, project_id, "box", None, None), threshold)

    def likely_objects(self, offering: Offering, picture: Picture, class_id: int | None) -> list[Prediction]:
        """What the finder finds and the box model outlines, whether or not it reaches the threshold."""

        def redraw(prompt: Prompt, found_class: int | None) -> Prediction:
            known = found_class if offering.outliner.knows(found_class) else None
            return next(self.predict(offering.outliner, picture, [prompt], known))

        return refined(self.predict(offering.finder, picture, (), class_id), redraw)

    def hand_over(self, live: LiveModels, slot: Slot) -> Model:
        """The slot's live model, or the one before it for as long as only that one is in memory.

        A model that has handed over its last slot leaves memory.
        """
        place, model, is_ready = (live.project_id, slot), live.by_slot[slot], self.predictors.is_ready
        with self._lock:
            before = self._serving.get(place, model)
            if is_ready(before) and not is_ready(model):
                return before
            self._serving[place] = model
            if before.files != model.files and all(before.files != m.files for m in self._serving.values()):
                self.predictors.drop(before)
        return model

    def slots_in_use(self) -> set[tuple[int, Slot]]:
        """Each project and slot whose model is in memory."""
        with self._lock:
            return {place for place, model in self._serving.items() if self.predictors.is_ready(model)}


def _without_project(slot: Slot, name: str | None) -> Model:
    if name not in (None, STOCK_MODEL.name):
        raise BadInput("Models belong to a project. Name it in `project`.")
    if slot not in STOCK_MODEL.slots:
        raise Conflict(
            "Stock SAM needs a prompt. Give a box or a point, or a project with an automatic model."
        )
    return STOCK_MODEL


def _arrived_unannounced(session: Session, model: Model) -> bool:
    """Once a person's training job has ended, or they chose a version, it answers, wait or no wait."""
    unannounced = (
        select(VersionRow.id)
        .outerjoin(JobRow, JobRow.id == VersionRow.job_id)
        .where(VersionRow.token == model.files.token, VersionRow.created_at > now() - _LONGEST_STAND_IN)
        .where(~VersionRow.uploaded, or_(JobRow.state == "running", JobRow.user_id.is_(None)))
    )
    return session.scalar(unannounced) is not None
