"""Whether a new version takes a slot by itself."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Protocol

from fewmask_ml.catalogue import Slot
from fewmask_ml.masks import area
from fewmask_ml.pool import Sample
from fewmask_server.models.comparison import MOST_BAD_LUCK, Comparison
from fewmask_server.models.pool import CHECKED_FROM
from fewmask_server.models.schemas import SlotScore
from fewmask_server.models.service import STOCK, STOCK_SLOTS

# In standard errors. Tuning seldom loses to stock SAM, which a short job can try on only a few images.
_CLEAR_LOSS = 2
_LIKELY_LOSS = 1
# Stock SAM reproduces its own masks almost exactly, so on those alone a good fit has to be enough.
_FIT_TO_STOCK_MASKS = 0.8
_MOST_SLIP = 0.15
# A model that has learnt a few images by heart, unprompted, scores far higher on them than a better one.
_MOST_SLIP_FROM_MEMORISED = 0.3
_LEAD_OVER_GUESSING = 0.02
# Where objects fill their images a guess scores so well that a useful model may not beat it.
_SURELY_LEARNT = 0.5


@dataclass(frozen=True)
class Holder:
    name: str
    unchecked: bool
    seen: Collection[str]
    scores: Mapping[Slot, Mapping[str, float]]
    """On each image, when it was itself judged."""
    labels: int
    """How many masks, boxes and points it learnt from."""
    class_ids: Collection[int]
    """The project's present classes that it knows."""
    stock_iou: float | None = None
    """Stock SAM's score on boxes, when it was itself judged."""


class Compare(Protocol):
    def __call__(
        self, slot: Slot, rival: str | None, samples: Sequence[Sample], leave_out: Collection[str]
    ) -> Comparison:
        """The new version and a rival on the same images, without masks that `leave_out` made."""


