"""The teacher of PNL's second stage: a moving average of the student, and the source of pseudo-labels."""

from collections.abc import Sequence
from copy import deepcopy
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from fewmask_ml.cache import ByteCache
from fewmask_ml.dense.chips import Chip
from fewmask_ml.dense.labels import Labels, paint
from fewmask_ml.dense.stream import Stream
from fewmask_ml.device import Device
from fewmask_ml.methods.pnl.pseudo_labels import Map, PseudoLabeller
from fewmask_ml.models.segmenters import Mirrored

_CACHE_BYTES = 1000 << 20
# A GPU is waited for once a block, not once a step.
_GPU_BLOCK = 64
_FORWARD_CHIPS = 4


class Teacher(nn.Module):
    """Labels come from a copy that is fixed for a round, so they can be made when first needed."""

    round: Tensor

    def __init__(self, network: nn.Module, labeller: PseudoLabeller, device: Device) -> None:
        super().__init__()
        self.average = deepcopy(network).requires_grad_(False).eval()
        self.fixed = deepcopy(self.average)
        self.register_buffer("round", torch.tensor(0))
        self._labeller, self._device = labeller, device
        self._labels = self._no_labels()

    def start_round(self, number: int) -> None:
        if number != int(self.round):
            self.fixed.load_state_dict(self.average.state_dict())
            self.round.fill_(number)
            self._labels = self._no_labels()

    def labelled(self, stream: Stream, start: int, count: int) -> list[tuple[Chip, Labels]]:
        chips = [stream.at(position) for position in range(start, start + count)]
        if self._device.is_cuda and any(chip.key not in self._labels for chip in chips):
            ahead = {(chip := stream.at(start + offset)).key: chip for offset in range(_GPU_BLOCK)}
            self._label([chip for key, chip in ahead.items() if key not in self._labels])
        return [(chip, self._labels.get(chip.key, lambda: self._label([chip])[0])) for chip in chips]  # noqa: B023

    def _label(self, chips: Sequence[Chip]) -> list[Labels]:
        network = Mirrored(self.fixed) if self._labeller.settings.guided else self.fixed
        return [
            self._labels.get(chip.key, partial(self._labeller.label, chip, logits))
            for chip, logits in zip(chips, answer(network, chips, self._device), strict=True)
        ]

    @staticmethod
    def _no_labels() -> ByteCache[Labels]:
        return ByteCache(_CACHE_BYTES, lambda labels: 2 * labels.target.nbytes)


@torch.no_grad()
def answer(network: nn.Module, chips: Sequence[Chip], device: Device) -> Map:
    """Logits, chips x channels x size x size."""
    images = device.send([chip.pixels for chip in chips]).permute(0, 3, 1, 2) / 255
    with device.autocast():
        logits: Map = torch.cat([network(part) for part in images.split(_FORWARD_CHIPS)]).cpu().numpy()
    return logits


def mean_iou(network: nn.Module, chips: Sequence[Chip], classes: int, device: Device) -> float:
    """Over chips with every label known."""
    scores = []
    for chip, logits in zip(chips, answer(network, chips, device), strict=True):
        target, weight = paint(chip, classes)
        found, true = (logits[:classes] > 0) & (weight > 0), (target > 127) & (weight > 0)
        scores.append(((found & true).sum() + 1) / ((found | true).sum() + 1))
    return float(np.mean(scores))
