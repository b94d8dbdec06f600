"""Image encoders that give four maps, and the layer that every decoder is built from."""

import re
from pathlib import Path

import torch
from torch import Tensor, nn

from fewmask_ml.dense.settings import EncoderName

REPOSITORIES: dict[EncoderName, str] = {
    "convnext_atto": "timm/convnext_atto.d2_in1k",
    "convnext_tiny": "timm/convnext_tiny.fb_in22k",
    "convnext_base": "timm/convnext_base.fb_in22k_ft_in1k",
    "resnet18": "timm/resnet18.a1_in1k",
    "resnet50": "timm/resnet50.a1_in1k",
}
"""All under Apache-2.0. The published `mit_b2` weights are non-commercial, so it has none."""


class Normalise(nn.Module):
    """From RGB in 0..1 to ImageNet's statistics, channels last."""

    mean: Tensor
    deviation: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("mean", torch.tensor([0.485, 0.456, 0.406]).view(3, 1, 1), persistent=False)
        self.register_buffer("deviation", torch.tensor([0.229, 0.224, 0.225]).view(3, 1, 1), persistent=False)

    def forward(self, images: Tensor) -> Tensor:
        return ((images - self.mean) / self.deviation).contiguous(memory_format=torch.channels_last)


class Encoder(nn.Module):
    """N x 3 x H x W in 0..1 to maps at strides 4, 8, 16 and 32; dilation holds them to `stride`."""

    def __init__(self, name: EncoderName, weights: Path | None = None, stride: int = 32) -> None:
        super().__init__()
        self.normalise = Normalise()
        self.channels: list[int]
        if name == "mit_b2":
            from segmentation_models_pytorch.encoders import get_encoder

            self.body = get_encoder(name, weights=None)
            self.channels = list(self.body.out_channels[-4:])
        else:
            import timm

            self.body = timm.create_model(
                REPOSITORIES[name].removeprefix("timm/"),
                features_only=True,
                out_indices=(-4, -3, -2, -1),
                output_stride=stride,
                pretrained=weights is not None,
                pretrained_cfg_overlay={"file": str(weights)} if weights else None,
            )
            self.channels = self.body.feature_info.channels()

    def freeze(self, stages: int) -> None:
        """Stops training the stem, the first `stages` stages and the depthwise filters. 0 trains all.

        On a CPU the depthwise filters' gradients take two fifths of ConvNeXt's backward pass.
        """
        for name, parameter in self.body.named_parameters():
            if found := re.match(r"stages_(\d)|layer(\d)", name):
                stage = int(found[1]) if found[1] else int(found[2]) - 1
            else:
                stage = 0
            parameter.requires_grad_(stages == 0 or (stage >= stages and "conv_dw" not in name))

    def forward(self, images: Tensor) -> list[Tensor]:
        return list(self.body(self.normalise(images))[-4:])


def convolution(inputs: int, outputs: int, kernel: int = 3) -> nn.Sequential:
    """Convolution, batch norm, ReLU."""
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


def logit_head(inputs: int, outputs: int, kernel: int = 3) -> nn.Conv2d:
    """Starts by answering "background", as most pixels are, so that no steps go to learning that."""
    head = nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2)
    assert head.bias is not None
    nn.init.constant_(head.bias, -2.0)
    return head
