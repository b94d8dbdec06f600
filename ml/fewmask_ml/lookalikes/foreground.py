"""Which pixels belong to things like the examples: a linear classifier, fitted to this one picture."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from fewmask_ml.masks import Mask
from fewmask_ml.methods.finder.encoding import Encoded

Plane: TypeAlias = NDArray[np.float32]
STRIDE = 4
_COMPONENTS = (24, 24, 16)
_SAMPLES = 2000
_DECAY = 0.05
_NEWTON_STEPS = 4
_ROUNDS = 2
# In logits. Above this, an unmarked pixel may well be a look-alike, so it is not learnt as background.
_BACKGROUND = -1.5
_RING = 0.3


class Group(NamedTuple):
    """Pixels to learn from. A group's weight is shared among its pixels, however many they are."""

    pixels: Mask
    target: float
    weight: float


def foreground_logits(encoded: Encoded, examples: Mask, size: float) -> Plane:
    """Above zero in things like the `examples`, which are about `size` pixels across.

    At first all else counts as background. Then the classifier learns again from what it was sure of.
    """
    ring = grown(examples, size * _RING) & ~examples
    features = Features(encoded, examples, ring, size)
    logits = features.classify([Group(examples, 1, 1), Group(ring, 0, 1 / 2), Group(~examples, 0, 1 / 2)])
    for _ in range(_ROUNDS):
        found, background = logits > 0, (logits < _BACKGROUND) & ~examples
        near = grown(found, size * _RING)
        positive = [Group(each, 1, 1 / 2) for each in (examples, found)]
        negative = [Group(each, 0, 1 / 3) for each in (ring & ~found, background & near, background & ~near)]
        logits = features.classify(positive + negative)
    return logits - _best_level(logits, examples, ring)


def grown(mask: Mask, reach: float) -> Mask:
    return np.asarray(cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, 3) <= max(reach, 1))


def _best_level(logits: Plane, examples: Mask, ring: Mask) -> np.float32:
    """The threshold that best gives the examples' outlines. A look-alike beside one does not count."""
    inside = logits[examples]
    outside = logits[ring & (logits < np.median(inside))]
    levels = np.linspace(-3, 1.5, 19, dtype=np.float32)
    ious = [
        np.count_nonzero(inside > each) / (inside.size + np.count_nonzero(outside > each)) for each in levels
    ]
    return np.float32(levels[np.argmax(ious)])


class Features:
    """Standardised channels: the encoders' main components at `STRIDE`, and colours at every pixel."""

    def __init__(self, encoded: Encoded, examples: Mask, around: Mask, size: float) -> None:
        self._shape = examples.shape
        self._rng = np.random.default_rng(0)
        maps = [_reduced(each, count, examples) for each, count in zip(encoded[1:], _COMPONENTS, strict=True)]
        self.deep = torch.cat(
            [functional.interpolate(m, maps[0].shape[2:], mode="bilinear") for m in maps], 1
        )[0]
        self.colours = _colours(encoded.pixels.numpy(), examples, around, size)

    def classify(self, groups: Sequence[Group]) -> Plane:
        """Each pixel's logit, from a logistic regression."""
        rows, targets, weights = self._sample(groups)
        decay = torch.eye(rows.shape[1]) * _DECAY
        decay[-1, -1] = 1e-6
        fitted = torch.zeros(rows.shape[1])
        for _ in range(_NEWTON_STEPS):
            chances = (rows @ fitted).sigmoid()
            slope = rows.T @ (weights * (chances - targets)) + decay @ fitted
            curve = (rows.T * (weights * chances * (1 - chances))) @ rows + decay
            fitted -= torch.linalg.solve(curve, slope)
        return self._apply(fitted)

    def _sample(self, groups: Sequence[Group]) -> tuple[Tensor, Tensor, Tensor]:
        places, targets, weights = [], [], []
        for group in groups:
            chosen = np.flatnonzero(group.pixels)
            if chosen.size > _SAMPLES:
                chosen = self._rng.choice(chosen, _SAMPLES)
            places.append(chosen)
            targets.append(np.full(chosen.size, group.target))
            weights.append(np.full(chosen.size, group.weight / max(chosen.size, 1)))
        y, x = (torch.from_numpy(each) for each in np.divmod(np.concatenate(places), self._shape[1]))
        grid = torch.stack([(x + 0.5) / self._shape[1], (y + 0.5) / self._shape[0]], 1) * 2 - 1
        deep = functional.grid_sample(
            self.deep[None], grid[None, None], padding_mode="border", align_corners=False
        )
        rows = torch.cat([deep[0, :, 0], self.colours[:, y, x], torch.ones(1, len(x))]).T
        target, weight = (torch.from_numpy(np.concatenate(each)).float() for each in (targets, weights))
        return rows, target, weight

    def _apply(self, fitted: Tensor) -> Plane:
        deep, colours, bias = fitted.split([len(self.deep), len(self.colours), 1])
        coarse = cv2.resize(torch.tensordot(deep, self.deep, 1).numpy(), self._shape[::-1])
        return np.asarray(coarse + (torch.tensordot(colours, self.colours, 1) + bias).numpy(), np.float32)


