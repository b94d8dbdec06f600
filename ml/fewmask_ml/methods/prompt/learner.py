"""Tunes the prompt model in short rounds, each of which goes on from the last."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import torch
from pydantic import JsonValue
from safetensors.torch import load_file
from torch import Tensor

from fewmask_ml.device import Device
from fewmask_ml.inference import Predictor
from fewmask_ml.methods.prompt.examples import Examples
from fewmask_ml.methods.prompt.losses import prompting_loss
from fewmask_ml.methods.prompt.predictor import PromptPredictor, backbone_of
from fewmask_ml.methods.prompt.settings import Settings
from fewmask_ml.methods.prompt.training import default_batch_size, parameter_groups
from fewmask_ml.models.prompt import PromptNetwork
from fewmask_ml.models.sam import load_stock_weights
from fewmask_ml.pool import Pool
from fewmask_ml.saved import WEIGHTS_FILE, ModelInfo, read_info, save_model
from fewmask_ml.training.descent import Descent
from fewmask_ml.training.loop import Stage, Step, lr_scale
from fewmask_ml.weights import SAM_REPOSITORY

_CLASS_LAYERS = ("class_embedding.", "classify.")


class PromptLearner:
    def __init__(self, fetch: Callable[[str], Path], device: Device) -> None:
        self._fetch, self._device = fetch, device
        self._weights: dict[str, Tensor] = {}
        self._class_ids: list[int] = []
        self._settings = Settings()
        self.steps = 0

    def resume(self, folder: Path) -> None:
        """Goes on from a saved prompt model, instead of from stock SAM."""
        info = read_info(folder)
        self._weights, self._class_ids = load_file(folder / WEIGHTS_FILE), info.class_ids
        self._settings = Settings(backbone=backbone_of(info))

    def tune(self, pool: Pool, steps: int) -> Iterator[None]:
        """One round. It yields after each step."""
        examples = Examples(pool)
        self._network, self._framing = (
            self._built(list(pool.class_ids), examples.framing.detail),
            examples.framing,
        )
        descent = Descent(self._device, parameter_groups(self._network, self._settings, examples))
        stage = Stage("", 0, default_batch_size(self._device), steps, warmup_steps=4, decay_power=0.5)
        rng = np.random.default_rng(self.steps)
        for index in range(steps):
            step = Step(self.steps, index / steps, stage.batch_size, rng)
            loss_of = partial(prompting_loss, self._device, self._network, examples, step)
            descent.step(loss_of, lr_scale(stage, index + 1, (index + 1) / (steps + 1)))
            self.steps += 1
            yield
        # Half precision halves what is stored. Rounding here means that the model is judged as it is saved.
        self._network.half().float()
        self._weights = self._network.state_dict()

    def predictor(self) -> Predictor:
        """Of the last round. It is not to be used once the next has begun."""
        return PromptPredictor(self._network, self._framing, self._class_ids, compiled=False)

    def save(self, folder: Path) -> Path:
        settings = {**self._settings.model_dump(), **self._framing.model_dump()}
        training: dict[str, JsonValue] = {"device": str(self._device), "steps": self.steps}
        info = ModelInfo(method="prompt", class_ids=self._class_ids, settings=settings, training=training)
        return save_model(folder, info, self._network, torch.float16)

    def _built(self, class_ids: list[int], detail: int) -> PromptNetwork:
        """With every weight so far that still fits. New classes, or thinner objects, change some layers."""
        network = PromptNetwork(len(class_ids), detail, self._settings.backbone)
        if not self._weights:
            load_stock_weights(network.sam, self._fetch(SAM_REPOSITORY))
        own, same_classes = network.state_dict(), class_ids == self._class_ids
        fitting = {
            name: weight
            for name, weight in self._weights.items()
            if weight.shape == own[name].shape and (same_classes or not name.startswith(_CLASS_LAYERS))
        }
        network.load_state_dict(fitting, strict=False)
        self._weights, self._class_ids = {}, class_ids
        network.to(self._device.place, memory_format=torch.channels_last)  # type: ignore[call-overload]
        return network
