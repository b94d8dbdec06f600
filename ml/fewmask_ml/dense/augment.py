"""Augmentation of a whole batch on the device. The host draws the random numbers, so nothing waits."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from fewmask_ml.dense.chips import Outline
from fewmask_ml.dense.levels import Plane
from fewmask_ml.device import Device
from fewmask_ml.masks import Pixels
from fewmask_ml.training.survey import UPRIGHT_TILT

View: TypeAlias = NDArray[np.float64]
"""2 x 3: from a place in the augmented image to its place in the chip, both from -1 to 1."""

_TO_YIQ = np.array([[0.299, 0.587, 0.114], [0.596, -0.274, -0.322], [0.211, -0.523, 0.312]])


@dataclass(frozen=True)
class Augmenter:
    device: Device
    strong: bool
    upright: bool

    def view(self, rng: np.random.Generator, keep_axes: bool = False) -> View:
        """`keep_axes` turns by quarters only, which leaves a weak box tight."""
        if not self.strong:
            # The box-guided paper's: half of the images are turned by quarters, or flipped.
            if rng.random() < 0.5:
                return np.eye(2, 3)
            if rng.random() < 0.5:
                return np.column_stack([_turn(int(rng.integers(1, 4)) * math.pi / 2), np.zeros(2)])
            return np.column_stack([np.diag(rng.permutation([1.0, -1.0])), np.zeros(2)])
        angle = 0.0 if self.upright else int(rng.integers(4)) * math.pi / 2
        if not keep_axes and rng.random() < 0.7:
            angle += rng.uniform(-1, 1) * (UPRIGHT_TILT if self.upright else math.pi / 4)
        zoom, stretch = math.exp(rng.uniform(-0.35, 0.25)), math.exp(rng.uniform(-0.15, 0.15))
        linear = _turn(angle) @ np.diag([zoom * stretch * rng.choice([1, -1]), zoom / stretch])
        return np.column_stack([linear, rng.uniform(-0.2, 0.2, 2)])

    def apply(
        self,
        pixels: Sequence[Pixels],
        planes: Sequence[Plane],
        views: Sequence[View],
        rng: np.random.Generator,
    ) -> tuple[Tensor, Tensor]:
        """Images and their label planes, from 0 to 1. Beyond the chip both are 0, and so unknown."""
        send = self.device.send
        images = send(pixels).permute(0, 3, 1, 2) / 255
        colours = send([self._colour(rng).astype(np.float32) for _ in pixels])
        matrices = send([view.astype(np.float32) for view in views])
        with torch.autocast(self.device.place.type, enabled=False):
            grid = functional.affine_grid(matrices, list(images.shape), align_corners=False)
            both = torch.cat([_recolour(images, colours), send(planes) / 255], 1)
            warped = functional.grid_sample(both.contiguous(), grid, align_corners=False)
        return warped[:, :3], warped[:, 3:]

    def _colour(self, rng: np.random.Generator) -> NDArray[np.float64]:
        """3 x 5: a colour matrix, then a brightness offset, then the contrast."""
        if self.strong:
            gain = rng.uniform(0.75, 1.25) * rng.normal(1, 0.05, 3)
            offset, contrast = 0.0, rng.uniform(0.75, 1.25)
            saturation, hue = rng.uniform(0.7, 1.3), rng.uniform(-0.15, 0.15)
        else:
            # MMSegmentation's photometric distortion, each part with probability 0.5.
            drawn = rng.uniform([-32 / 255, 0.5, 0.5, -0.63], [32 / 255, 1.5, 1.5, 0.63])
            offset, scale, saturation, hue = np.where(rng.random(4) < 0.5, drawn, [0, 1, 1, 0])
            gain, contrast = np.full(3, scale), 1.0
        chroma = np.eye(3)
        chroma[1:, 1:] = _turn(hue) * saturation
        matrix = np.diag(gain) @ np.linalg.inv(_TO_YIQ) @ chroma @ _TO_YIQ
        return np.column_stack([matrix, np.full(3, offset), np.full(3, contrast)])


def seen_through(view: View, outline: Outline, size: int) -> Outline:
    """Where an outline in the chip lies in the augmented image."""
    centred = outline * 2 / size - 1 - view[:, 2]
    return np.asarray((centred @ np.linalg.inv(view[:, :2]).T + 1) * size / 2, np.float32)


def _turn(angle: float) -> NDArray[np.float64]:
    return np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])


def _recolour(images: Tensor, colours: Tensor) -> Tensor:
    mixed = torch.einsum("nij,njhw->nihw", colours[..., :3], images) + colours[..., 3, None, None]
    mean = mixed.mean((1, 2, 3), keepdim=True)
    return torch.lerp(mean, mixed, colours[..., 4, None, None]).clamp(0, 1)
