"""Turns what a training job made into versions, and tells the job how long that will take."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from fewmask_ml.catalogue import SLOTS, ModelKind
from fewmask_ml.evaluation.comparison import Contender, Trial
from fewmask_ml.evaluation.slots import ImageScore
from fewmask_ml.inference import Picture, Prediction, Predictor, Prompt, load_predictor
from fewmask_ml.masks import union
from fewmask_ml.pool import Pool
from fewmask_ml.saved import read_info
from fewmask_server.jobs.running import RunningJob
from fewmask_server.models.judging import Judgement, judge_version, new_contender, stored_contender
from fewmask_server.models.live import STOCK_MODEL, Model, live_models
from fewmask_server.models.storing import store_version

# Of a model that is not compiled, on a small CPU.
_SECONDS_AN_ANSWER = 0.15


class _StandIn(Predictor):
    """Finds nothing, at once, and counts how often it was asked."""

    slots, answers = (), 0

    def predict(
        self, picture: Picture, prompts: Sequence[Prompt] = (), class_id: int | None = None
    ) -> list[Prediction]:
        self.answers += 1
        return [Prediction(union([]), 0.0, class_id) for _ in prompts]


class Publisher:
    def __init__(
        self, job: RunningJob, pool: Pool, image_ids: Mapping[str, int], seen: Collection[str]
    ) -> None:
        """`seen` includes what earlier attempts of this job trained on."""
        self._job, self._pool, self._image_ids = job, pool, image_ids
        self._candidate = new_contender(_StandIn, pool, seen)
        self._scores: dict[str, dict[Trial, ImageScore]] = {}

    def rehearse(self, kind: ModelKind) -> float:
        """Scores the baselines ahead of training, and returns the seconds that the new model's will take."""
        stand_in = _StandIn()
        self._judge(kind, lambda: stand_in)
        return stand_in.answers * _SECONDS_AN_ANSWER

    def publish(self, folder: Path) -> None:
        judgement = self._judge(
            read_info(folder).method, cache(partial(load_predictor, folder, compiled=False))
        )
        job = self._job
        store_version(job.context, job.project_id, folder, judgement, self._pool, self._image_ids, job)

    def _judge(self, kind: ModelKind, load: Callable[[], Predictor]) -> Judgement:
        with self._job.context.database.read() as session:
            live = live_models(session, self._job.project_id).by_slot
        contenders = {model.name: self._contender(model) for model in (STOCK_MODEL, *live.values())}
        baselines = {slot: contenders[live[slot].name] if slot in live else None for slot in SLOTS[kind]}
        candidate = replace(self._candidate, load=load, scores={})
        return judge_version(candidate, baselines, self._pool, contenders[STOCK_MODEL.name])

    def _contender(self, model: Model) -> Contender:
        """Its scores last for the job, and its predictor for one judgement: training needs the memory."""
        stored = stored_contender(self._job.context, self._job.project_id, model)
        return replace(stored, scores=self._scores.setdefault(model.name, stored.scores))
