"""Each finished image is a free test of what was found on it beforehand. That sets the offers' threshold."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from fewmask_ml.layers import merged
from fewmask_ml.masks import Rle
from fewmask_ml.offers import Outcome, actions_of, paying_threshold, savings
from fewmask_server.annotations.reader import ImageLabels, labelled_object, read_labels
from fewmask_server.database import Database, upsert
from fewmask_server.errors import Busy
from fewmask_server.images.tables import Image
from fewmask_server.learning.schemas import EffortPoint
from fewmask_server.learning.tables import LearningRow, OfferRecord

# The models change as people label, so only the latest images speak for them.
_RECENT_IMAGES = 20
_LEAST_RUN, _MOST_RUNS = 3, 40
_UNSCORED = OfferRecord.finished_at.is_not(None) & OfferRecord.objects.is_(None)


class Find(NamedTuple):
    mask: Rle
    score: float
    offered: bool


def record_finds(database: Database, project_id: int, image_id: int, found: Iterable[Find]) -> None:
    """Only on an image that nobody has worked on, since later finds may have learnt from that work."""
    finds = list(found)
    # The reply has gone, and one image's evidence is not worth an error.
    with suppress(Busy), database.write() as session:
        if session.scalar(select(Image.revision).where(Image.id == image_id)) == 0:
            insert = upsert(session, OfferRecord).values(
                image_id=image_id, project_id=project_id, finds=finds
            )
            session.execute(insert.on_conflict_do_update(index_elements=["image_id"], set_={"finds": finds}))


def score_finished(database: Database, project_id: int) -> dict[int, Rle]:
    """Scores newly finished images, and renews the threshold. Returns the dismissed offers, by image id."""
    unscored = select(OfferRecord.image_id).where(OfferRecord.project_id == project_id, _UNSCORED)
    dismissed = {}
    for labels in read_labels(database, project_id, Image.id.in_(unscored), Image.complete.is_(True)):
        own = OfferRecord.image_id == labels.image.id
        with database.read() as session:
            finds = [Find(*each) for each in session.scalar(select(OfferRecord.finds).where(own)) or ()]
        columns, false_offers = _scored(labels, finds)
        if false_offers:
            dismissed[labels.image.id] = merged(false_offers)
        with database.write() as session:
            session.execute(update(OfferRecord).where(own).values(finds=None, **columns))
            _renew_threshold(session, project_id)
    return dismissed


def _scored(labels: ImageLabels, finds: Sequence[Find]) -> tuple[dict[str, object], list[Rle]]:
    marked = [each for each in labels.objects if each.is_label]
    masks = [each.mask for each in marked if each.mask and each.is_confirmed]
    # Without a mask for every object, nobody can say which finds were false.
    tried = finds if len(masks) == len(labels.objects) else []
    saved = list(zip(tried, savings([each.mask for each in tried], masks), strict=True))
    false_offers = [find.mask for find, saving in saved if find.offered and saving < 0]
    # An imported mask was made elsewhere, and would pass for one that cost nothing.
    made = [each for each in marked if each.origin != "imported"]
    prompting = sum(actions_of(labelled_object(each), by_hand=each.origin == "drawn") for each in made)
    columns: dict[str, object] = {
        "outcomes": [Outcome(find.score, saving) for find, saving in saved],
        "objects": len(made),
        "actions": prompting + len(false_offers),
        "kept_offers": sum(find.offered and saving > 0 for find, saving in saved),
        "dismissed_offers": len(false_offers),
    }
    return columns, false_offers


def _renew_threshold(session: Session, project_id: int) -> None:
    recent = (
        select(OfferRecord.outcomes)
        .where(OfferRecord.project_id == project_id, OfferRecord.outcomes.is_not(None))
        .order_by(OfferRecord.finished_at.desc())
        .limit(_RECENT_IMAGES)
    )
    threshold = paying_threshold(Outcome(*each) for image in session.scalars(recent) for each in image or ())
    session.execute(update(LearningRow).filter_by(project_id=project_id).values(threshold=threshold))


def effort_curve(session: Session, project_id: int) -> list[EffortPoint]:
    scored = (OfferRecord.project_id == project_id) & OfferRecord.objects.is_not(None)
    total = session.scalars(select(func.count()).where(scored)).one()
    names = ("objects", "actions", "kept_offers", "dismissed_offers")
    place = func.row_number().over(order_by=OfferRecord.finished_at).label("place")
    rows = select(place, *(getattr(OfferRecord, name) for name in names)).where(scored).subquery()
    run = ((rows.c.place - 1) // max(math.ceil(total / _MOST_RUNS), _LEAST_RUN)).label("run")
    sums = select(run, func.max(rows.c.place).label("images"), *(func.sum(rows.c[n]).label(n) for n in names))
    return [EffortPoint(**row) for row in session.execute(sums.group_by("run").order_by("run")).mappings()]
