"""One training run: its pool, device and clock."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

import torch
from pydantic import JsonValue
from torch import Tensor, nn

from fewmask_ml.device import Device
from fewmask_ml.options import Progress, TrainOptions
from fewmask_ml.pool import Pool
from fewmask_ml.weights import fetch_weights

# Compiling takes minutes, which only a long stage wins back.
_WORTH_COMPILING_SECONDS = 600


@dataclass(frozen=True)
class Run:
    pool: Pool
    options: TrainOptions
    device: Device
    progress: Callable[[Progress], None]
    """May raise, which ends the run: that is how it is cancelled."""
    started: float
    deadline: float
    """When this method must have saved its model, on the monotonic clock."""
    steps_taken: dict[str, int] = field(default_factory=dict)

    def remaining(self) -> float:
        """Seconds until the deadline."""
        return max(self.deadline - time.monotonic(), 0.0)

    def part(self, seconds: float) -> "Run":
        """The same run with an earlier deadline, for a method that is one part of a longer one."""
        return replace(self, deadline=min(time.monotonic() + seconds, self.deadline), steps_taken={})

    def report(self, stage: str, step: int | None = None, loss: float | None = None) -> None:
        """Call it every few seconds in any long work outside `fit`, so that a cancel is noticed."""
        total, elapsed = self.options.minutes * 60, time.monotonic() - self.started
        self.progress(Progress(stage, min(elapsed / total, 1.0), max(total - elapsed, 0.0), step, loss))

    def pretrained(self, repository: str) -> Path:
        def downloading(done: int, total: int) -> None:
            self.report(f"Downloading {repository}: {done >> 20} of {total >> 20} MB")

        return fetch_weights(repository, self.options.weights_dir, downloading)

    def compiled(self, network: nn.Module, seconds: float) -> Callable[..., Tensor]:
        """What a stage of `seconds` calls for `network`: on a GPU, fused kernels that are launched as one."""
        # The choice of kernels rests on timings, so a run that must be repeatable goes without.
        if not self.device.is_cuda or self.options.steps or seconds < _WORTH_COMPILING_SECONDS:
            return network
        return torch.compile(network, mode="reduce-overhead", dynamic=False)

    def record(self) -> dict[str, JsonValue]:
        """For `ModelInfo.training`."""
        return {
            "seed": self.options.seed,
            "preset": self.options.preset,
            "device": str(self.device),
            "steps": dict(self.steps_taken),
            "seconds": round(time.monotonic() - self.started, 1),
        }
