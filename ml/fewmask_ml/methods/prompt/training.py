"""Tunes SAM on the project's masks."""

import math
from functools import partial
from pathlib import Path

import torch

from fewmask_ml.backbones import BACKBONES
from fewmask_ml.device import Device
from fewmask_ml.methods.prompt.examples import Examples
from fewmask_ml.methods.prompt.losses import prompting_loss
from fewmask_ml.methods.prompt.settings import Settings
from fewmask_ml.models.prompt import PromptNetwork
from fewmask_ml.models.sam import load_stock_weights
from fewmask_ml.saved import ModelInfo, save_model
from fewmask_ml.training.descent import Groups
from fewmask_ml.training.loop import Stage, fit
from fewmask_ml.training.run import Run

_SAVING_SECONDS = 1.5
_FROZEN_STAGES = 2
_NEW_LAYER_RATE = 5e-3
_MASKS_FOR_FULL_RATE = 100
_LEAST_LR_SCALE = 0.25
_MOST_EPOCHS = 400


def train(run: Run, settings: Settings, out_dir: Path) -> Path:
    examples = Examples(run.pool)
    network = PromptNetwork(len(run.pool.class_ids), examples.framing.detail, settings.backbone)
    load_stock_weights(network.sam, run.pretrained(BACKBONES[settings.backbone].repository))
    network.to(run.device.place, memory_format=torch.channels_last)  # type: ignore[call-overload]

    batch_size = settings.batch_size or default_batch_size(run.device)
    stage = Stage(
        "Tuning the prompt model",
        run.remaining() - _SAVING_SECONDS,
        batch_size,
        max_steps=max(_MOST_EPOCHS * len(examples) // batch_size, 100),
        warmup_steps=10,
        decay_power=1.0,
    )
    groups = parameter_groups(network, settings, examples)
    fit(run, stage, network, groups, partial(prompting_loss, run.device, network, examples))
    info = ModelInfo(
        method="prompt",
        class_ids=list(run.pool.class_ids),
        settings={**settings.model_dump(), **examples.framing.model_dump(), "batch_size": batch_size},
        training=run.record(),
    )
    return save_model(out_dir, info, network)


def default_batch_size(device: Device) -> int:
    return 16 if device.is_cuda else 4


def parameter_groups(network: PromptNetwork, settings: Settings, examples: Examples) -> Groups:
    sam = network.sam
    backbone = sam.vision_encoder.backbone
    backbone.requires_grad_(False)
    backbone.blocks[sum(BACKBONES[network.backbone].blocks[:_FROZEN_STAGES]) :].requires_grad_(True)
    decoder = [each for name, each in sam.named_parameters() if ".backbone." not in name]
    added = [each for name, each in network.named_parameters() if not name.startswith(("sam.", "classify."))]
    # At the full rates, a handful of images would be learnt by heart at the cost of what SAM knows.
    lr_scale = min(max(math.sqrt(examples.masked_count / _MASKS_FOR_FULL_RATE), _LEAST_LR_SCALE), 1.0)
    return [
        (list(backbone.parameters()), settings.encoder_rate * lr_scale),
        (decoder, settings.decoder_rate * lr_scale),
        (added, _NEW_LAYER_RATE * lr_scale),
        # The class head reads detached features, so its speed cannot harm the masks.
        (list(network.classify.parameters()), _NEW_LAYER_RATE),
    ]
