"""PNL's batches, with both mixups, and the loss that teacher and student share."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from fewmask_ml.dense.augment import Augmenter
from fewmask_ml.dense.chips import Chip
from fewmask_ml.dense.labels import Labels, disc, paint
from fewmask_ml.dense.losses import pixel_loss
from fewmask_ml.dense.stream import Stream
from fewmask_ml.geometry import Point
from fewmask_ml.masks import Pixels
from fewmask_ml.methods.pnl.formulas import mirror_loss, mix_discs, neighborhood_loss, swap_cell
from fewmask_ml.methods.pnl.settings import Settings

Bank = dict[int, list[tuple[Chip, Point]]]
"""Each channel's point neighborhoods."""

_BANK_CHIPS = 48
_BANK_SHAPES = 32


@dataclass(frozen=True)
class Batcher:
    settings: Settings
    augmenter: Augmenter
    radii: Sequence[float]
    """A class each, in chip pixels."""

    def painted(self, chips: Sequence[Chip]) -> list[tuple[Chip, Labels]]:
        return [(chip, paint(chip, len(self.radii), self.settings.separate)) for chip in chips]

    def batch(self, items: Sequence[tuple[Chip, Labels]], bank: Bank, rng: np.random.Generator) -> Tensor:
        """N x channels x size x size: the image, the targets, the weights, the discs and what counts."""
        pixels = [self._mixed(chip, bank, rng) for chip, _ in items]
        planes = [np.concatenate([*labels, self._discs(chip)]) for chip, labels in items]
        views = [self.augmenter.view(rng) for _ in items]
        return torch.cat(self.augmenter.apply(pixels, planes, views, rng), 1)

    def swap_cells(
        self, batch: Tensor, first: int, masked: Stream, start: int, rng: np.random.Generator
    ) -> None:
        """PVRMxp on the batch from `first` on. A cell brings its labels, so `s` and the discs stop there."""
        if not self.settings.pvrmxp:
            return
        chosen = [index for index in range(first, len(batch)) if rng.random() < self.settings.pvrmxp_share]
        if chosen:
            donors = self.batch(self.painted([masked.at(start + index) for index in chosen]), {}, rng)
            for index, donor in zip(chosen, donors, strict=True):
                swap_cell(batch, index, donor, int(rng.integers(9)))

    def loss(self, network: Callable[[Tensor], Tensor], batch: Tensor, pixel_share: float) -> Tensor:
        """lambda x L_pxl + (1 - lambda) x L_pn + L_cs. The weights carry the pseudo-labels' scores."""
        settings, classes = self.settings, len(self.radii)
        outputs = classes + settings.separate
        images, target, weight, discs, counted = batch.split([3, outputs, outputs, classes, 1], 1)
        both = network(torch.cat([images, images.flip(3)]) if settings.mirror_weight else images)
        logits = both[: len(images)]
        loss = pixel_share * pixel_loss(logits, target, weight, settings.dice_weight)
        if settings.pns:
            loss = loss + (1 - pixel_share) * neighborhood_loss(logits[:, :classes].sigmoid(), discs)
        if settings.mirror_weight:
            mirrored = both[len(images) :].sigmoid()
            loss = loss + settings.mirror_weight * mirror_loss(logits.sigmoid(), mirrored, counted)
        return loss

    def _discs(self, chip: Chip) -> np.ndarray:
        """Each class's discs, then the pixels that count."""
        size = len(chip.pixels)
        planes = np.zeros((len(self.radii) + 1, size, size), np.uint8)
        planes[-1] = 255
        for channel in {shape.channel for shape in chip.shapes}:
            points = (point for shape in chip.shapes if shape.channel == channel for point in shape.points)
            planes[channel] = disc(points, self.radii[channel], size)
        return planes if chip.counted is None else planes & chip.counted

    def _mixed(self, chip: Chip, bank: Bank, rng: np.random.Generator) -> Pixels:
        if not self.settings.pnmxp or rng.random() >= self.settings.pnmxp_share:
            return chip.pixels
        pixels = chip.pixels.copy()
        for shape in chip.shapes:
            donors = [entry for entry in bank.get(shape.channel, ()) if entry[0].key != chip.key]
            for point in shape.points if donors else ():
                donor, source = donors[rng.integers(len(donors))]
                mix_discs(
                    pixels, point, donor.pixels, source, round(self.radii[shape.channel]), rng.beta(1, 1)
                )
        return pixels


def bank_of(stream: Stream, end: int) -> Bank:
    """The neighborhoods of the chips just before `end`. They are cached already, whatever the pool's size."""
    bank: Bank = defaultdict(list)
    for position in range(max(end - min(len(stream), _BANK_CHIPS), 0), end):
        chip = stream.at(position)
        for shape in chip.shapes[:_BANK_SHAPES]:
            bank[shape.channel].extend((chip, point) for point in shape.points[:1])
    return bank
