"""Pools and scores under the data protocol, for the benchmarks that call the learning library directly."""

from collections.abc import Sequence
from typing import Literal

from benchmarks.protocol import BOX_SHAKE, Case
from fewmask_ml import LabelledObject, Picture, Pool, Prompt, Sample, masks
from fewmask_ml.evaluation.metrics import Counts
from fewmask_ml.evaluation.simulation import random_click, shaken_box
from fewmask_ml.geometry import Window
from fewmask_ml.inference import Predictor
from fewmask_ml.loading import pool_of
from fewmask_ml.masks import Patch

Weak = Literal["box", "tight box", "point", "none"]


def make_pool(cases: Sequence[Case], masked: int, weak: Weak) -> Pool:
    """The first `masked` cases give masks, and the rest only their weak labels."""
    samples = [_sample(case, None) for case in cases[:masked]]
    return pool_of(samples if weak == "none" else samples + [_sample(case, weak) for case in cases[masked:]])


def count(case: Case, predicted: Sequence[Patch]) -> Counts:
    """The union of the predictions against the image's mask, at its own resolution."""
    whole = Window(0, 0, *case.size)
    return Counts.of(masks.union(predicted).crop(whole), case.truth[1].crop(whole))


def count_answers(predictor: Predictor, cases: Sequence[Case]) -> list[Counts]:
    """A model that takes boxes is given the tight ones."""
    counts = []
    for case in cases:
        prompts = [Prompt(patch.window) for _, patch in case.objects] if "box" in predictor.slots else []
        asked = prompts or "automatic" in predictor.slots
        answers = (
            predictor.predict(Picture(str(case.image), *case.size, case.pixels), prompts) if asked else []
        )
        counts.append(count(case, [each.mask for each in answers]))
    return counts


def count_filled_boxes(cases: Sequence[Case]) -> list[Counts]:
    return [count(case, [p._replace(pixels=p.pixels | True) for _, p in case.objects]) for case in cases]


def _sample(case: Case, weak: Weak | None) -> Sample:
    (width, height), rng, objects = case.size, case.rng("weak"), []
    for class_id, patch in case.objects:
        if weak is None:
            objects.append(LabelledObject(class_id, mask=masks.encode_patch(patch, height, width)))
        elif weak == "point":
            objects.append(LabelledObject(class_id, points=[random_click(patch, rng)]))
        else:
            shake = BOX_SHAKE if weak == "box" else 0
            objects.append(LabelledObject(class_id, shaken_box(patch.window, shake, width, height, rng)))
    ignore = masks.encode_patch(case.ignore, height, width) if case.ignore else None
    return Sample(str(case.image), width, height, case.pixels, objects, complete=True, ignore=ignore)
