"""Point-neighborhood learning: a teacher learns from the masks, then teaches a student on the points."""

import math
import time
from copy import deepcopy
from pathlib import Path

from torch import Tensor, nn

from fewmask_ml.dense.augment import Augmenter
from fewmask_ml.dense.chips import Chip, Chips
from fewmask_ml.dense.labels import require_background
from fewmask_ml.dense.plan import build, plan, rates, save, seconds_to_train
from fewmask_ml.dense.settings import Layout
from fewmask_ml.dense.stream import Stream, split_batch
from fewmask_ml.methods.pnl.batches import Batcher, bank_of
from fewmask_ml.methods.pnl.formulas import average_into
from fewmask_ml.methods.pnl.pseudo_labels import PseudoLabeller
from fewmask_ml.methods.pnl.settings import Settings
from fewmask_ml.methods.pnl.teacher import Teacher, mean_iou
from fewmask_ml.models.segmenters import Segmenter
from fewmask_ml.training.loop import Stage, Step, fit
from fewmask_ml.training.run import Run
from fewmask_ml.training.survey import Survey, survey

# The fitted average forgets over this share of the stage.
_MEMORY = 0.06
_LEAST_CHECKS, _MOST_CHECKS = 5, 24
# A few held-out images cannot tell smaller differences from chance.
_CLEARLY_BETTER = 0.04


def train(run: Run, settings: Settings, out_dir: Path) -> Path:
    found = survey(run.pool)
    layout = plan(run, settings, found)
    learning = _Learning(run, settings, layout, found)
    network = learning.first_stage()
    if not len(learning.weak):
        return save(run, "pnl", settings, layout, network, out_dir, kept="first stage")
    checks = learning.held_out_chips() if settings.keep_best else []
    started = time.monotonic()
    before = learning.score(network, checks)
    final = learning.second_stage(network, reserved_seconds=time.monotonic() - started)
    if before > learning.score(final, checks) + _CLEARLY_BETTER:
        return save(run, "pnl", settings, layout, network, out_dir, kept="first stage")
    return save(run, "pnl", settings, layout, final, out_dir, kept="second stage")


def disc_radius(settings: Settings, layout: Layout, found: Survey, class_id: int) -> float:
    """In chip pixels. A click is at least half as deep as its object, so a disc of that radius fits in it."""
    radius = settings.radius * layout.size / 512
    if settings.cap_radius and class_id in found.classes:
        depth = found.classes[class_id].depth * found.scale(class_id, layout.size, layout.window)
        return min(radius, (depth - 1) / 2 if depth > 1 else 0)
    return radius


class _Learning:
    def __init__(self, run: Run, settings: Settings, layout: Layout, found: Survey) -> None:
        self.run, self.settings, self.layout = run, settings, layout
        pool, seed = run.pool, run.options.seed
        self.chips = Chips(pool, layout)
        confirmed = [sample for sample in pool.samples if sample.has_masks or sample.fully_masked]
        require_background(confirmed)
        self.masked = Stream(self.chips, confirmed, seed)
        self.weak = Stream(self.chips, [s for s in pool.samples if not all(o.mask for o in s.objects)], seed)
        self.augmenter = Augmenter(run.device, settings.augmentation == "strong", found.upright)
        radii = [disc_radius(settings, layout, found, class_id) for class_id in pool.class_ids]
        thin = [class_id in found.classes and found.classes[class_id].is_thin for class_id in pool.class_ids]
        self.labeller = PseudoLabeller(settings, radii, thin)
        self.batcher = Batcher(settings, self.augmenter, radii)

    def first_stage(self) -> Segmenter:
        run, settings = self.run, self.settings
        network = build(Segmenter, run, settings, self.layout)
        seconds = seconds_to_train(run) * (settings.teacher_time if len(self.weak) else 1)
        forward = run.compiled(network, seconds)

        def loss_of(step: Step) -> Tensor:
            count = max(step.batch_size, 2)
            items = self.batcher.painted(self.masked.take(step, count))
            batch = self.batcher.batch(items, bank_of(self.masked, (step.index + 1) * count), step.rng)
            return self.batcher.loss(forward, batch, settings.teacher_lambda)

        stage = self._stage("Training the teacher on masks", seconds, settings.teacher_epochs, self.masked)
        fit(run, stage, network, rates(network, settings, self.layout), loss_of)
        return network

    def second_stage(self, first: Segmenter, reserved_seconds: float) -> nn.Module:
        """Returns the teacher."""
        run, settings = self.run, self.settings
        teacher = Teacher(first, self.labeller, run.device)
        student = deepcopy(first) if settings.warm_start else build(Segmenter, run, settings, self.layout)
        seconds = seconds_to_train(run) - reserved_seconds
        forward = run.compiled(student, seconds)
        averaged_at: float | None = None

        def split(step: Step) -> tuple[int, int]:
            return split_batch(step.batch_size, self.masked, self.weak, settings.mask_share)

        def passes(step: Step, more: int = 0) -> int:
            return (step.index + more) * split(step)[1] // len(self.weak)

        def loss_of(step: Step) -> Tensor:
            strong, weak = split(step)
            by_passes = passes(step) // settings.round_passes if settings.round_passes else 0
            teacher.start_round(max(int(step.fraction * settings.rounds), by_passes))
            items = self.batcher.painted(self.masked.take(step, strong))
            bank = bank_of(self.weak, (step.index + 1) * weak)
            batch = self.batcher.batch(
                items + teacher.labelled(self.weak, step.index * weak, weak), bank, step.rng
            )
            self.batcher.swap_cells(batch, strong, self.masked, step.index * len(batch), step.rng)
            return self.batcher.loss(forward, batch, settings.student_lambda)

        def average(step: Step) -> None:
            nonlocal averaged_at
            if settings.averaging is None:
                if run.options.steps:
                    passed = 1 / run.options.steps
                else:
                    passed = step.fraction - (step.fraction if averaged_at is None else averaged_at)
                average_into(teacher.average, student, math.exp(-passed / _MEMORY))
                averaged_at = step.fraction
            elif passes(step, 1) > passes(step):
                average_into(teacher.average, student, settings.averaging)

        stage = self._stage("Training the student on points", seconds, settings.student_epochs, self.weak)
        state = nn.ModuleDict({"student": student, "teacher": teacher})
        fit(run, stage, state, rates(student, settings, self.layout), loss_of, average)
        return teacher.average

    def held_out_chips(self) -> list[Chip]:
        """As many as can be read in a small share of the time, or none if those are too few to judge by."""
        deadline, chips = time.monotonic() + self.run.remaining() * 0.03, []
        for sample in [sample for sample in self.run.pool.held_out if sample.fully_masked][:_MOST_CHECKS]:
            if time.monotonic() > deadline:
                break
            chips.append(self.chips.of(sample)[0])
        return chips if len(chips) >= _LEAST_CHECKS else []

    def score(self, network: nn.Module, chips: list[Chip]) -> float:
        return (
            mean_iou(network.eval(), chips, len(self.run.pool.class_ids), self.run.device) if chips else 0.0
        )

    def _stage(self, name: str, seconds: float, epochs: int | None, stream: Stream) -> Stage:
        batch_size = self.layout.batch_size
        steps = math.ceil(epochs * len(stream) / batch_size) if epochs else None
        return Stage(name, seconds, batch_size, steps, max_gradient_norm=1.0)
