"""Whether a candidate takes a slot from its baseline: one paired comparison, which no clock has a say in."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from fewmask_ml.audit import audit
from fewmask_ml.catalogue import Slot
from fewmask_ml.evaluation.comparison import Comparison, Contender
from fewmask_ml.evaluation.slots import fingerprint
from fewmask_ml.pool import Sample

MOST_IMAGES, LEAST_IMAGES = 12, 6
# A model reproduces the masks that came from it, so on those alone coming close has to be enough.
_CLOSE_ENOUGH: Mapping[Slot, float] = {"box": 0.8, "click": 0.6, "automatic": 0.8}


@dataclass(frozen=True)
class Verdict:
    passed: bool
    reason: str
    """For a person, to follow "Went live: " or "Held back: "."""
    comparison: Comparison


def judge(candidate: Contender, baseline: Contender | None, samples: Sequence[Sample], slot: Slot) -> Verdict:
    """`samples` are all the project's, held out or not. With no baseline, it need only find an object."""
    live = baseline or Contender("", candidate.load)
    title = live.title or live.name
    checked = audit(samples, never_surrounding={*live.class_ids} - {*live.surrounding_classes})
    masked = [sample for sample in checked.samples if sample.has_masks]
    if not masked:
        reason = "no mask is left to try it on, since all look inverted. Check them."
        return Verdict(False, reason, Comparison({}, {}))
    # Images that have been held out since the baseline saw them are no sign that it learnt more.
    withheld = sum(sample.key in live.seen and sample.key not in candidate.seen for sample in masked)
    more_masks = candidate.masked_count - (live.masked_count - withheld)
    unseen = [sample for sample in masked if sample.key not in candidate.seen and sample.key not in live.seen]
    # Its own images flatter a candidate, which must not win it the slot of a model that has learnt more.
    own = [sample for sample in masked if sample.key in candidate.seen and more_masks >= 0]
    tried_before, leave_out = live.first_scores.get(slot, {}), {candidate.name, live.name}

    if chosen := _choose(unseen, own, tried_before, leave_out):
        theirs = baseline.scores_on(chosen, slot, leave_out) if baseline else {}
        now = Comparison(candidate.scores_on(chosen, slot, leave_out), theirs)
        mended = {*live.surrounding_classes} - checked.surrounding_classes
        comparison = _with_first_scores(now, {*live.class_ids} - mended, tried_before, chosen)
        passed = comparison.lead >= (-comparison.chance if more_masks > 0 else 0)
        passed &= bool(comparison.candidate_mean)
        reason = _in_words(comparison, title, chosen, candidate.seen)
        return Verdict(passed, reason + _remark(passed, comparison, now), comparison)
    if accepted := _choose(unseen, own, tried_before, ()):
        fit = Comparison(candidate.scores_on(accepted, slot, ()), {})
        reason = (
            f"{_in_words(fit, title, accepted, candidate.seen)} Every mask came from "
            f"{title}, so it needed {_CLOSE_ENOUGH[slot] * 100:.0f}."
        )
        return Verdict(fit.lead >= _CLOSE_ENOUGH[slot], reason, fit)
    reason = f"it learnt from fewer masks than {title}, and no masked image is new to both. Label more."
    return Verdict(False, reason, Comparison({}, {}))


def first_images(samples: Iterable[Sample], leave_out: Collection[str], count: int) -> list[Sample]:
    """Of those with a mask to score. Keys are hashes, so their order is fixed, and as good as random."""
    in_order = sorted(samples, key=lambda sample: (not sample.fully_masked, sample.key))
    distinct = {sample.key: sample for sample in in_order}.values()
    return list(islice((sample for sample in distinct if fingerprint(sample, leave_out)), count))


def _choose(
    unseen: Sequence[Sample], own: Sequence[Sample], tried_before: Collection[str], leave_out: Collection[str]
) -> list[Sample]:
    """Those that the baseline went live on come first, so that spoiled images added since do not decide."""
    earlier = first_images((each for each in unseen if each.key in tried_before), leave_out, MOST_IMAGES)
    later = first_images((each for each in unseen if each.key not in tried_before), leave_out, MOST_IMAGES)
    chosen = earlier or later
    spare = chain(later if earlier else (), first_images(own, leave_out, LEAST_IMAGES))
    return [*chosen, *islice(spare, max(LEAST_IMAGES - len(chosen), 0))]


def _with_first_scores(
    now: Comparison, known_classes: set[int], first_scores: Mapping[str, float], samples: Sequence[Sample]
) -> Comparison:
    """A model that learnt spoiled masks wins on them, so the baseline keeps the score that it had."""
    kept = {
        sample.key: max(now.baseline[sample.key], first_scores[sample.key])
        for sample in samples
        if sample.key in first_scores and all(each.class_id in known_classes for each in sample.objects)
    }
    return Comparison(now.candidate, {**now.baseline, **kept})


def _in_words(comparison: Comparison, baseline: str, samples: Sequence[Sample], seen: Collection[str]) -> str:
    own = sum(sample.key in seen for sample in samples)
    counts = {"held-out image": len(samples) - own, "training image": own}
    images = " and ".join(f"{count} {kind}{'s' * (count != 1)}" for kind, count in counts.items() if count)
    theirs = comparison.baseline_mean
    against = "" if theirs is None else f" against {theirs * 100:.1f} for {baseline}"
    return f"it scored {(comparison.candidate_mean or 0) * 100:.1f}{against}, on {images}."


def _remark(passed: bool, comparison: Comparison, now: Comparison) -> str:
    if passed:
        return " That gap is within chance." if comparison.lead < 0 else ""
    if not comparison.candidate_mean:
        return " It found no object. Train for longer, or confirm more masks."
    if now.lead >= 0:
        return (
            " The live model's score is from before some of these masks changed. They may have been spoiled: "
            "check them, or promote this version if the change was meant."
        )
    return ""
