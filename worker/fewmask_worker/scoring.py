"""Scores models for the gate, within a small share of a job's time.

Images are tried in a fixed order until the time is up. A rival's scores are remembered for as long as the
masks stay the same, so each run can compare on more images than the last.
"""

import hashlib
import time
from collections.abc import Callable, Collection, Mapping, Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from fewmask_ml.catalogue import Slot
from fewmask_ml.evaluation.slots import score_image
from fewmask_ml.inference import Predictor
from fewmask_ml.masks import encode_patch
from fewmask_ml.pool import Sample
from fewmask_server.database import upsert
from fewmask_server.images.tables import Image
from fewmask_server.models.comparison import Comparison
from fewmask_server.models.tables import ImageScoreRow

NEW = "new"
"""Stands for the version being judged, which gets its name only when it is stored."""
MOST_IMAGES = 60
_LEAST_IMAGES = 3
# Raise it whenever `score_image` picks other objects or prompts, so that old scores are not reused.
_PROTOCOL = 2


class Scorer:
    def __init__(self, session: Session, project_id: int, image_ids: Mapping[str, int]) -> None:
        self._project_id, self._image_ids = project_id, image_ids
        self.deadline = 0.0
        """On the monotonic clock. Past it, a comparison stops as soon as it has a few images."""
        self.predictors: dict[str, Callable[[], Predictor]] = {}
        """A model that is not here can give only remembered scores."""
        columns = (ImageScoreRow.model, ImageScoreRow.slot, ImageScoreRow.image_id, ImageScoreRow.labels)
        rows = session.execute(
            select(*columns, ImageScoreRow.iou).where(ImageScoreRow.project_id == project_id)
        )
        # For each model, slot and image: the score under each fingerprint.
        self._known: dict[tuple[str, Slot, int], dict[str, float]] = {
            (model, slot, image_id): {labels: iou} for model, slot, image_id, labels, iou in rows
        }
        self._unsaved: dict[tuple[str, Slot, int], dict[str, object]] = {}

    def score(self, model: str, slot: Slot, sample: Sample, leave_out: Collection[str]) -> float | None:
        known = self._remembered(model, slot, sample, leave_out)
        if known is not None or model not in self.predictors:
            return known
        labels = _fingerprint(sample, slot, leave_out)
        if not labels or not (scored := score_image(self.predictors[model](), sample, slot, leave_out)):
            return None
        key = (model, slot, self._image_ids[sample.key])
        self._known.setdefault(key, {})[labels] = scored.iou
        self._unsaved[key] = {
            "labels": labels,
            "iou": scored.iou,
            "predicted": encode_patch(scored.predicted, sample.height, sample.width),
            "truth": encode_patch(scored.truth, sample.height, sample.width),
        }
        return scored.iou

    def score_ahead(
        self, model: str, slots: Sequence[Slot], samples: Sequence[Sample], leave_out: list[str]
    ) -> int:
        """Image by image, so that the slots share each embedding. Returns how many have a score."""
        scored = 0
        for sample in samples:
            if self._has_enough(scored):
                break
            scores = [self.score(model, slot, sample, leave_out) for slot in slots]
            scored += None not in scores
        return scored

    def compare(
        self, slot: Slot, rival: str | None, samples: Sequence[Sample], leave_out: Collection[str]
    ) -> Comparison:
        ours: dict[str, float] = {}
        theirs: dict[str, float] = {}
        for sample in samples:
            if len(ours) >= MOST_IMAGES:
                break
            # Scores that are known already cost nothing, so they count even when the time is up.
            look = self._remembered if self._has_enough(len(ours)) else self.score
            other = look(rival, slot, sample, leave_out) if rival else None
            own = None if rival and other is None else look(NEW, slot, sample, leave_out)
            if own is not None:
                ours[sample.key] = own
                theirs |= {} if other is None else {sample.key: other}
        return Comparison(ours, theirs)

    def save(self, session: Session, new_name: str = NEW) -> None:
        """Also forgets the new version, so that another can be judged."""
        wanted = {image_id for _, _, image_id in self._unsaved}
        present = set(session.scalars(select(Image.id).where(Image.id.in_(wanted))))
        for (model, slot, image_id), values in self._unsaved.items():
            if image_id in present:
                key = {"image_id": image_id, "model": new_name if model == NEW else model, "slot": slot}
                insert = upsert(session, ImageScoreRow).values(project_id=self._project_id, **key, **values)
                session.execute(insert.on_conflict_do_update(index_elements=list(key), set_=values))
        self._unsaved.clear()
        self._known = {key: scores for key, scores in self._known.items() if key[0] != NEW}

    def _remembered(self, model: str, slot: Slot, sample: Sample, leave_out: Collection[str]) -> float | None:
        scores = self._known.get((model, slot, self._image_ids[sample.key]))
        return scores.get(_fingerprint(sample, slot, leave_out) or "") if scores else None

    def _has_enough(self, images: int) -> bool:
        return images >= MOST_IMAGES or (images >= _LEAST_IMAGES and time.monotonic() > self.deadline)


def _fingerprint(sample: Sample, slot: Slot, leave_out: Collection[str]) -> str | None:
    """Of all that a score depends on. None where there is nothing to score, which needs no model to tell."""
    fair = [
        (each.class_id, each.mask) for each in sample.objects if each.mask and each.made_by not in leave_out
    ]
    scorable = sample.complete and len(fair) == len(sample.objects) if slot == "automatic" else bool(fair)
    return (
        hashlib.blake2b(repr((_PROTOCOL, fair, sample.ignore)).encode(), digest_size=16).hexdigest()
        if scorable
        else None
    )
