"""Plays the protocol's person against any model."""

from collections.abc import Callable, Sequence
from statistics import fmean

from benchmarks.protocol import BOX_SHAKE, SLOPPY_SHAKE, Case
from fewmask_ml import Point, Prompt
from fewmask_ml.evaluation.simulation import correction, random_click, shaken_box
from fewmask_ml.masks import Patch, iou

Ask = Callable[[Case, Prompt], Patch]

_GOOD_ENOUGH, _MOST_CORRECTIONS = 0.9, 10


def prompts_for(case: Case, measure: str) -> list[Prompt]:
    """One for each object. Corrections start from the same boxes as `box`."""
    rng = case.rng("box" if measure == "corrections" else measure)
    if measure == "click":
        return [Prompt(points=[random_click(mask, rng)]) for _, mask in case.objects]
    shake = SLOPPY_SHAKE if measure == "sloppy" else BOX_SHAKE
    return [Prompt(shaken_box(mask.window, shake, *case.size, rng)) for _, mask in case.objects]


def measure_all(ask: Ask, cases: Sequence[Case], measures: Sequence[str]) -> dict[str, float]:
    """IoU in per cent for `box`, `sloppy` and `click`, and the mean count for `corrections`."""
    values: dict[str, list[float]] = {measure: [] for measure in measures}
    for case in cases:
        for measure, found in values.items():
            prompts = prompts_for(case, measure)
            if measure == "corrections":
                pairs = zip(prompts, case.objects, strict=True)
                found += [_corrections(ask, case, prompt, truth) for prompt, (_, truth) in pairs]
            elif prompts:
                found += [100 * score for score in case.iou([ask(case, prompt) for prompt in prompts])]
    return {measure: fmean(found) for measure, found in values.items()}


def _corrections(ask: Ask, case: Case, prompt: Prompt, truth: Patch) -> int:
    points: list[Point] = []
    while len(points) < _MOST_CORRECTIONS:
        mask = ask(case, Prompt(prompt.box, tuple(points)))
        if iou(mask, truth, case.ignore) >= _GOOD_ENOUGH or not (
            click := correction(mask, truth, case.ignore)
        ):
            break
        points.append(click)
    return len(points)
