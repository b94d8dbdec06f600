"""The one training loop: schedule, precision, checkpoints, progress and recovery from out of memory."""

import logging
import math
import time
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import nn

from fewmask_ml.errors import CannotTrain
from fewmask_ml.training.checkpoints import Checkpoint
from fewmask_ml.training.descent import Descent, Groups
from fewmask_ml.training.run import Run

logger = logging.getLogger(__name__)

_REPORT_SECONDS = 1.0
_CHECKPOINT_SECONDS = 45.0
_LEAST_STEPS = 2


@dataclass(frozen=True)
class Step:
    index: int
    fraction: float
    """How much of the stage is done, from 0 to 1."""
    batch_size: int
    rng: np.random.Generator
    """Seeded by the run, stage and step, as is torch's generator, so that a resumed run draws the same."""


@dataclass(frozen=True)
class Stage:
    name: str
    """Shown to the user, and unique in a run."""
    seconds: float
    batch_size: int
    max_steps: int | None = None
    """The stage ends at this step or at `seconds`, whichever is first, and the rate decays to that end."""
    warmup_steps: int = 15
    warmup_from: float = 0.0
    """The first step's share of the full rate."""
    decay_power: float = 0.9
    weight_decay: float = 0.01
    max_gradient_norm: float | None = None


def fit(
    run: Run,
    stage: Stage,
    state: nn.Module,
    groups: Groups,
    loss_of: Callable[[Step], torch.Tensor],
    after_step: Callable[[Step], None] | None = None,
) -> None:
    """Trains `groups` (parameters, peak rate) with AdamW. `state` is all that a checkpoint must hold.

    `loss_of` runs under autocast. The caller puts modules on the device, and in training mode.
    """
    descent = Descent(run.device, groups, stage.weight_decay, stage.max_gradient_norm)
    checkpoint = Checkpoint(run.options.checkpoint_dir, stage.name, state, descent.optimizer)
    index, fraction = checkpoint.restore()
    first_index, resumed_at, batch_size = index, fraction, stage.batch_size
    started = reported = saved = time.monotonic()
    ends = started + min(stage.seconds, run.remaining())
    losses: list[torch.Tensor] = []
    may_compile = run.device.is_cuda
    run.report(stage.name)

    while fraction < 1:
        rng = np.random.default_rng([run.options.seed, zlib.crc32(stage.name.encode()), index])
        torch.manual_seed(int(rng.integers(2**62)))
        step = Step(index, fraction, batch_size, rng)
        try:
            with torch.compiler.set_stance("default" if may_compile else "force_eager"):
                losses.append(descent.step(partial(loss_of, step), lr_scale(stage, index, fraction)))
        except RuntimeError as error:
            if not isinstance(error, torch.OutOfMemoryError):
                if not may_compile:
                    raise
                # Compiling is the likeliest cause, as with no C compiler. Any other fails again at once.
                logger.warning("A step failed, so training goes on in eager PyTorch.", exc_info=True)
            elif batch_size == 1:
                raise CannotTrain("Out of memory on one image. Choose a smaller encoder or size.") from error
            else:
                batch_size //= 2
            # Compiling for a smaller batch would take minutes, and more memory.
            may_compile = False
            descent.forget_failed_step()
            continue
        if after_step:
            after_step(step)

        index, now = index + 1, time.monotonic()
        if index == first_index + 1:
            # The first step also compiles and fills caches, which must not use up the warm-up.
            started = now
        if run.options.steps:
            fraction = index / run.options.steps
        else:
            by_clock = resumed_at + (1 - resumed_at) * (now - started) / max(ends - started, 1e-6)
            fraction = max(min(by_clock, index / _LEAST_STEPS), index / (stage.max_steps or math.inf))
        if now - reported >= _REPORT_SECONDS or fraction >= 1:
            # The only point at which the loop waits for a GPU.
            run.report(stage.name, index, _mean_loss(losses))
            reported, losses = now, []
        # A stage shorter than the interval is cheaper to repeat than to save, and so are its last seconds.
        nearly_done = fraction < 1 and not run.options.steps and ends - now < _CHECKPOINT_SECONDS / 3
        if now - (saved if fraction < 1 else started) >= _CHECKPOINT_SECONDS and not nearly_done:
            checkpoint.save(index, fraction)
            saved = time.monotonic()
    run.steps_taken[stage.name] = index


def lr_scale(stage: Stage, index: int, fraction: float) -> float:
    """Linear warm-up, then polynomial decay to zero at the stage's end."""
    if stage.max_steps and fraction <= index / stage.max_steps:
        # On schedule by steps, the decay starts where the warm-up ends.
        fraction = max(index - stage.warmup_steps, 0) / max(stage.max_steps - stage.warmup_steps, 1)
    # A stage that the clock cuts short must not spend itself on warming up.
    warmed = min(max(index / max(stage.warmup_steps, 1), fraction / 0.15), 1.0)
    return float((stage.warmup_from + (1 - stage.warmup_from) * warmed) * (1 - fraction) ** stage.decay_power)


def _mean_loss(losses: list[torch.Tensor]) -> float:
    mean = float(torch.stack(losses).float().mean())
    if not math.isfinite(mean):
        raise CannotTrain("The loss stopped being a number. Train again with a lower learning rate.")
    return mean
