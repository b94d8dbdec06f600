"""Gives the images at the front of the queue the finder's doubt, so that the most doubtful come first."""

import time
from statistics import fmean

from sqlalchemy import select, text, update

from fewmask_ml.inference import Predictor
from fewmask_ml.offers import MOST_LOOKS
from fewmask_server.images.sources import picture_of
from fewmask_server.images.tables import TO_LABEL, Image
from fewmask_server.jobs.running import RunningJob

_FRONT = 8
_REST_SECONDS = 60.0


class Doubting:
    def __init__(self, job: RunningJob) -> None:
        self._job = job
        self._finder: Predictor | None = None
        self._waiting: list[Image] = []
        self._rests_until = 0.0

    def work(self, finder: Predictor | None) -> bool:
        """Scores one image, if this finder has any left to score."""
        if finder is None:
            return False
        if not self._waiting and finder is not self._finder and time.monotonic() > self._rests_until:
            self._finder, self._waiting = finder, self._front()
        if not self._waiting:
            return False
        image, self._rests_until = self._waiting.pop(), time.monotonic() + _REST_SECONDS
        picture = picture_of(self._job.context.storage, image)
        if finder.looks(picture) > MOST_LOOKS:
            return True
        try:
            found = finder.predict(picture)
        except FileNotFoundError:
            return True
        doubt = 1 - fmean([each.score for each in found] or [0.5])
        with self._job.write() as session:
            session.execute(update(Image).filter_by(id=image.id).values(doubt=doubt, priority=-doubt))
        return True

    def _front(self) -> list[Image]:
        """The next images that have a doubt, which may be out of date, and as many that have none."""
        waiting = select(Image).where(
            Image.project_id == self._job.project_id, text(f"{TO_LABEL} AND assignee_id IS NULL")
        )
        first = waiting.order_by(Image.priority, Image.id).limit(_FRONT // 2)
        with self._job.context.database.read() as session:
            doubted, others = (
                session.scalars(first.where(each)).all() for each in (Image.priority <= 0, Image.priority > 0)
            )
        return [*reversed(others), *reversed(doubted)]
