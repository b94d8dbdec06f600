"""Takes what the learner has made through the gate, and keeps only what goes live."""

import logging
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from pathlib import Path

from fewmask_ml.catalogue import SLOTS, ModelKind, Slot
from fewmask_ml.evaluation.comparison import Contender
from fewmask_ml.inference import Predictor
from fewmask_ml.pool import Pool
from fewmask_server.jobs.running import RunningJob
from fewmask_server.learning.state import chosen_slots
from fewmask_server.models import service
from fewmask_server.models.files import VersionFiles, scratch_folder
from fewmask_server.models.judging import Judgement, judge_version, new_contender, stored_contender
from fewmask_server.models.live import Model, live_models
from fewmask_server.models.schemas import SlotScore
from fewmask_server.models.storing import store_version
from fewmask_server.models.tables import VersionRow
from fewmask_server.models.windows import learnt_windows
from fewmask_server.windows.schemas import LearntWindows
from fewmask_worker.learning.labels import Labels

logger = logging.getLogger(__name__)


class Lineage:
    """One kind of model's versions, each going on from the one before."""

    def __init__(self, job: RunningJob, kind: ModelKind) -> None:
        self._job, self._kind = job, kind
        self._contenders: dict[str, Contender] = {}
        self._windows = LearntWindows()
        self.seen: set[str] = set()

    def resume(
        self, load: Callable[[Path], None], class_ids: Collection[int] | None = None
    ) -> VersionRow | None:
        """Has `load` read the live version of this kind, if there is one and it has these classes."""
        context = self._job.context
        with context.database.read() as session:
            live = service.live_versions(session, self._job.project_id)
        for version in (live[slot] for slot in SLOTS[self._kind] if slot in live):
            if version.method == self._kind and class_ids in (None, version.class_ids):
                files = VersionFiles.of(version)
                with files.on_disk(context) as folder:
                    load(folder)
                self.seen = set(files.record(context.storage).seen)
                return version
        return None

    def open_slots(self) -> dict[Slot, Model | None]:
        """Its slots in which no person has chosen the model, each with what is live there."""
        with self._job.context.database.read() as session:
            live = live_models(session, self._job.project_id).by_slot
            chosen = chosen_slots(session, self._job.project_id)
        return {slot: live.get(slot) for slot in SLOTS[self._kind] if slot not in chosen}

    def propose(
        self, predictor: Predictor, save: Callable[[Path], object], learnt_from: Pool, labels: Labels
    ) -> bool:
        """Whether it went live. It is judged on the latest labels, some of which it has not seen."""
        job, live = self._job, self.open_slots()
        candidate = new_contender(lambda: predictor, learnt_from, self.seen)
        self.seen = set(candidate.seen)
        if (windows := learnt_windows([*labels.pool.samples, *labels.pool.held_out])) != self._windows:
            self._contenders, self._windows = {}, windows
        if self._is_early_draft(live, labels):
            judgement = Judgement(candidate, [_unscored(slot, model) for slot, model in live.items()], [])
        else:
            baselines = {slot: self._baseline(model) if model else None for slot, model in live.items()}
            judgement = judge_version(candidate, baselines, labels.pool)
            for verdict in judgement.verdicts:
                logger.info("Project %s, %s slot. %s", job.project_id, verdict.slot, verdict.reason)
        self._contenders = {each.name: each for each in judgement.others}
        if not any(verdict.passed for verdict in judgement.verdicts):
            return False
        with scratch_folder(job.context) as folder:
            save(folder)
            store_version(job.context, job.project_id, folder, judgement, learnt_from, labels.image_ids, job)
        with job.write() as session:
            service.drop_superseded(session, job.context.storage, job.project_id)
        return True

    def _is_early_draft(self, live: Mapping[Slot, Model | None], labels: Labels) -> bool:
        """Until images are held out, finders could only be compared on those that they know by heart."""
        follows_its_own = all(model is None or model.learnt for model in live.values())
        return self._kind == "finder" and follows_its_own and not labels.pool.held_out

    def _baseline(self, model: Model) -> Contender:
        """Its scores are remembered. Its predictor is not, since training needs the memory."""
        stored = stored_contender(self._job.context, self._job.project_id, model)
        earlier = self._contenders.get(model.name)
        return replace(stored, scores={**stored.scores, **earlier.scores}) if earlier else stored


def _unscored(slot: Slot, replaced: Model | None) -> SlotScore:
    return SlotScore(
        slot=slot,
        basis="own masks",
        images=0,
        iou=None,
        stock_iou=None,
        baseline=replaced.name if replaced else None,
        baseline_iou=None,
        passed=True,
        reason="Went live: no image is held out yet to compare it on.",
    )
