"""Networks that segment with no prompt: PNL's four, and a light U-Net for short schedules."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from fewmask_ml.dense.settings import Layout
from fewmask_ml.models.encoders import Encoder, Normalise, convolution, logit_head

_MULTIPLE = 32
_ENCODER_STRIDES = {"deeplabv3plus": 16, "pspnet": 8}
_VGG16 = ((3, 64, 64), (64, 128, 128), (128, 256, 256, 256), (256, 512, 512, 512), (512, 512, 512, 512))


class Segmenter(nn.Module):
    """N x 3 x H x W in 0..1, of any size, to logits of that size: one a class, then "objects touch here"."""

    def __init__(self, layout: Layout, classes: int, weights: Path | None = None) -> None:
        super().__init__()
        outputs = classes + layout.separate
        self.encoder: nn.Module
        self.decoder: nn.Module
        if layout.network == "segnet":
            self.encoder, self.decoder = SegNetEncoder(), SegNetDecoder(outputs)
            return
        encoder = Encoder(layout.encoder, weights, _ENCODER_STRIDES.get(layout.network, 32))
        self.encoder = encoder
        if layout.network == "unet":
            self.decoder = LightDecoder(
                encoder.channels, layout.decoder_width, outputs, 4 if layout.fine else 2
            )
        else:
            self.decoder = PublishedDecoder(layout.network, encoder.channels, outputs)

    def forward(self, images: Tensor) -> Tensor:
        height, width = images.shape[2:]
        padded = functional.pad(images, (0, -width % _MULTIPLE, 0, -height % _MULTIPLE), mode="replicate")
        coarse = self.decoder(self.encoder(padded)).float().contiguous()
        logits: Tensor = functional.interpolate(coarse, padded.shape[2:], mode="bilinear")
        return logits[..., :height, :width]


class Mirrored(nn.Module):
    """The mean of a network's logits for an image and for its mirror image."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, images: Tensor) -> Tensor:
        plain, mirrored = self.network(torch.cat([images, images.flip(3)])).chunk(2)
        mean: Tensor = (plain + mirrored.flip(3)) / 2
        return mean


class LightDecoder(nn.Module):
    """A U-Net with narrowed skips that stops at stride 4, where a cell answers for `split` x `split` ones."""

    def __init__(self, channels: Sequence[int], width: int, outputs: int, split: int) -> None:
        super().__init__()
        widths = [width // 4, width // 2, width, width]
        self.skips = nn.ModuleList(convolution(a, b, 1) for a, b in zip(channels, widths, strict=True))
        self.blocks = nn.ModuleList(convolution(deep + fine, fine) for deep, fine in pairwise(widths[::-1]))
        self.head = nn.Sequential(logit_head(widths[0], outputs * split**2), nn.PixelShuffle(split))
        # The finer cells start alike, or a chequered pattern has to be unlearned.
        with torch.no_grad():
            weight = self.head.get_parameter("0.weight")
            weight.copy_(weight[:: split**2].repeat_interleave(split**2, 0))

    def forward(self, features: Sequence[Tensor]) -> Tensor:
        skips = [narrow(each) for narrow, each in zip(self.skips, features, strict=True)]
        decoded = skips.pop()
        for block in self.blocks:
            skip = skips.pop()
            enlarged = functional.interpolate(decoded, skip.shape[2:], mode="bilinear")
            decoded = block(torch.cat([enlarged, skip], 1))
        logits: Tensor = self.head(decoded)
        return logits


class PublishedDecoder(nn.Module):
    """DeepLabV3+, PSPNet or SegFormer, from segmentation-models-pytorch."""

    def __init__(self, network: str, channels: Sequence[int], outputs: int) -> None:
        from segmentation_models_pytorch.decoders.deeplabv3.decoder import DeepLabV3PlusDecoder
        from segmentation_models_pytorch.decoders.pspnet.decoder import PSPDecoder
        from segmentation_models_pytorch.decoders.segformer.decoder import SegformerDecoder

        super().__init__()
        # These decoders count maps from stride 1, and use none finer than stride 4.
        padded = [3, 0, *channels]
        self._needs_stride_16 = network == "deeplabv3plus"
        if network == "deeplabv3plus":
            self.body = DeepLabV3PlusDecoder(padded, 5, 256, (6, 12, 18), 16, True, 0.1)
        elif network == "pspnet":
            self.body = PSPDecoder(padded, out_channels=256, dropout=0.1)
        else:
            self.body = SegformerDecoder(padded, 5, 256)
        self.head = logit_head(256, outputs, 1)

    def forward(self, features: Sequence[Tensor]) -> Tensor:
        *early, deepest = features
        if self._needs_stride_16 and deepest.shape != early[2].shape:
            # A transformer encoder cannot be dilated.
            deepest = functional.interpolate(deepest, early[2].shape[2:], mode="bilinear")
        count, _, height, width = early[0].shape
        unused = [early[0].new_empty(count, 0, height * scale, width * scale) for scale in (4, 2)]
        logits: Tensor = self.head(self.body([*unused, *early, deepest]))
        return logits


def _stack(widths: Sequence[int]) -> nn.Sequential:
    return nn.Sequential(*(convolution(inputs, outputs) for inputs, outputs in pairwise(widths)))


class SegNetEncoder(nn.Module):
    """VGG-16's convolutions. Gives the places of each pooling's maxima, then the last map."""

    def __init__(self) -> None:
        super().__init__()
        self.normalise = Normalise()
        self.stages = nn.ModuleList(_stack(widths) for widths in _VGG16)

    def forward(self, images: Tensor) -> list[Tensor]:
        features, places = self.normalise(images), []
        for stage in self.stages:
            features, indices = functional.max_pool2d(stage(features), 2, return_indices=True)
            places.append(indices)
        return [*places, features]


class SegNetDecoder(nn.Module):
    """The encoder backwards: it enlarges by putting each value where its maximum was."""

    def __init__(self, outputs: int) -> None:
        super().__init__()
        self.stages = nn.ModuleList(
            [*(_stack(widths[::-1]) for widths in _VGG16[:0:-1]), _stack(_VGG16[0][:0:-1])]
        )
        self.head = logit_head(_VGG16[0][1], outputs)

    def forward(self, encoded: Sequence[Tensor]) -> Tensor:
        *places, features = encoded
        for stage, indices in zip(self.stages, reversed(places), strict=True):
            features = stage(functional.max_unpool2d(features, indices, (2, 2)))
        logits: Tensor = self.head(features)
        return logits
