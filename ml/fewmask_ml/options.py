"""What a caller chooses for a training run, and what it hears back."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, cast, get_args

from pydantic import BaseModel, ConfigDict

from fewmask_ml.errors import FewmaskError

DeviceSetting = Literal["auto", "cpu", "cuda", "mps"]


def device_setting() -> DeviceSetting:
    name, known = os.environ.get("FEWMASK_DEVICE") or "auto", get_args(DeviceSetting)
    if name not in known:
        raise FewmaskError(f"FEWMASK_DEVICE is '{name}'. Set it to one of: {', '.join(known)}.")
    return cast(DeviceSetting, name)


@dataclass(frozen=True)
class TrainOptions:
    minutes: float = 3.0
    """Bounds the whole call, loading and saving included. A resumed run is given what remains."""
    seed: int = 0
    preset: str = "default"
    settings: Mapping[str, object] = field(default_factory=dict)
    """Overrides of the method's settings, applied on top of the preset."""
    steps: int | None = None
    """A fixed number of steps a stage instead of a schedule fitted to the clock: repeatable from the seed."""
    weights_dir: Path | None = None
    """A folder of pretrained weights, used instead of Hugging Face. Empty: `FEWMASK_WEIGHTS_DIR`."""
    checkpoint_dir: Path | None = None
    """Where checkpoints go. A run that finds some there resumes from them."""


@dataclass(frozen=True)
class Progress:
    stage: str
    fraction: float
    """Of the whole run, from 0 to 1."""
    seconds_left: float
    step: int | None = None
    loss: float | None = None
    """The mean since the last report."""


class MethodSettings(BaseModel):
    """Base of each method's settings. Fields carry a description and bounds, which the admin page shows."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)
