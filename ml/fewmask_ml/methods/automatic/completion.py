"""Turns weak labels into pseudo-masks with the prompt model, each scored by agreement with its label."""

import math
import time
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from pydantic import TypeAdapter

from fewmask_ml.dense.chips import PseudoObject
from fewmask_ml.dense.labels import disc
from fewmask_ml.dense.plan import keep
from fewmask_ml.geometry import Box, Point, Window
from fewmask_ml.inference import Picture, Predictor, Prompt
from fewmask_ml.masks import Patch, encode_patch
from fewmask_ml.methods.automatic.settings import Settings
from fewmask_ml.methods.pnl.formulas import pseudo_label_score
from fewmask_ml.pool import LabelledObject, Sample
from fewmask_ml.training.run import Run
from fewmask_ml.training.survey import Survey

_STAGE = "Turning boxes and points into masks"
_FILE = "pseudo-masks.json"
_Completed = dict[int, dict[int, tuple[str, float]]]
"""Sample number, then object number, to a mask's run-length text and its trust."""


def complete_pool(run: Run, settings: Settings, prompter: Predictor, found: Survey) -> list[Sample]:
    """The weakly labelled samples that time allowed, with `PseudoObject`s where the mask can be believed."""
    kept = run.options.checkpoint_dir / _FILE if run.options.checkpoint_dir else None
    adapter = TypeAdapter(_Completed)
    if kept and kept.exists():
        completed = adapter.validate_json(kept.read_bytes())
    else:
        completed = _complete(run, settings, prompter, found)
        if kept:
            keep(kept, adapter.dump_json(completed))
    return [_with_masks(run.pool.samples[number], masks) for number, masks in completed.items()]


def box_agreement(mask: Patch, box: Box) -> float:
    """Containment (the share of the mask in the box) x tightness (how much of the box its own box spans)."""
    window = Window.covering(box)
    inside = Patch(0, 0, mask.crop(window)).trimmed().pixels
    if not inside.size:
        return 0.0
    containment = np.count_nonzero(inside) / np.count_nonzero(mask.pixels)
    return float(containment * math.sqrt(inside.size / (window.width * window.height)))


def point_agreement(mask: Patch, points: Sequence[Point], radius: int) -> float:
    """PSM over the positive points' discs, times the share of negative points that the mask avoids."""
    side, scores = 2 * radius + 1, []
    neighborhood = disc([Point(radius, radius)], radius, side)
    for point in points:
        if point.positive:
            x, y = int(point.x) - radius, int(point.y) - radius
            scores.append(pseudo_label_score(mask.crop(Window(x, y, x + side, y + side)) * 1.0, neighborhood))
    avoided = [not mask.covers(point) for point in points if not point.positive]
    return float(np.mean(scores or [1]) * np.mean(avoided or [True]))


def _complete(run: Run, settings: Settings, prompter: Predictor, found: Survey) -> _Completed:
    # A fixed number of steps asks for a repeatable run, which no clock may cut.
    seconds = math.inf if run.options.steps else run.remaining() * settings.completion_time
    deadline, reported = time.monotonic() + seconds, 0.0
    completed: _Completed = {}
    for number in np.random.default_rng(run.options.seed).permutation(len(run.pool.samples)).tolist():
        sample = run.pool.samples[number]
        picture = Picture.of_sample(sample)
        for index, labelled in enumerate(sample.objects):
            if labelled.mask or not (labelled.box or any(point.positive for point in labelled.points)):
                continue
            if (now := time.monotonic()) >= deadline:
                return completed
            if now - reported >= 1:
                run.report(_STAGE)
                reported = now
            answer = prompter.predict(picture, [Prompt(labelled.box, labelled.points)], labelled.class_id)[0]
            agreement = _agreement(answer.mask, labelled, found)
            if answer.mask.pixels.size and agreement >= settings.least_agreement:
                # A click says nothing of the extent, so there the model's own confidence counts too.
                trust = agreement if labelled.box else agreement * answer.score
                counts = encode_patch(answer.mask, sample.height, sample.width)["counts"]
                completed.setdefault(number, {})[index] = counts, trust
    return completed


def _agreement(mask: Patch, labelled: LabelledObject, found: Survey) -> float:
    typical = found.classes.get(labelled.class_id)
    radius = int(min(typical.depth / 4, typical.image_side * 20 / 512)) if typical else 0
    agreement = point_agreement(mask, labelled.points, radius)
    return agreement * box_agreement(mask, labelled.box) if labelled.box else agreement


def _with_masks(sample: Sample, masks: dict[int, tuple[str, float]]) -> Sample:
    objects = list(sample.objects)
    for index, (counts, trust) in masks.items():
        weak = objects[index]
        objects[index] = PseudoObject(
            weak.class_id,
            weak.box,
            weak.points,
            {"size": [sample.height, sample.width], "counts": counts},
            trust=trust,
        )
    return replace(sample, objects=objects)
