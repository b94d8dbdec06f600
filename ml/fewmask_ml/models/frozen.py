"""Pretrained encoders that are never trained: DINOv2 for what things are, and SAM for where they end."""

from collections.abc import Callable, Mapping
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from fewmask_ml.models.sam import build_sam, hiera_stages, load_stock_weights, normalised
from fewmask_ml.weights import DINO_REPOSITORY, SAM_REPOSITORY

SIZE = 384
"""The side of a tile, in pixels."""
CHANNELS = (96, 192, 3 * 384)
"""Of the maps at strides 4, 8 and 16."""

_HIERA_BLOCKS = 3
_PATCH, _HEADS, _WIDTH = 14, 6, 384
_TAPPED_BLOCKS = (5, 8, 11)


class _Block(nn.Module):
    def __init__(self, weights: Mapping[str, Tensor], prefix: str) -> None:
        super().__init__()

        def layer(module: nn.Module, *names: str, scale: str | None = None) -> nn.Module:
            factor = weights[f"{prefix}.{scale}.lambda1"] if scale else torch.ones(1)
            weight, bias = (
                torch.cat([weights[f"{prefix}.{n}.{p}"] for n in names]) for p in ("weight", "bias")
            )
            module.load_state_dict({"weight": (weight.t() * factor).t(), "bias": bias * factor})
            return module

        parts = [f"attention.attention.{part}" for part in ("query", "key", "value")]
        self.before_attention = layer(nn.LayerNorm(_WIDTH, 1e-6), "norm1")
        self.qkv = layer(nn.Linear(_WIDTH, 3 * _WIDTH), *parts)
        self.after_attention = layer(
            nn.Linear(_WIDTH, _WIDTH), "attention.output.dense", scale="layer_scale1"
        )
        self.mlp = nn.Sequential(
            layer(nn.LayerNorm(_WIDTH, 1e-6), "norm2"),
            layer(nn.Linear(_WIDTH, 4 * _WIDTH), "mlp.fc1"),
            nn.GELU(),
            layer(nn.Linear(4 * _WIDTH, _WIDTH), "mlp.fc2", scale="layer_scale2"),
        )

    def forward(self, tokens: Tensor) -> Tensor:
        heads = self.qkv(self.before_attention(tokens)).unflatten(2, (3, _HEADS, -1)).permute(2, 0, 3, 1, 4)
        attended = functional.scaled_dot_product_attention(*heads.unbind(0)).transpose(1, 2).flatten(2)
        tokens = tokens + self.after_attention(attended)
        mixed: Tensor = tokens + self.mlp(tokens)
        return mixed


class Dino(nn.Module):
    """DINOv2 small on a fixed grid, read straight from its file: transformers renames its layers at times."""

    def __init__(self, path: Path, grid: int) -> None:
        super().__init__()
        weights, self.grid = load_file(path), grid
        self.patches = nn.Conv2d(3, _WIDTH, _PATCH, _PATCH)
        self.patches.load_state_dict(
            {part: weights[f"embeddings.patch_embeddings.projection.{part}"] for part in ("weight", "bias")}
        )
        positions = weights["embeddings.position_embeddings"]
        self.first_token = nn.Buffer(weights["embeddings.cls_token"] + positions[:, :1])
        square = positions[:, 1:].transpose(1, 2).unflatten(2, (37, 37))
        self.positions = nn.Buffer(functional.interpolate(square, (grid, grid), mode="bicubic"))
        self.blocks = nn.ModuleList(_Block(weights, f"encoder.layer.{index}") for index in range(12))

    def forward(self, image: Tensor) -> list[Tensor]:
        """The tapped blocks' tokens, as batch x grid x grid x channels."""
        side = self.grid * _PATCH
        patches = self.patches(functional.interpolate(image, (side, side), mode="bilinear")) + self.positions
        tokens = torch.cat(
            [self.first_token.expand(len(image), -1, -1), patches.flatten(2).transpose(1, 2)], 1
        )
        tapped = []
        for index, block in enumerate(self.blocks):
            tokens = block(tokens)
            if index in _TAPPED_BLOCKS:
                tapped.append(tokens[:, 1:].unflatten(1, (self.grid, self.grid)))
        return tapped


class FrozenEncoders(nn.Module):
    """`fetch` gives a repository's weights file."""

    def __init__(self, fetch: Callable[[str], Path]) -> None:
        super().__init__()
        sam = build_sam()
        load_stock_weights(sam, fetch(SAM_REPOSITORY))
        self.hiera = sam.vision_encoder.backbone
        self.hiera.blocks = self.hiera.blocks[:_HIERA_BLOCKS]
        self.dino = Dino(fetch(DINO_REPOSITORY), SIZE // 16)

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """From batch x SIZE x SIZE x 3 bytes to maps of batch x rows x columns x `CHANNELS`."""
        image = normalised(pixels)
        fine, middle, *coarse = (
            functional.layer_norm(each, each.shape[-1:])
            for each in (*hiera_stages(self.hiera, image), *self.dino(image))
        )
        return fine, middle, torch.cat(coarse, 3)