@dataclass(frozen=True)
class Gate:
    held_out: Sequence[Sample]
    """Images that the new version never saw. Empty where it was trained on everything."""
    trained_on: Sequence[Sample]
    """Those of its training images that have masks."""
    compare: Compare
    has_stock: bool
    """False where stock SAM's weights are missing."""
    labels: int
    """How many masks, boxes and points the new version learnt from."""

    def judge(self, slot: Slot, holder: Holder | None) -> tuple[SlotScore, Mapping[str, float]]:
        """The verdict, and the version's score on each image that it rests on."""
        stock = STOCK if self.has_stock and slot in STOCK_SLOTS else None
        duel = Comparison({}, {})
        if holder:
            unseen = [sample for sample in self.held_out if sample.key not in holder.seen]
            duel = self.compare(slot, holder.name, unseen, [holder.name])
        held = self.compare(slot, stock, self.held_out, [STOCK] if stock else [])
        checked = bool(held or duel)
        shown, accepted_only = (held or duel, False) if checked else self._fit(slot, stock)

        rival: str | None
        if holder and duel:
            # Only more labels are a reason to expect better than the few images show.
            unlucky = self.labels > holder.labels and duel.within_chance(_LIKELY_LOSS)
            rival, basis, passed = holder.name, duel, duel.lead >= 0 or unlucky
            reason = f"{duel.in_words(holder.name, 'held-out image')} that neither saw."
        elif holder and not holder.unchecked:
            rival, basis, passed, reason = holder.name, duel, False, self._no_fair_images(holder)
        elif held:
            rival, basis, passed = stock, held, held.lead >= 0 or held.within_chance(_CLEAR_LOSS)
            reason = f"{held.in_words('stock SAM', 'held-out image')}."
        else:
            good_fit = accepted_only and (shown.our_mean or 0) >= _FIT_TO_STOCK_MASKS
            beats_stock = shown.lead > 0 or shown.within_chance(_LIKELY_LOSS)
            rival, basis, passed = stock, shown, stock is None or beats_stock or good_fit
            fit = (
                shown.in_words("stock SAM", "training image")
                if shown
                else "no fully masked image to try it on"
            )
            reason = f"unchecked; {fit}."
        if passed and basis.within_chance(_CLEAR_LOSS):
            reason += " That gap is within chance."
        if passed and holder and (sign := self._sign_of_spoiling(slot, holder)):
            passed, reason = False, sign
        if passed and slot == "automatic" and not self._has_learnt():
            passed = False
            reason = (
                "it does no better than marking the whole image, even where it was trained. "
                "Train for longer, or confirm more masks."
            )
        verdict = SlotScore(
            slot=slot,
            basis="held-out" if checked else "own masks",
            images=len(shown.ours),
            iou=shown.our_mean,
            stock_iou=None if shown is duel else shown.their_mean,
            rival=rival,
            rival_iou=basis.their_mean,
            passed=passed,
            reason=f"{'Went live' if passed else 'Held back'}: {reason}",
        )
        return verdict, {**shown.ours, **duel.ours}

    def _fit(self, slot: Slot, stock: str | None) -> tuple[Comparison, bool]:
        """On its own masks, and whether all of them were accepted unchanged from stock SAM."""
        if stock and (fair := self.compare(slot, stock, self.trained_on, [stock])):
            return fair, False
        return self.compare(slot, stock, self.trained_on, []), stock is not None

    def _has_learnt(self) -> bool:
        """With no prompt there is no stock SAM to beat, so the rival is a guess.

        Images with no objects are left out, since finding nothing scores 100 on them. A few held-out images
        can all be hard ones, so its own count too.
        """
        scorable = False
        for samples in (self.held_out, self.trained_on):
            masked = {sample.key: sample for sample in samples if sample.has_masks}
            if tried := self.compare("automatic", None, list(masked.values()), []):
                guess = fmean(_whole_image_score(masked[key]) for key in tried.ours)
                if (tried.our_mean or 0) >= min(guess + _LEAD_OVER_GUESSING, _SURELY_LEARNT):
                    return True
                scorable = True
        return not scorable

    def _no_fair_images(self, holder: Holder) -> str:
        if not self.held_out:
            return (
                f"it is unchecked and {holder.name} is not. A check needs {CHECKED_FROM} masked images, "
                "some of them held out."
            )
        return (
            f"no held-out mask can tell it from {holder.name}, which made or saw them all. "
            "Correct a few held-out masks carefully, then train again."
        )

    def _sign_of_spoiling(self, slot: Slot, holder: Holder) -> str | None:
        """Spoiled labels reach the held-out images too, and there a model that has learnt them wins.

        So both are tried again on the images that the holder went live on.
        """
        # One click is too noisy a measure, so the box speaks for both.
        measure: Slot = "automatic" if slot == "automatic" else "box"
        then = holder.scores.get(measure, {})
        samples = [
            sample
            for sample in (*self.held_out, *self.trained_on)
            if sample.key in then and all(each.class_id in holder.class_ids for each in sample.objects)
        ]
        now = self.compare(measure, holder.name, samples, [holder.name])
        at_first = {key: then[key] for key in now.ours}
        holders_fall = Comparison(now.theirs, at_first)
        # An unchecked holder has learnt these masks by heart, so even a careful correction costs it dearly.
        if -holders_fall.lead > (_MOST_SLIP_FROM_MEMORISED if holder.unchecked else _MOST_SLIP):
            if self._labels_were_mended(measure, holder, samples):
                return None
            evidence = f"{holder.name} itself now has {holders_fall.in_words('the earlier masks', 'image')}"
        else:
            slip = Comparison(now.ours, at_first) if holder.unchecked else now
            if -slip.lead <= _allowed_slip(slot, holder, slip):
                return None
            evidence = slip.in_words(holder.name, "image")
        return (
            f"{evidence} that {holder.name} went live on. Labels may have been spoiled since: "
            "check them, or promote this version if the change was meant."
        )

    def _labels_were_mended(self, slot: Slot, holder: Holder, samples: Sequence[Sample]) -> bool:
        """Stock SAM has learnt from neither the old masks nor the new, so it can say which make sense."""
        if holder.stock_iou is None:
            return False
        return (self.compare(slot, STOCK, samples, [STOCK]).their_mean or 0) > holder.stock_iou


def _allowed_slip(slot: Slot, holder: Holder, comparison: Comparison) -> float:
    if holder.unchecked:
        return _MOST_SLIP_FROM_MEMORISED if slot == "automatic" else _MOST_SLIP
    return min(max(_CLEAR_LOSS * comparison.standard_error, MOST_BAD_LUCK), _MOST_SLIP)


def _whole_image_score(sample: Sample) -> float:
    """What a model would score by giving every pixel to the image's largest class."""
    areas: Counter[int] = Counter()
    for labelled in sample.objects:
        areas[labelled.class_id] += area(labelled.mask) if labelled.mask else 0
    counted = sample.width * sample.height - (area(sample.ignore) if sample.ignore else 0)
    return min(max(areas.values()) / max(counted, 1), 1.0) / len(areas)
