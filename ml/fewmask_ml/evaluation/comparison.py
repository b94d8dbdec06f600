"""Two models' scores on the same images, and how much of their difference may be luck."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean, stdev
from typing import NamedTuple

from fewmask_ml.catalogue import Slot
from fewmask_ml.evaluation.slots import ImageScore, fingerprint, score_image
from fewmask_ml.inference import Predictor
from fewmask_ml.pool import Sample

# However few the images, a loss greater than this is never put down to chance.
_MOST_BAD_LUCK = 0.03


class Trial(NamedTuple):
    slot: Slot
    key: str
    labels: str
    """The sample's `fingerprint`."""


@dataclass(frozen=True)
class Contender:
    """A model as the gate sees it. Keep one from comparison to comparison, and no image is scored twice."""

    name: str
    """As `LabelledObject.made_by` has it."""
    load: Callable[[], Predictor]
    """Called for each score that is not remembered. The predictor speaks in the samples' class ids."""
    seen: Collection[str] = ()
    """Keys of the images that it learnt from."""
    masked_count: int = 0
    """How many of those had masks."""
    class_ids: Collection[int] = ()
    surrounding_classes: Collection[int] = ()
    """As the label audit found them when it was trained."""
    first_scores: Mapping[Slot, Mapping[str, float]] = field(default_factory=dict)
    """On each image, when it was itself judged."""
    scores: dict[Trial, ImageScore] = field(default_factory=dict)
    title: str = ""
    """What to call it in a sentence, if not its name."""

    def score(self, sample: Sample, slot: Slot, leave_out: Collection[str]) -> float:
        labels = fingerprint(sample, leave_out)
        assert labels, "The sample has no mask to score."
        if Trial(slot, sample.key, labels) not in self.scores:
            predictor = self.load()
            # All its slots at once, while the image's embedding is at hand.
            for each in {slot, *predictor.slots}:
                self.scores[Trial(each, sample.key, labels)] = score_image(predictor, sample, each, leave_out)
        return self.scores[Trial(slot, sample.key, labels)].value

    def scores_on(
        self, samples: Sequence[Sample], slot: Slot, leave_out: Collection[str]
    ) -> dict[str, float]:
        return {sample.key: self.score(sample, slot, leave_out) for sample in samples}


@dataclass(frozen=True)
class Comparison:
    candidate: Mapping[str, float]
    baseline: Mapping[str, float]
    """On the same images; empty where there is no baseline."""

    @property
    def candidate_mean(self) -> float | None:
        return fmean(self.candidate.values()) if self.candidate else None

    @property
    def baseline_mean(self) -> float | None:
        return fmean(self.baseline.values()) if self.baseline else None

    @property
    def lead(self) -> float:
        return (self.candidate_mean or 0.0) - (self.baseline_mean or 0.0)

    @property
    def chance(self) -> float:
        """The lead's standard error, up to a limit. An image that is hard for both adds nothing to it."""
        leads = [self.candidate[key] - score for key, score in self.baseline.items()]
        return min(stdev(leads) / math.sqrt(len(leads)) if len(leads) > 1 else math.inf, _MOST_BAD_LUCK)
