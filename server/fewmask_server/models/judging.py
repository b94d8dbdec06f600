"""Puts a new model through the gate, against what is live in its project. It needs no job."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache

from sqlalchemy import select

from fewmask_ml.audit import audit
from fewmask_ml.catalogue import Slot
from fewmask_ml.errors import WeightsMissing
from fewmask_ml.evaluation.comparison import Comparison, Contender, Trial
from fewmask_ml.evaluation.gate import LEAST_IMAGES, MOST_IMAGES, first_images, judge
from fewmask_ml.evaluation.slots import PROTOCOL, ImageScore
from fewmask_ml.inference import Predictor
from fewmask_ml.pool import Pool, Sample
from fewmask_server.context import Context
from fewmask_server.images.files import view_version
from fewmask_server.images.tables import Image
from fewmask_server.models.files import InProjectClasses, Record
from fewmask_server.models.live import STOCK_MODEL, Model
from fewmask_server.models.schemas import SlotScore
from fewmask_server.models.tables import ImageScoreRow, is_learnt

CANDIDATE = "new"
"""Stands for the version being judged, which gets its name only when it is stored."""


@dataclass(frozen=True)
class Judgement:
    candidate: Contender
    """With its `first_scores`. Under its version's name, it can be the next comparison's baseline."""
    verdicts: list[SlotScore]
    others: list[Contender]
    """Those that it was tried beside."""

    @property
    def record(self) -> Record:
        return Record(
            seen=sorted(self.candidate.seen),
            scores={slot: dict(scores) for slot, scores in self.candidate.first_scores.items()},
            protocol=PROTOCOL,
            surrounding_classes=sorted(self.candidate.surrounding_classes),
        )


def new_contender(load: Callable[[], Predictor], pool: Pool, seen_before: Iterable[str] = ()) -> Contender:
    """A model that has learnt from `pool`, and in an earlier life from the images `seen_before`."""
    return Contender(
        CANDIDATE,
        lambda: InProjectClasses(load(), {class_id: class_id for class_id in pool.class_ids}),
        seen={*seen_before, *(sample.key for sample in pool.samples)},
        masked_count=sum(sample.has_masks for sample in pool.samples),
        class_ids=pool.class_ids,
        surrounding_classes=audit(pool.samples).surrounding_classes,
    )


def stored_contender(context: Context, project_id: int, model: Model) -> Contender:
    """With its remembered scores. The model is loaded only if one is missing."""
    record = model.files.record(context.storage)
    remembered = (
        select(ImageScoreRow, Image.view_key)
        .join(Image, Image.id == ImageScoreRow.image_id)
        .where(ImageScoreRow.project_id == project_id, ImageScoreRow.model == model.name)
    )
    with context.database.read() as session:
        scores = {
            Trial(row.slot, view_version(view_key), row.labels): ImageScore(row.iou, row.predicted, row.truth)
            for row, view_key in session.execute(remembered)
        }
    return Contender(
        model.name,
        cache(
            lambda: InProjectClasses(model.files.load(context, compiled=False), model.classes, model.windows)
        ),
        seen=set(record.seen),
        masked_count=model.masked_count,
        class_ids=model.class_ids,
        surrounding_classes={model.classes.get(own) or 0 for own in record.surrounding_classes},
        first_scores=record.scores if record.protocol == PROTOCOL else {},
        scores=scores,
        title="stock SAM" if model is STOCK_MODEL else "",
    )


def judge_version(
    candidate: Contender,
    baselines: Mapping[Slot, Contender | None],
    pool: Pool,
    stock: Contender | None = None,
) -> Judgement:
    """A verdict for each slot of `baselines`. `stock` is scored beside it for people to see, at some cost."""
    samples = [_without_offers(sample) for sample in (*pool.held_out, *pool.samples)]
    audited = audit(samples).samples
    # The labels of an unfinished image are expected to change.
    finished = {sample.key for sample in audited if sample.fully_masked and not sample.regions}
    verdicts, first_scores = [], {}
    for slot, baseline in baselines.items():
        try:
            verdict = judge(candidate, baseline, samples, slot)
        except WeightsMissing:
            verdict = judge(candidate, None, samples, slot)
        shown, held_out = _measure(candidate, stock if slot in STOCK_MODEL.slots else None, audited, slot)
        tried = {**shown.candidate, **verdict.comparison.candidate}
        first_scores[slot] = {key: tried[key] for key in tried.keys() & finished}
        score = SlotScore(
            slot=slot,
            measure="panoptic quality" if slot == "automatic" else "IoU",
            basis="held-out" if held_out else "own masks",
            images=len(shown.candidate),
            iou=shown.candidate_mean,
            stock_iou=shown.baseline_mean,
            baseline=baseline.name if baseline else None,
            baseline_iou=verdict.comparison.baseline_mean,
            passed=verdict.passed,
            reason=f"{'Went live' if verdict.passed else 'Held back'}: {verdict.reason}",
        )
        verdicts.append(score)
    others = {each.name: each for each in (stock, *baselines.values()) if each}
    return Judgement(replace(candidate, first_scores=first_scores), verdicts, list(others.values()))


def _without_offers(sample: Sample) -> Sample:
    """Leaves out masks accepted from learnt versions: whatever was live then had a hand in those."""
    objects = [
        replace(each, made_by=CANDIDATE) if is_learnt(each.made_by) else each for each in sample.objects
    ]
    return replace(sample, objects=objects)


def _measure(
    candidate: Contender, stock: Contender | None, samples: Sequence[Sample], slot: Slot
) -> tuple[Comparison, bool]:
    """The score that people see, and whether it is on images that the candidate never saw."""
    held_out = [sample for sample in samples if sample.has_masks and sample.key not in candidate.seen]
    tried, count = (held_out, MOST_IMAGES) if held_out else (samples, LEAST_IMAGES)
    leave_out = [stock.name] if stock else []
    if stock and (fair := first_images(tried, leave_out, count)):
        with suppress(WeightsMissing):
            theirs = stock.scores_on(fair, slot, leave_out)
            return Comparison(candidate.scores_on(fair, slot, leave_out), theirs), bool(held_out)
    return Comparison(candidate.scores_on(first_images(tried, (), count), slot, ()), {}), bool(held_out)