def _reduced(encoded: Tensor, count: int, examples: Mask) -> Tensor:
    """1 x (`count` + 1) x rows x columns: the main components, and each cell's likeness to the examples."""
    rows, columns = encoded.shape[:2]
    cells = encoded.flatten(0, 1)
    some = cells[:: len(cells) // 1500 | 1].float()
    mean = some.mean(0)
    some -= mean
    shares = cv2.resize(examples.astype(np.float32), (columns, rows), interpolation=cv2.INTER_AREA).ravel()
    covered = torch.from_numpy(np.flatnonzero(shares))
    typical = torch.from_numpy(shares)[covered].square() @ (cells[covered].float() - mean)
    # Subspace iteration from a fixed start, so that a request always gets the same answer.
    axes = torch.randn(some.shape[1], count, generator=torch.Generator().manual_seed(0))
    for _ in range(3):
        axes = torch.linalg.qr(some.T @ (some @ axes)).Q
    parts = []
    for part in cells.split(16384):
        centred = part.float() - mean
        parts.append(
            torch.cat([centred @ axes, (centred @ typical / centred.norm(dim=1).clamp(1))[:, None]], 1)
        )
    reduced = torch.cat(parts)
    spread = reduced.std(0, correction=0).clamp(1e-3)
    spread[:count] = spread[:count].square().mean().sqrt()
    return (reduced / spread).T.reshape(1, -1, rows, columns)


def _colours(pixels: NDArray[np.uint8], examples: Mask, around: Mask, size: float) -> Tensor:
    """Colours, and how far each pixel stands out from its neighbourhood in the way that the examples do."""
    colours = cv2.GaussianBlur(pixels.astype(np.float32), (0, 0), max(size / 24, 0.6))
    inside = colours[examples].mean(0)
    outside = np.median(colours[around], 0) if around.any() else inside
    difference = inside - outside
    tone = (colours - outside) @ (difference / max(difference @ difference, 25))
    near = np.ones((round(size / 2) | 1,) * 2, np.uint8)
    high, low = (cv2.blur(each(tone, near), near.shape) for each in (cv2.dilate, cv2.erode))
    planes = np.stack(
        [
            *np.moveaxis(colours, 2, 0) / 64,
            3 * np.tanh(1.5 * tone),
            4 * (tone - (high + low) / 2) / (high - low + 0.3),
            np.sqrt(np.square(colours - inside).sum(2) / max(difference @ difference, 25)).clip(0, 2),
        ]
    ).astype(np.float32)
    return torch.from_numpy(planes - planes.mean((1, 2), keepdims=True))
