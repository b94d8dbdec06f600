"""Tunes SAM on the project's masks, playing the part of a person who prompts and then corrects."""

import math
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from fewmask_ml.evaluation.simulation import random_click
from fewmask_ml.geometry import Box, Point, Window
from fewmask_ml.masks import Patch, depth
from fewmask_ml.methods.prompt.examples import Examples
from fewmask_ml.methods.prompt.framing import describe
from fewmask_ml.methods.prompt.settings import Settings
from fewmask_ml.models.prompt import GRID, SIZE, Answer, Features, PromptNetwork
from fewmask_ml.models.sam import load_stock_weights
from fewmask_ml.saved import ModelInfo, save_model
from fewmask_ml.training.loop import Stage, Step, fit
from fewmask_ml.training.run import Run
from fewmask_ml.weights import SAM_REPOSITORY

_SAVING_SECONDS = 1.5
_FROZEN_BLOCKS = 3
_NEW_LAYER_RATE = 5e-3
_VARIETY_FOR_FULL_RATE = 100
_GENTLEST = 0.25
_MOST_EPOCHS = 400
_CLICKED_SHARE = 0.125
_UNNAMED_CLASS_SHARE = 0.4
_BOXLESS_CORRECTIONS = 0.2


def train(run: Run, settings: Settings, out_dir: Path) -> Path:
    examples = Examples(run.pool)
    network = PromptNetwork(len(run.pool.class_ids), examples.framing.detail)
    load_stock_weights(network.sam, run.pretrained(SAM_REPOSITORY))
    network.to(run.device.place, memory_format=torch.channels_last)  # type: ignore[call-overload]

    batch_size = settings.batch_size or (16 if run.device.is_cuda else 4)
    stage = Stage(
        "Tuning the prompt model",
        run.remaining() - _SAVING_SECONDS,
        batch_size,
        max_steps=max(_MOST_EPOCHS * len(examples) // batch_size, 100),
        warmup_steps=10,
        decay_power=1.0,
    )
    # At the full rates, a handful of images would be learnt by heart at the cost of what SAM knows.
    gentleness = min(max(math.sqrt(examples.variety / _VARIETY_FOR_FULL_RATE), _GENTLEST), 1.0)
    groups = [(group, rate * gentleness) for group, rate in _groups(network, settings)]
    # The class head reads detached features, so its speed cannot harm the masks.
    groups.append((list(network.classify.parameters()), _NEW_LAYER_RATE))
    fit(run, stage, network, groups, lambda step: _loss(run, network, examples, step))
    info = ModelInfo(
        method="prompt",
        class_ids=list(run.pool.class_ids),
        settings={**settings.model_dump(), **examples.framing.model_dump(), "batch_size": batch_size},
        training=run.record(),
    )
    return save_model(out_dir, info, network)


def _groups(network: PromptNetwork, settings: Settings) -> list[tuple[list[nn.Parameter], float]]:
    sam = network.sam
    backbone = sam.vision_encoder.backbone
    backbone.requires_grad_(False)
    backbone.blocks[_FROZEN_BLOCKS:].requires_grad_(True)
    decoder = [each for name, each in sam.named_parameters() if ".backbone." not in name]
    added = [each for name, each in network.named_parameters() if not name.startswith(("sam.", "classify."))]
    return [
        (list(backbone.parameters()), settings.encoder_rate),
        (decoder, settings.decoder_rate),
        (added, _NEW_LAYER_RATE),
    ]


def _loss(run: Run, network: PromptNetwork, examples: Examples, step: Step) -> Tensor:
    rng, send = step.rng, run.device.send
    # Counting through the batches spreads the clicked examples evenly.
    first = step.index * step.batch_size
    batch = [
        examples.draw(rng, clicked=(first + offset) * _CLICKED_SHARE % 1 < _CLICKED_SHARE)
        for offset in range(step.batch_size)
    ]
    labels = send([each.labels.transpose(2, 0, 1) for each in batch]).float().contiguous() / 255
    truth, counted = labels[:, :1], 1 - labels[:, 1:]
    channels = send([each.channel for each in batch])
    named = (channels + 1) * send(list(rng.random(len(batch)) > _UNNAMED_CLASS_SHARE))
    features = network.encode(send([each.pixels for each in batch]))

    def ask(seen: Features, boxes: list[Box | None], previous: Tensor | None) -> Answer:
        shown = [None] * len(batch) if previous is None else _shrunk(previous, GRID)[:, 0].cpu().numpy()
        described = [
            describe(box, each.points, mask) for box, each, mask in zip(boxes, batch, shown, strict=True)
        ]
        tokens, hints = (send(part) for part in zip(*described, strict=True))
        return network.decode(seen, tokens, hints.contiguous(memory_format=torch.channels_last), named)

    answer = ask(features, [each.box for each in batch], None)
    loss = _mask_loss(answer, truth, counted)
    unnamed = (named == 0).float()
    loss = (
        loss
        + (functional.cross_entropy(answer.class_logits, channels, reduction="none") * unnamed).mean() / 10
    )

    boxes = [each.box if rng.random() > _BOXLESS_CORRECTIONS else None for each in batch]
    # Only the last of a few corrections is learnt from, which keeps the step short.
    for rounds_left in reversed(range(1 + (rng.random() < 0.3))):
        previous = (answer.logits.detach() > 0).float()
        errors = _shrunk((truth - previous) * counted, 2 * GRID)[:, 0].cpu().numpy()
        for example, error in zip(batch, errors, strict=True):
            example.points.extend(_correction(error, rng))
        with torch.set_grad_enabled(rounds_left == 0):
            answer = ask(features, boxes, previous)
    return loss + _mask_loss(answer, truth, counted) / 2


def _shrunk(masks: Tensor, side: int) -> Tensor:
    return functional.avg_pool2d(masks, masks.shape[-1] // side)


def _correction(error: NDArray[np.float32], rng: np.random.Generator) -> list[Point]:
    """A click near the middle of the largest error, which is above zero where the object was missed."""
    missed, extra = error > 0.5, error < -0.5
    if not (missed | extra).any():
        return []
    positive = bool(depth(missed).max() >= depth(extra).max())
    click = random_click(Patch(0, 0, missed if positive else extra), rng, least_depth=0.75)
    return [Window(0, 0, *error.shape).map_point(click._replace(positive=positive), (SIZE, SIZE))]


def _mask_loss(answer: Answer, truth: Tensor, counted: Tensor) -> Tensor:
    """Cross-entropy and soft IoU, both relative to the object's size, and the error of the expected IoU."""
    pixels = (1, 2, 3)
    predicted = answer.logits.sigmoid() * counted
    size = (truth * counted).sum(pixels)
    shared = (predicted * truth).sum(pixels)
    overlap = (shared + 1) / (predicted.sum(pixels) + size - shared + 1)
    entropy = functional.binary_cross_entropy_with_logits(answer.logits, truth, counted, reduction="none")
    balanced = entropy.sum(pixels) / (2 * size + truth[0].numel() / 8)
    return (balanced + 1 - overlap + (answer.score - overlap.detach()) ** 2).mean()
