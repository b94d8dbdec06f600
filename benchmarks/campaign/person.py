"""A simulated person, who labels an image with whatever helps them and counts each action."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol

from benchmarks.protocol import BOX_SHAKE, Case
from fewmask_ml import Point, Prompt, masks
from fewmask_ml.evaluation.matching import pairs
from fewmask_ml.evaluation.simulation import correction, shaken_box
from fewmask_ml.geometry import Box
from fewmask_ml.layers import overlaps
from fewmask_ml.masks import Patch

SATISFYING_IOU = {"polyps": 0.85, "skin": 0.85, "cracks": 0.65, "nuclei": 0.75}
MOST_CLICKS = 5
Action = Literal["dismissals", "boxes", "clicks", "by hand"]
COSTS: dict[Action, int] = {"dismissals": 1, "boxes": 2, "clicks": 1, "by hand": 10}


class Answer(NamedTuple):
    mask: Patch
    model: str


class Assistant(Protocol):
    def offers(self, case: Case) -> list[Answer]: ...

    def answer(self, case: Case, prompt: Prompt) -> Answer: ...


class Label(NamedTuple):
    mask: Patch
    model: str | None
    origin: Literal["accepted", "corrected", "drawn"]
    box: Box | None
    points: list[Point]


@dataclass
class Work:
    labels: list[Label] = field(default_factory=list)
    actions: Counter[Action] = field(default_factory=Counter)
    offers: int = 0


def label(case: Case, assistant: Assistant, satisfying_iou: float) -> Work:
    (width, height), rng = case.size, case.rng("campaign")
    offers, truths = assistant.offers(case), [patch for _, patch in case.objects]
    offered, true = (
        [masks.encode_patch(each, height, width) for each in group]
        for group in ([o.mask for o in offers], truths)
    )
    kept = {place: offers[offer] for offer, place in pairs(overlaps(offered, true))}
    work = Work(offers=len(offers))
    work.actions["dismissals"] += (len(offers) - len(kept)) * COSTS["dismissals"]
    for place, truth in enumerate(truths):
        # Drawn for every object, so that each gets the same box whoever helps.
        shaken = shaken_box(truth.window, BOX_SHAKE, width, height, rng)
        box, points = None if place in kept else shaken, list[Point]()
        answer = kept.get(place) or assistant.answer(case, Prompt(box))
        while masks.iou(answer.mask, truth) < satisfying_iou and len(points) < MOST_CLICKS:
            click = correction(answer.mask, truth)
            assert click
            points.append(click)
            answer = assistant.answer(case, Prompt(box, tuple(points), answer.mask))
        work.actions["boxes"] += (box is not None) * COSTS["boxes"]
        work.actions["clicks"] += len(points) * COSTS["clicks"]
        if masks.iou(answer.mask, truth) >= satisfying_iou:
            work.labels.append(Label(*answer, "corrected" if points else "accepted", box, points))
        else:
            work.actions["by hand"] += COSTS["by hand"]
            work.labels.append(Label(truth, None, "drawn", box, points))
    return work
