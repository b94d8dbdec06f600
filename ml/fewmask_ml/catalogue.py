"""The training methods, their settings and their slots. Imports no torch.

A method's folder holds `settings` (`Settings` and `PRESETS`), `training` (`train`) and `predictor` (`load`).
"""

from collections.abc import Mapping
from importlib import import_module
from types import ModuleType
from typing import Literal

from pydantic import ValidationError

from fewmask_ml.errors import CannotTrain
from fewmask_ml.options import MethodSettings
from fewmask_ml.weights import DINO_REPOSITORY, SAM_REPOSITORY

Method = Literal["auto", "prompt", "box-guided", "pnl", "automatic", "finder"]
"""`auto` makes a `prompt` model, then an `automatic` one that it teaches."""
ModelKind = Literal["prompt", "box-guided", "pnl", "automatic", "finder"]
Slot = Literal["box", "click", "automatic"]

SLOTS: Mapping[ModelKind, tuple[Slot, ...]] = {
    "prompt": ("box", "click"),
    "box-guided": ("box",),
    "pnl": ("automatic",),
    "automatic": ("automatic",),
    "finder": ("automatic",),
}
"""The slots that each kind of model is a candidate for."""
PRETRAINED: Mapping[ModelKind, tuple[str, ...]] = {"finder": (SAM_REPOSITORY, DINO_REPOSITORY)}
"""The frozen weights that a kind of model needs beside its own."""
EXPORTS_TO_ONNX: tuple[ModelKind, ...] = ("pnl", "automatic")


def method_module(method: Method, part: Literal["settings", "training", "predictor"]) -> ModuleType:
    # The settings that `auto` offers are those of the model that it ends with.
    folder = "automatic" if method == "auto" else method.replace("-", "_")
    return import_module(f"fewmask_ml.methods.{folder}.{part}")


def settings_class(method: Method) -> type[MethodSettings]:
    found: type[MethodSettings] = method_module(method, "settings").Settings
    return found


def presets(method: Method) -> dict[str, Mapping[str, object]]:
    """Each preset's changes to the default settings."""
    return {"default": {}, **method_module(method, "settings").PRESETS}


def resolve_settings(method: Method, preset: str, overrides: Mapping[str, object]) -> MethodSettings:
    known = presets(method)
    if preset not in known:
        raise CannotTrain(f"The method {method} has no preset '{preset}'. Choose from: {', '.join(known)}.")
    try:
        return settings_class(method).model_validate({**known[preset], **overrides})
    except ValidationError as error:
        faults = "; ".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
        names = settings_class(method).model_fields
        choices = f" Its settings are: {', '.join(names)}." if overrides.keys() - names.keys() else ""
        raise CannotTrain(f"Bad settings for {method} ({faults}).{choices}") from error
