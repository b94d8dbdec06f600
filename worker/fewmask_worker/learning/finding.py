"""The fast half of the learner: the finder takes some steps for each new image, and goes live."""

import time
from functools import partial
from statistics import fmean

from fewmask_ml.device import Device
from fewmask_ml.inference import Predictor
from fewmask_ml.methods.finder.encoding import shared_encoder
from fewmask_ml.methods.finder.learner import FinderLearner
from fewmask_ml.methods.finder.settings import Settings
from fewmask_ml.pool import Pool
from fewmask_ml.weights import fetch_weights
from fewmask_server.jobs.running import RunningJob
from fewmask_server.models.windows import has_another_window
from fewmask_worker.learning.labels import Labels
from fewmask_worker.learning.versions import Lineage

_STEPS_AN_IMAGE, _MOST_STEPS_OWED = 24, 800
# A crowded image has more to teach, up to this many times as much.
_OBJECTS_A_SHARE, _MOST_SHARES = 10, 4
# While it is behind, what it has learnt so far goes live this often.
_FIRST_STEPS, _PUBLISH_SECONDS = 40, 8.0
# Of the time. Judging a version takes long where images are large.
_MOST_JUDGING = 0.25


class Finding:
    def __init__(self, job: RunningJob, device: Device) -> None:
        fetch = partial(fetch_weights, weights_dir=job.context.settings.weights_dir)
        self._job, self._encoder = job, shared_encoder(fetch, device)
        self._lineage = Lineage(job, "finder")
        self._learner: FinderLearner | None = None
        self._pool = Pool([], [])
        self._owed = self._unpublished = 0
        self._publish_at = 0.0
        self.latest: Predictor | None = None
        """The last one that went live."""

    def study(self, labels: Labels) -> None:
        pool = labels.settled
        # Only a finished image shows what is background.
        has_background = any(each.fully_masked and each.has_masks for each in pool.samples)
        if not (has_background and self._lineage.open_slots()):
            self._owed = self._unpublished = 0
            return
        known: set[str] = set()
        if self._learner is None or self._learner.class_ids != list(pool.class_ids):
            self._learner = FinderLearner(self._encoder, pool.class_ids, Settings())
            self._lineage, self._owed, self._unpublished = Lineage(self._job, "finder"), 0, 0
            if parent := self._lineage.resume(self._learner.resume, self._learner.class_ids):
                self._owed = 0 if parent.uploaded else parent.info["training"].get("steps_owed", 0)
                known = self._lineage.seen - labels.saved_since(parent.created_at)
                known -= {each.key for each in pool.samples if has_another_window(parent.windows, each)}
        fresh = self._learner.study(pool, labels.dismissed, known)
        shares = min(1 + fmean(len(each.objects) for each in pool.samples) / _OBJECTS_A_SHARE, _MOST_SHARES)
        owed = max(
            self._owed + round(fresh * shares * _STEPS_AN_IMAGE), 0 if self._lineage.seen else _FIRST_STEPS
        )
        self._pool, self._owed = pool, min(owed, _MOST_STEPS_OWED)

    def work(self, labels: Labels) -> bool:
        """Takes a step, if it owes one."""
        if self._learner and self._owed:
            self._learner.step()
            self._owed, self._unpublished = self._owed - 1, self._unpublished + 1
        is_due = self._unpublished >= _FIRST_STEPS and time.monotonic() > self._publish_at
        if self._unpublished and (is_due or not self._owed):
            self.publish(labels)
            return True
        return bool(self._owed)

    def publish(self, labels: Labels) -> None:
        started = time.monotonic()
        if self._learner and self._unpublished:
            predictor = self._learner.predictor()
            save = partial(
                self._learner.save, training={"steps": self._learner.steps, "steps_owed": self._owed}
            )
            if self._lineage.propose(predictor, save, self._pool, labels):
                self.latest = predictor
        self._unpublished = 0
        self._publish_at = started + max(_PUBLISH_SECONDS, (time.monotonic() - started) / _MOST_JUDGING)
