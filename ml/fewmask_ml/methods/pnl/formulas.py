"""The losses, score, mixups and moving average of point-neighborhood learning."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.optim.swa_utils import get_ema_multi_avg_fn

from fewmask_ml.dense.levels import Plane
from fewmask_ml.geometry import Point, Window
from fewmask_ml.masks import Pixels


def neighborhood_loss(predicted: Tensor, discs: Tensor) -> Tensor:
    """PNS: sum(N x |1 - p|) / sum(N) for each image, averaged over the images that have a disc."""
    area = discs.sum((1, 2, 3))
    each = (discs * (1 - predicted).abs()).sum((1, 2, 3)) / area.clamp(min=1e-6)
    loss: Tensor = each.sum() / (area > 0).sum().clamp(min=1)
    return loss


def mirror_loss(predicted: Tensor, predicted_for_mirrored: Tensor, counted: Tensor) -> Tensor:
    """The mean squared difference from the un-mirrored prediction for the mirrored input."""
    squares = (predicted - predicted_for_mirrored.flip(3)).square() * counted
    return squares.sum() / counted.expand_as(squares).sum().clamp(min=1)


def pseudo_label_score(pseudo_label: NDArray[np.floating], discs: Plane) -> float:
    """PSM: sum(p x [p > 0.5] x N) / sum(N). With no disc there is nothing against the label: 1."""
    inside = pseudo_label[discs > 0]
    return float((inside * (inside > 0.5)).mean()) if inside.size else 1.0


def mix_discs(pixels: Pixels, point: Point, donor: Pixels, source: Point, radius: int, kept: float) -> None:
    """PNMxp, in place: the disc round `point` becomes kept x itself + (1 - kept) x the donor's disc."""
    offsets = np.mgrid[-radius : radius + 1, -radius : radius + 1].reshape(2, -1)
    offsets = offsets[:, (offsets**2).sum(0) <= radius**2]
    here, there = (offsets + np.array([[int(each.y)], [int(each.x)]]) for each in (point, source))
    both = np.concatenate([here, there])
    inside = ((both >= 0) & (both < len(pixels))).all(0)
    to, origin = tuple(here[:, inside]), tuple(there[:, inside])
    pixels[to] = np.rint(kept * pixels[to] + (1 - kept) * donor[origin])


def swap_cell(batch: Tensor, index: int, donor: Tensor, cell: int) -> None:
    """PVRMxp, in place: one cell of a 3 x 3 grid, counted along the rows, comes from `donor`."""
    (row, column), (height, width) = divmod(cell, 3), batch.shape[2:]
    window = Window(
        column * width // 3, row * height // 3, (column + 1) * width // 3, (row + 1) * height // 3
    )
    batch[index, :, *window.slices] = donor[:, *window.slices]


@torch.no_grad()
def average_into(teacher: nn.Module, student: nn.Module, decay: float) -> None:
    """teacher = decay x teacher + (1 - decay) x student, buffers included. Counters are copied."""
    own, other = ([*network.parameters(), *network.buffers()] for network in (teacher, student))
    pairs = list(zip(own, other, strict=True))
    numbers = [pair for pair in pairs if pair[0].is_floating_point()]
    get_ema_multi_avg_fn(decay)([pair[0] for pair in numbers], [pair[1] for pair in numbers], None)
    for counter, source in pairs:
        if not counter.is_floating_point():
            counter.copy_(source)
