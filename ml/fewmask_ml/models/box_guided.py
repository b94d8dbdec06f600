"""The box-guided network: an encoder whose four outputs are gated by the box, and a U-Net decoder."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from fewmask_ml.dense.settings import Layout
from fewmask_ml.models.encoders import Encoder, convolution, logit_head


class Gate(nn.Module):
    """features x sigmoid(conv3x3(box mask resized to them)): the paper's equations 2 and 3."""

    def __init__(self) -> None:
        super().__init__()
        self.convolution = nn.Conv2d(1, 1, 3, padding=1)

    def open_inside(self) -> None:
        """Lets 95% through inside the box and 5% outside. A random gate takes long to tell them apart."""
        weight = torch.zeros(1, 1, 3, 3)
        weight[..., 1, 1] = 6
        self.convolution.load_state_dict({"weight": weight, "bias": torch.tensor([-3.0])})

    def forward(self, features: Tensor, boxes: Tensor) -> Tensor:
        resized = functional.adaptive_avg_pool2d(boxes, (features.shape[2], features.shape[3]))
        gate: Tensor = self.convolution(resized).sigmoid()
        return features * gate.to(features.dtype)


class Decoder(nn.Module):
    """The encoder's maps and an N x 1 x H x W box mask to N x classes x H x W logits."""

    def __init__(self, channels: Sequence[int], width: int, classes: int) -> None:
        super().__init__()
        widths = [width, width // 2, width // 4, width // 8]
        skips = [*channels[2::-1], 0]
        self.gates = nn.ModuleList(Gate() for _ in channels)
        self.blocks = nn.ModuleList(
            nn.Sequential(convolution(below + skip, outputs), convolution(outputs, outputs))
            for below, skip, outputs in zip([channels[3], *widths[:3]], skips, widths, strict=True)
        )
        self.head = logit_head(widths[3], classes)

    def forward(self, features: Sequence[Tensor], boxes: Tensor) -> Tensor:
        gated = [gate(each, boxes) for gate, each in zip(self.gates, features, strict=True)]
        decoded = gated.pop()
        for block in self.blocks:
            if gated:
                skip = gated.pop()
                decoded = torch.cat([functional.interpolate(decoded, skip.shape[2:]), skip], 1)
            else:
                decoded = functional.interpolate(decoded, scale_factor=2)
            decoded = block(decoded)
        logits: Tensor = functional.interpolate(self.head(decoded).float(), boxes.shape[2:], mode="bilinear")
        return logits


class BoxGuided(nn.Module):
    """The gates act on the encoder's outputs, so one encoding serves every box of an image."""

    def __init__(self, layout: Layout, classes: int, weights: Path | None = None) -> None:
        super().__init__()
        self.encoder = Encoder(layout.encoder, weights)
        self.decoder = Decoder(self.encoder.channels, layout.decoder_width, classes)

    def open_gates(self) -> None:
        for gate in self.decoder.modules():
            if isinstance(gate, Gate):
                gate.open_inside()

    def forward(self, images: Tensor, boxes: Tensor) -> Tensor:
        logits: Tensor = self.decoder(self.encoder(images), boxes)
        return logits
