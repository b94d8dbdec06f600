"""Scores finds: how much each is like its nearest example, and unlike those that were dismissed."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from fewmask_ml.lookalikes.foreground import Plane
from fewmask_ml.masks import Patch, depth
from fewmask_ml.methods.finder.encoding import Encoded

Table = NDArray[np.float64]

# What each of `differences` costs, and then what the classifier's confidence earns, in logits.
_COSTS = np.array([2.0, 1.0, 3.0, 10.0, 1.5, 0.3, 1.0])
_CONFIDENCE, _BIAS = 14.0, -7.8
# A find is often dismissed for its outline alone. So only those much nearer to it than to an example lose.
_NEARER, _DISMISSAL = 0.7, 5.0


class Looks(NamedTuple):
    """A row an object."""

    meaning: Table
    """DINOv2's mean features, as unit vectors."""
    texture: Table
    """The same of SAM's."""
    colour: Table
    """L*a*b*, in hundreds."""
    log_area: Table
    plumpness: Table
    """About 1 for a disc, and less for what is thin or ragged."""

    @classmethod
    def of(cls, masks: Sequence[Patch], encoded: Encoded) -> "Looks":
        """`masks` are not empty, and lie in the scaled picture."""
        pixels, middle, coarse = (each.numpy() for each in (encoded.pixels, encoded.middle, encoded.coarse))
        areas = np.array([np.count_nonzero(each.pixels) for each in masks])
        depths = np.array([depth(each.pixels).sum() for each in masks]) / areas
        colours = np.array([[pixels[each.window.slices][each.pixels].mean(0) for each in masks]], np.float32)
        return cls(
            _directions(coarse, 16, masks),
            _directions(middle, 8, masks),
            np.asarray(cv2.cvtColor(colours / 255, cv2.COLOR_RGB2Lab)[0] / 100, np.float64),
            np.log(areas),
            (depths - 0.5) * 3 / np.sqrt(areas / np.pi),
        )

    def rows(self, chosen: slice | list[int]) -> "Looks":
        return Looks(*(each[chosen] for each in self))


def differences(finds: Looks, others: Looks) -> Table:
    """Finds x others x kinds of difference, each from zero up."""
    larger = finds.log_area[:, None] - others.log_area
    colour = finds.colour[:, None] - others.colour
    kinds = [
        1 - finds.meaning @ others.meaning.T,
        1 - finds.texture @ others.texture.T,
        np.abs(colour[..., 0]),
        np.hypot(colour[..., 1], colour[..., 2]),
        np.maximum(-larger, 0),
        np.maximum(larger, 0),
        np.maximum(others.plumpness - finds.plumpness[:, None], 0),
    ]
    return np.stack(kinds, 2)


def scores(
    finds: Sequence[Patch], examples: Sequence[Patch], dismissed: set[int], encoded: Encoded, logits: Plane
) -> Table:
    """From 0 to 1, for each find. `dismissed` are indices of finds."""
    looks = Looks.of([*finds, *examples], encoded)
    found, known = looks.rows(slice(len(finds))), looks.rows([*range(-len(examples), 0), *dismissed])
    distances = np.concatenate(
        [differences(found.rows(slice(n, n + 256)), known) @ _COSTS for n in range(0, len(finds), 256)]
    )
    nearest = distances[:, : len(examples)].min(1)
    confidence = np.array([_chance(logits[each.window.slices][each.pixels]).mean() for each in finds])
    likeness = _BIAS + _CONFIDENCE * confidence - nearest
    if dismissed:
        nearness = distances[:, len(examples) :].min(1) / np.maximum(_NEARER * nearest, 1e-6)
        likeness += _DISMISSAL * np.log(nearness.clip(1e-3, 1))
    return _chance(likeness)


def _chance(logits: NDArray[np.floating]) -> Table:
    return np.asarray((1 + np.tanh(logits / 2)) / 2, np.float64)


def _directions(features: NDArray[np.int8], stride: int, masks: Sequence[Patch]) -> Table:
    """How each mask's features differ from the picture's mean."""
    cells, means = features.reshape(-1, features.shape[2]), []
    for mask in masks:
        y, x = np.nonzero(mask.pixels)
        covered, counts = np.unique(
            (y + mask.y) // stride * features.shape[1] + (x + mask.x) // stride, return_counts=True
        )
        means.append((counts / y.size).astype(np.float32) @ cells[covered])
    centred = np.array(means) - cells[:: len(cells) // 1500 | 1].mean(0, np.float32)
    return np.asarray(centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-6))
