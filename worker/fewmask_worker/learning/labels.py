"""The project's labels as the learner last read them."""

import time
from dataclasses import replace
from datetime import datetime, timedelta

from sqlalchemy import func, select, update

from fewmask_ml.audit import audit
from fewmask_ml.masks import Rle
from fewmask_ml.pool import Pool, Sample
from fewmask_server.annotations.reader import HAS_LABELS
from fewmask_server.annotations.schemas import ImageState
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
        self._images = select(Image.id).where(live_in(job.project_id))
        self._summary: object = None
        self._read_at = self._look_at = 0.0

    @property
    def is_unsettled(self) -> bool:
        return self.settled.samples != self.audited.samples

    def refresh(self) -> bool:
        """Reads them again if they have changed, by a save or in any other way, and says whether it did."""
        if time.monotonic() < self._look_at:
            return False
        started, (saved, summary) = time.thread_time(), self._state()
        settled_by_now = self.is_unsettled and time.monotonic() - self._read_at > _IN_HAND.total_seconds()
        if changed := saved or settled_by_now or summary != self._summary:
            self._summary, self._read_at = summary, time.monotonic()
            self._read()
        self._look_at = time.monotonic() + (time.thread_time() - started) / _MOST_TIME_READING
        return changed

    def saved_since(self, moment: datetime) -> set[str]:
        with self._job.context.database.read() as session:
            saved = set(session.scalars(self._images.where(Image.labelled_at > moment)))
        return {key for key, image_id in self.image_ids.items() if image_id in saved}

    def _state(self) -> tuple[bool, object]:
        """Whether a save has asked for learning, and figures that move with any change to the pool."""
        sent_back = func.count().filter(Image.state == ImageState.REJECTED.value)
        figures = self._images.with_only_columns(func.count(), func.sum(Image.overlay_version), sent_back)
        with self._job.context.database.read() as session:
            saved = session.scalar(select(LearningRow.changed).filter_by(project_id=self._job.project_id))
            return bool(saved), session.execute(figures.where(HAS_LABELS)).one()

    def _read(self) -> None:
        context, project_id = self._job.context, self._job.project_id
        with self._job.write() as session:
            session.execute(update(LearningRow).filter_by(project_id=project_id).values(changed=False))
        dismissed = score_finished(context.database, project_id)
        pool, image_ids = build_pool(context, project_id)
        with context.database.read() as session:
            lately = self._images.where(~Image.complete, Image.labelled_at > now() - _IN_HAND)
            in_hand = set(session.scalars(lately))
        self.dismissed |= {
            key: dismissed[image_id] for key, image_id in image_ids.items() if image_id in dismissed
        }
        audited = replace(pool, samples=audit(pool.samples).samples)
        steady = (
            _finished_part(each) if image_ids[each.key] in in_hand else each for each in audited.samples
        )
        settled = replace(audited, samples=[each for each in steady if each])
        self.pool, self.audited, self.settled, self.image_ids = (
            pool,
            audited,
            settled,
            self.image_ids | image_ids,
        )


def _finished_part(sample: Sample) -> Sample | None:
    """Of an image in hand. Its regions teach at once, and do not change while the work goes on elsewhere."""
    inside = [each for each in sample.objects if sample.in_regions(each)]
    return replace(sample, objects=inside) if sample.regions else None
