"""From the teacher's answer for a weakly labelled chip to the labels that the student is taught."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from fewmask_ml.dense.chips import Chip, Shape
from fewmask_ml.dense.labels import Labels, disc, paint, visible_box
from fewmask_ml.masks import Mask
from fewmask_ml.methods.pnl.formulas import pseudo_label_score
from fewmask_ml.methods.pnl.settings import Settings

Map = NDArray[np.float32]

# A point is sure to lie well inside its object, so its logit should be at least this far above the threshold.
_MARGIN = 1.5
# Further down, the teacher has seen nothing there, and a region would be noise.
_LOWEST_THRESHOLD = -3.5


@dataclass(frozen=True)
class PseudoLabeller:
    settings: Settings
    radii: Sequence[float]
    """A channel each, in chip pixels."""
    thin: Sequence[bool]

    def label(self, chip: Chip, logits: Map) -> Labels:
        """Masks and known background stay. The teacher fills in what the weak labels leave unknown."""
        target, weight = paint(chip, len(self.radii), self.settings.separate)
        size = len(chip.pixels)
        weak = [shape for shape in chip.shapes if shape.cover is None]
        for channel in chip.open_channels | {shape.channel for shape in weak}:
            shapes = [shape for shape in weak if shape.channel == channel]
            if self.settings.guided:
                pseudo, known = self._guided(chip, channel, shapes, logits[channel], target[channel] > 127)
            else:
                pseudo, known = _sigmoid(logits[channel]), np.ones((size, size), bool)
            discs = disc((point for shape in shapes for point in shape.points), self.radii[channel], size)
            score = pseudo_label_score(pseudo, discs) if self.settings.psm else 1.0
            found = pseudo > 0.5
            fill = (weight[channel] == 0) & known & (found | chip.complete)
            if chip.unfinished is not None:
                fill &= found | ~chip.unfinished
            if chip.counted is not None:
                fill &= chip.counted > 0
            target[channel][fill & found] = 255
            weight[channel][fill] = round(255 * score)
        return Labels(target, weight)

    def _guided(
        self, chip: Chip, channel: int, shapes: list[Shape], logits: Map, masked: Mask
    ) -> tuple[Map, Mask]:
        """The region under each point and within each box; and where that can be believed."""
        size = len(logits)
        pseudo, known = np.zeros((size, size), np.float32), np.ones((size, size), bool)
        missed = np.zeros((size, size), bool)
        for shape in shapes:
            if shape.outline is not None:
                box = visible_box(shape, size).slices
                pseudo[box] = np.maximum(pseudo[box], _sigmoid(logits[box]))
                known[box] &= bool((logits[box] > 0).any())
                continue
            if self.thin[channel]:
                # A lower threshold would widen a thin object along its whole length.
                pseudo[_regions_touching(logits > 0, disc(shape.points, 0, size) > 0)] = 1
                pseudo[disc(shape.points, self.radii[channel], size) > 0] = 1
                continue
            near = disc(shape.points, self.radii[channel] / 2, size) > 0
            threshold = min(float(np.median(logits[near])) - _MARGIN, 0.0)
            if threshold < _LOWEST_THRESHOLD:
                missed |= disc(shape.points, self.radii[channel], size) > 0
                continue
            region = _regions_touching(logits > threshold, near)
            pseudo[region] = np.maximum(pseudo, _sigmoid(logits - threshold))[region]
        if channel in chip.open_channels and chip.complete:
            # A thin object is found in pieces, and one that leaves the tile may have its point elsewhere.
            spared = np.full((size, size), self.thin[channel])
            for side, cut in zip(
                (spared[:, 0], spared[0], spared[:, -1], spared[-1]), chip.cut_sides, strict=True
            ):
                side |= cut
            region = _regions_touching((logits > 0) & ~masked, spared)
            pseudo[region] = np.maximum(pseudo, _sigmoid(logits))[region]
        if missed.any():
            # Of an object that the teacher missed only the disc is known, and nothing is surely background.
            pseudo[missed] = 1
            known &= pseudo > 0.5
        return pseudo, known


def _regions_touching(mask: Mask, seeds: Mask) -> Mask:
    count, labels = cv2.connectedComponents(mask.view(np.uint8), connectivity=8)
    numbers, touched = np.asarray(labels, np.int32), np.zeros(count, bool)
    touched[numbers[seeds & mask]] = True
    return touched[numbers]


def _sigmoid(logits: Map) -> Map:
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2), np.float32)
