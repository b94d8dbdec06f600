"""One step's loss, playing the part of a person who prompts and then corrects."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from fewmask_ml.device import Device
from fewmask_ml.evaluation.simulation import random_click
from fewmask_ml.geometry import Box, Point, Window
from fewmask_ml.masks import Patch, depth
from fewmask_ml.methods.prompt.examples import Examples
from fewmask_ml.methods.prompt.framing import describe
from fewmask_ml.models.prompt import GRID, SIZE, Answer, Features, PromptNetwork
from fewmask_ml.training.loop import Step

_CLICKED_SHARE = 0.125
_UNNAMED_CLASS_SHARE = 0.4
_BOXLESS_CORRECTIONS = 0.2


def prompting_loss(device: Device, network: PromptNetwork, examples: Examples, step: Step) -> Tensor:
    rng, send = step.rng, device.send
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
