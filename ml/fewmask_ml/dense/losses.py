"""Pixel losses over N x channels x H x W. A weight of 0 is an unknown pixel, which counts for nothing."""

from torch import Tensor
from torch.nn import functional


def cross_entropy(logits: Tensor, target: Tensor, weight: Tensor) -> Tensor:
    """The weighted mean over the known pixels. 0 where none is known."""
    total = functional.binary_cross_entropy_with_logits(logits, target, weight, reduction="sum")
    return total / (weight > 0).sum().clamp(min=1)


def dice(logits: Tensor, target: Tensor, weight: Tensor) -> Tensor:
    """1 - Dice for each class in each image that has it, so that a small object counts as a large one."""
    known = weight > 0
    found, true = logits.sigmoid() * known, target * known
    area = true.sum((2, 3))
    each = 1 - (2 * (found * true).sum((2, 3)) + 1) / (found.sum((2, 3)) + area + 1)
    present = area >= 1
    trust = (weight * target).sum((2, 3)) / area.clamp(min=1)
    loss: Tensor = (each * trust * present).sum() / present.sum().clamp(min=1)
    return loss


def pixel_loss(logits: Tensor, target: Tensor, weight: Tensor, dice_weight: float) -> Tensor:
    loss = cross_entropy(logits, target, weight)
    return loss + dice_weight * dice(logits, target, weight) if dice_weight else loss
