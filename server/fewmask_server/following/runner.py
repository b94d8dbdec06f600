"""Runs `propagate` jobs in the API process.

A person waits for each. Here PyTorch and the project's models are loaded already, and no training is ahead.
"""

import secrets
import threading
from concurrent.futures import wait
from functools import cache, partial
from typing import Any

from sqlalchemy import func, select

from fewmask_ml.following import Propagator, Redraw
from fewmask_ml.inference import Picture, Prediction, Prompt
from fewmask_ml.masks import Patch
from fewmask_ml.weights import SAM_REPOSITORY, find_weights
from fewmask_server.annotations.tables import HistoryEntry
from fewmask_server.context import Context
from fewmask_server.following.carrying import Carrying
from fewmask_server.following.loading import LoadedPropagator
from fewmask_server.images.tables import Image
from fewmask_server.jobs import leases
from fewmask_server.jobs.attempts import outcome_of, see_through
from fewmask_server.jobs.heartbeat import Heartbeat
from fewmask_server.jobs.running import JobPaused, RunningJob
from fewmask_server.jobs.tables import JobRow
from fewmask_server.models.files import InProjectClasses
from fewmask_server.predictions.engine import Engine
from fewmask_server.sequences.tables import Sequence

# They take turns on one network, so that a long run does not keep another person from a first mask.
_MOST_AT_ONCE = 8
# A run that has lasted so long is worth slowing down for a compilation.
_COMPILE_AFTER_SECONDS = 30.0
_NEWEST_SAVE = (
    select(HistoryEntry.id, Image.sequence_id).join(Image).order_by(HistoryEntry.id.desc()).limit(1)
)


class Runner:
    def __init__(self, context: Context, engine: Engine) -> None:
        self._context, self._engine, self._id = context, engine, f"{secrets.token_hex(6)}/serving"
        self._propagator = LoadedPropagator(engine.predictors, context.settings.weights_dir)
        self._threads: list[threading.Thread] = []
        self._lock, self._is_closed = threading.Lock(), False
        self._newest = self._read_newest()

    def start_waiting(self) -> None:
        with self._lock:
            self._threads = [each for each in self._threads if each.is_alive()]
            with self._context.database.read() as session:
                waiting = select(JobRow.id).where(leases.ready(session), JobRow.lane == "serving")
                job_ids = session.scalars(waiting.order_by(JobRow.id).limit(_MOST_AT_ONCE)).all()
            for job_id in job_ids[: 0 if self._is_closed else _MOST_AT_ONCE - len(self._threads)]:
                with self._context.database.write() as session:
                    claim = leases.claim(session, job_id, self._id)
                if claim:
                    work = self._context.database, claim, partial(self._attempt, claim)
                    self._threads.append(threading.Thread(target=see_through, args=work, daemon=True))
                    self._threads[-1].start()

    def look_round(self) -> None:
        """Takes up jobs that found no place or lost their process, and loads or drops the propagator."""
        self.start_waiting()
        if self._context.settings.warm_up and self._is_expected():
            self._propagator.get()
            if not self._threads:
                self._propagator.speed_up()
        self._propagator.drop_if_idle()

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
        for thread in self._threads:
            thread.join(5)
        self._propagator.close()

    def _is_expected(self) -> bool:
        """Whether a sequence has just arrived, or somebody has just saved a frame."""
        before, self._newest = self._newest, self._read_newest()
        sequence, saved_frame = self._newest
        has_news = sequence != before[0] or saved_frame not in (None, before[1])
        # Nothing is downloaded before somebody needs it.
        return has_news and find_weights(SAM_REPOSITORY, self._context.settings.weights_dir) is not None

    def _read_newest(self) -> tuple[int | None, int | None]:
        """The ids of the last sequence, and of the last history entry if that is a frame's."""
        with self._context.database.read() as session:
            save = session.execute(_NEWEST_SAVE).first()
            sequence = session.scalar(select(func.max(Sequence.id)))
        return sequence, save.id if save and save.sequence_id else None

    def _attempt(self, claim: leases.Claim, pulse: Heartbeat) -> leases.Outcome:
        return outcome_of(self._carry, RunningJob(self._context, claim, pulse.note, pulse.stop))

    def _carry(self, job: RunningJob) -> dict[str, Any]:
        redraw = cache(partial(self._redraw, job.project_id))
        result = Carrying(job, partial(self._ready_propagator, job), redraw).run()
        if self._context.settings.warm_up:
            self._propagator.speed_up()
        return result

    def _ready_propagator(self, job: RunningJob) -> Propagator:
        loading = self._propagator.get()
        while not (self._is_closed or loading.done()):
            job.report(0, "Loading the model")
            wait([loading], 0.2)
        if self._is_closed:
            raise JobPaused("The server was shut down.")
        if job.elapsed() > _COMPILE_AFTER_SECONDS:
            self._propagator.speed_up()
        self._engine.give_way()
        return loading.result()

    def _redraw(self, project_id: int, class_id: int) -> Redraw | None:
        """The project's prompt model, if it has learnt this class."""
        with self._context.database.read() as session:
            model = self._engine.service.choose(session, project_id, "box", None, None)
        if model.method != "prompt" or class_id not in model.class_ids:
            return None
        predictor = InProjectClasses(
            self._engine.predictors.get(model).result(), model.classes, model.windows
        )

        def redraw(picture: Picture, mask: Patch) -> Prediction:
            return predictor.predict(picture, [Prompt(mask.window)], class_id)[0]

        return redraw
