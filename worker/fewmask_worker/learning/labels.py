"""The project's labels as the learner last read them."""

import time
from dataclasses import replace
from datetime import timedelta

from sqlalchemy import select, update

from fewmask_ml.audit import audit
from fewmask_ml.masks import Rle
from fewmask_ml.pool import Pool
from fewmask_server.database import now
from fewmask_server.images.tables import Image, live_in
from fewmask_server.jobs.running import RunningJob
from fewmask_server.learning.records import score_finished
from fewmask_server.learning.tables import LearningRow
from fewmask_server.models.pool import build_pool

# An unfinished image that was saved this lately is being worked on, and its tiles would be encoded in vain.
_IN_HAND = timedelta(seconds=30)
_MOST_TIME_READING = 0.1


class Labels:
    def __init__(self, job: RunningJob) -> None:
        self._job = job
        self.pool = self.settled = self.audited = Pool([], [])
        """As stored, for the gate; then without inverted masks, and without the images in hand too."""
        self.image_ids: dict[str, int] = {}
        self.dismissed: dict[str, Rle] = {}
        self._read_at: float | None = None
        self._reading_seconds = 0.0

    @property
    def is_unsettled(self) -> bool:
        return len(self.settled.samples) < len(self.audited.samples)

    def refresh(self) -> bool:
        """Reads them again if they have changed, and says whether it did."""
        if self._read_at is not None:
            age = time.monotonic() - self._read_at
            settled_by_now = self.is_unsettled and age > _IN_HAND.total_seconds()
            if age < self._reading_seconds / _MOST_TIME_READING or not (settled_by_now or self._changed()):
                return False
        started = time.thread_time()
        self._read()
        self._read_at, self._reading_seconds = time.monotonic(), time.thread_time() - started
        return True

    def _changed(self) -> bool:
        with self._job.context.database.read() as session:
            return bool(
                session.scalar(select(LearningRow.changed).filter_by(project_id=self._job.project_id))
            )

    def _read(self) -> None:
        context, project_id = self._job.context, self._job.project_id
        with self._job.write() as session:
            session.execute(update(LearningRow).filter_by(project_id=project_id).values(changed=False))
        dismissed = score_finished(context.database, project_id)
        pool, image_ids = build_pool(context, project_id)
        with context.database.read() as session:
            lately = select(Image.id).where(
                live_in(project_id), ~Image.complete, Image.labelled_at > now() - _IN_HAND
            )
            in_hand = set(session.scalars(lately))
        self.dismissed |= {
            key: dismissed[image_id] for key, image_id in image_ids.items() if image_id in dismissed
        }
        audited = replace(pool, samples=audit(pool.samples).samples)
        settled = replace(
            audited, samples=[each for each in audited.samples if image_ids[each.key] not in in_hand]
        )
        self.pool, self.audited, self.settled, self.image_ids = (
            pool,
            audited,
            settled,
            self.image_ids | image_ids,
        )
