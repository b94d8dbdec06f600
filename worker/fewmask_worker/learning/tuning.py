"""The slow half of the learner: a round of tuning the prompt model, each time that the masks have grown."""

import gc
from collections.abc import Callable, Iterable
from functools import partial

from fewmask_ml.device import Device
from fewmask_ml.methods.prompt.learner import PromptLearner
from fewmask_ml.pool import Pool, Sample
from fewmask_ml.weights import fetch_weights
from fewmask_server.jobs.running import RunningJob
from fewmask_server.models.windows import has_another_window, learnt_windows
from fewmask_server.predictions.memory import Trimmer
from fewmask_server.windows.schemas import LearntWindows
from fewmask_worker.learning.labels import Labels
from fewmask_worker.learning.versions import Lineage

_LEAST_MASKS, _LEAST_GROWTH = 4, 0.1
_STEPS_A_MASK, _MOST_STEPS_OWED = 8, 128
# The first round is short, since it replaces stock SAM, which takes much of a small machine.
_FIRST_ROUND, _LONGEST_ROUND = 20, 64


class Tuning:
    def __init__(self, job: RunningJob, device: Device) -> None:
        fetch = partial(fetch_weights, weights_dir=job.context.settings.weights_dir)
        self._learner, self._lineage = PromptLearner(fetch, device), Lineage(job, "prompt")
        self._trimmer = Trimmer()
        parent = self._lineage.resume(self._learner.resume)
        self._learnt = parent.masks if parent and not parent.uploaded else 0
        self._owed, self._round = 0, _LONGEST_ROUND if parent else _FIRST_ROUND
        self._windows = parent.windows if parent else LearntWindows()

    def is_due(self, labels: Labels) -> bool:
        return self._steps_owed(labels.audited) >= _FIRST_ROUND and bool(self._lineage.open_slots())

    def tune(self, labels: Labels, between_steps: Callable[[], bool]) -> None:
        """Stops, with nothing to show, once `between_steps` is false."""
        pool = labels.audited
        owed = self._steps_owed(pool)
        steps = min(owed, self._round)
        self._owed, self._round = owed - steps, min(2 * self._round, _LONGEST_ROUND)
        self._learnt, self._windows = _masks(pool.samples), learnt_windows(pool.samples)
        if between_steps() and all(between_steps() for _ in self._learner.tune(pool, steps)):
            # Training and judging each need most of a gigabyte, which must not add up.
            self._trimmer.trim()
            self._lineage.propose(self._learner.predictor(), self._learner.save, pool, labels)
            gc.collect()
            self._trimmer.trim()

    def _steps_owed(self, pool: Pool) -> int:
        """New masks count only once there are enough of them to be worth a round."""
        # Or masks that have gone would have to be made up for before any new one counted.
        as_learnt = (each for each in pool.samples if not has_another_window(self._windows, each))
        self._learnt = min(self._learnt, _masks(as_learnt))
        new = _masks(pool.samples) - self._learnt
        counted = new if new >= max(_LEAST_MASKS, self._learnt * _LEAST_GROWTH) else 0
        return min(self._owed + counted * _STEPS_A_MASK, _MOST_STEPS_OWED) if self._learnt + new else 0


def _masks(samples: Iterable[Sample]) -> int:
    return sum(each.mask is not None for sample in samples for each in sample.objects)
