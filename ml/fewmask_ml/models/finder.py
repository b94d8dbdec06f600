"""The finder's head: a few small layers on frozen features, which learn in seconds."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from fewmask_ml.models.frozen import CHANNELS

_WIDTHS = (32, 48, 64)


def _mix(width: int, dilation: int = 1) -> nn.Module:
    return nn.Sequential(nn.ReLU(), nn.Conv2d(width, width, 3, padding=dilation, dilation=dilation))


def _doubled(maps: Tensor) -> Tensor:
    return functional.interpolate(maps, scale_factor=2.0, mode="bilinear")


class FinderHead(nn.Module):
    """Gives a logit for each class, and one more for objects' cores, which tell them apart.

    All maps are batch x channels x rows x columns.
    """

    def __init__(self, classes: int) -> None:
        super().__init__()
        fine, middle, coarse = _WIDTHS
        self.narrow = nn.ModuleList(nn.Conv2d(a, b, 1) for a, b in zip(CHANNELS, _WIDTHS, strict=True))
        self.context = nn.ModuleList([_mix(coarse), _mix(coarse, 2)])
        self.rough = nn.Conv2d(coarse, classes + 1, 1)
        self.to_middle, self.middle = nn.Conv2d(coarse, middle, 1), _mix(middle)
        self.to_fine, self.fine = nn.Conv2d(middle, fine, 1), _mix(fine)
        self.texture = nn.Conv2d(3, fine, 8, 4, 2)
        self.detail = nn.Conv2d(fine, 16 * (classes + 1), 1)
        with torch.no_grad():
            # It starts by answering "background", as most pixels are, with no pattern to unlearn.
            self.rough.get_parameter("bias").fill_(-2)
            for parameter in self.detail.parameters():
                parameter.zero_()

    def survey(self, coarse: Tensor) -> tuple[Tensor, Tensor]:
        """The cheap part, at stride 16: what `outline` needs, and rough logits."""
        seen = self.narrow[2](coarse)
        for layer in self.context:
            seen = seen + layer(seen)
        seen = seen.relu()
        return self.to_middle(seen), self.rough(seen)

    def outline(self, pixels: Tensor, fine: Tensor, middle: Tensor, seen: Tensor, rough: Tensor) -> Tensor:
        """Logits for each pixel, of a whole tile or of any part of it. `pixels` run from 0 to 255."""
        middle = self.narrow[1](middle) + _doubled(seen)
        middle = (middle + self.middle(middle)).relu()
        fine = self.narrow[0](fine) + self.texture(pixels / 64 - 2) + _doubled(self.to_fine(middle))
        detail = functional.pixel_shuffle(self.detail((fine + self.fine(fine)).relu()).contiguous(), 4)
        return detail + functional.interpolate(rough.contiguous(), scale_factor=16.0, mode="bilinear")

    def forward(self, pixels: Tensor, features: Sequence[Tensor]) -> Tensor:
        fine, middle, coarse = features
        return self.outline(pixels, fine, middle, *self.survey(coarse))
