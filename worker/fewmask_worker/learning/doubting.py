"""Gives the images at the front of the queue the finder's doubt, so that the most doubtful come first."""

import time
from statistics import fmean

from sqlalchemy import ColumnElement, Select, or_, select, text, update
from sqlalchemy.orm import Session

from fewmask_ml.inference import Predictor
from fewmask_ml.offers import MOST_LOOKS
from fewmask_server.images.sources import picture_of
from fewmask_server.images.tables import TO_LABEL, Image
from fewmask_server.jobs.running import RunningJob
from fewmask_server.sequences.progress import OPENS_AT
from fewmask_server.sequences.tables import Sequence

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
        """The next items that have a doubt, which may be out of date, and as many that have none."""
        waiting = select(Image).where(
            Image.project_id == self._job.project_id, text(f"{TO_LABEL} AND assignee_id IS NULL")
        )
        has_doubt = waiting.where(Image.priority <= 0)
        # One frame with a doubt places its whole sequence.
        placed = has_doubt.with_only_columns(Image.sequence_id).where(Image.sequence_id.is_not(None))
        has_none = waiting.where(Image.priority > 0, _is_outside(placed.correlate(None)))
        with self._job.context.database.read() as session:
            doubted = _first_items(session, has_doubt)
            others = [_opening(session, image) for image in _first_items(session, has_none)]
        return [*reversed(others), *reversed(doubted)]


def _first_items(session: Session, waiting: Select[Image]) -> list[Image]:
    """A sequence counts once, by its first frame in the queue's order."""
    found: list[Image] = []
    first = waiting.order_by(Image.priority, Image.id).limit(1)
    while len(found) < _FRONT // 2 and (image := session.scalar(first)):
        found.append(image)
        first = first.where(_is_outside([image.sequence_id]) if image.sequence_id else Image.id != image.id)
    return found


def _is_outside(sequence_ids: Select[int | None] | list[int]) -> ColumnElement[bool]:
    # Given the bare column, SQLite would walk the index of loose images.
    return or_((Image.sequence_id + 0).is_(None), Image.sequence_id.not_in(sequence_ids))


def _opening(session: Session, image: Image) -> Image:
    """The frame that the person will see. A volume's first slices show little."""
    opens_at = session.scalar(select(OPENS_AT).where(Sequence.id == image.sequence_id))
    return session.get_one(Image, opens_at) if opens_at else image
