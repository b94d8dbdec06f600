"""SAM 2.1 from transformers, built without the network and fed plain tensors."""

from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional
from transformers import Sam2Config, Sam2HieraDetModel, Sam2Model
from transformers.initialization import no_init_weights

from fewmask_ml.backbones import BACKBONES, STOCK_BACKBONE, BackboneName
from fewmask_ml.errors import WeightsMissing

STOCK_SIZE = 1024
_MEAN, _DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


class _Attention(nn.Module):
    """Stands in for the library's, which also works out a full attention matrix and then drops it."""

    def __init__(self, original: Sam2Model) -> None:
        super().__init__()
        self.qkv, self.proj = original.qkv, original.proj
        self.heads, self.stride = original.num_attention_heads, original.query_stride

    def forward(self, hidden_states: Tensor) -> Tensor:
        queries, keys, values = self.qkv(hidden_states).chunk(3, -1)
        if self.stride:
            queries = functional.max_pool2d(queries.permute(0, 3, 1, 2), self.stride).permute(0, 2, 3, 1)
        shape = queries.shape
        queries, keys, values = (
            each.flatten(1, 2).unflatten(2, (self.heads, -1)).transpose(1, 2)
            for each in (queries, keys, values)
        )
        if queries.requires_grad and queries.is_cpu:
            # The fused kernel's backward pass is several times slower on a CPU at these lengths.
            attended = (queries * queries.shape[-1] ** -0.5 @ keys.mT).softmax(-1) @ values
        else:
            attended = functional.scaled_dot_product_attention(queries, keys, values)
        projected: Tensor = self.proj(attended.transpose(1, 2).reshape(shape))
        return projected


def build_sam(size: int = STOCK_SIZE, name: BackboneName = STOCK_BACKBONE) -> Sam2Model:
    """The network for `size` pixels square, with its weights still to be loaded."""
    config = Sam2Config(attn_implementation="sdpa" if size == STOCK_SIZE else "eager")
    backbone, hiera = BACKBONES[name], config.vision_config.backbone_config
    hiera.hidden_size, hiera.embed_dim_per_stage = backbone.width, [backbone.width << n for n in range(4)]
    hiera.num_attention_heads_per_stage = [backbone.heads << n for n in range(4)]
    hiera.blocks_per_stage, hiera.global_attention_blocks = (
        list(backbone.blocks),
        list(backbone.global_blocks),
    )
    hiera.window_positional_embedding_background_size = [backbone.position_grid] * 2
    config.vision_config.backbone_channel_list = hiera.embed_dim_per_stage[::-1]
    config.prompt_encoder_config.image_size = size
    config.vision_config.backbone_feature_sizes = [[size // stride] * 2 for stride in (4, 8, 16)]
    if size != STOCK_SIZE:
        # The stock 14-token windows would pad a small input to three times its area.
        hiera.window_size_per_stage = [8, 4, size // 16, size // 32]
    with no_init_weights():
        sam = Sam2Model(config)
    for block in sam.vision_encoder.backbone.blocks:
        block.attn = _Attention(block.attn)
    return sam.eval()


def load_stock_weights(sam: Sam2Model, weights: Path) -> None:
    # The file also holds the video model's memory, which is not used.
    if sam.load_state_dict(load_file(weights), strict=False).missing_keys:
        raise WeightsMissing("The weights file is not that of this size of SAM 2.1. Download it again.")


def normalised(pixels: Tensor) -> Tensor:
    """Batch x height x width x 3 bytes become what SAM was trained on, channels-last."""
    # Plain numbers, since a constant's copy to a GPU waits for it and cannot be part of a CUDA graph.
    planes = zip(pixels.float().unbind(3), _MEAN, _DEVIATION, strict=True)
    scaled = [(plane - mean * 255) / (deviation * 255) for plane, mean, deviation in planes]
    return torch.stack(scaled, 3).permute(0, 3, 1, 2)


def encode_image(sam: Sam2Model, image: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Features at strides 4, 8 and 16. The library's own call also builds unused position tables."""
    backbone, lateral = sam.vision_encoder.backbone, sam.vision_encoder.neck.convs
    stages = hiera_stages(backbone, image)
    coarse = functional.interpolate(_pointwise(stages[3], lateral[0]), scale_factor=2.0)
    return (
        _pointwise(stages[0], lateral[3], sam.mask_decoder.conv_s0),
        _pointwise(stages[1], lateral[2], sam.mask_decoder.conv_s1),
        _pointwise(stages[2], lateral[1])
        + coarse
        + sam.no_memory_embedding.view(1, -1, 1, 1).to(coarse.dtype),
    )


def hiera_stages(backbone: Sam2HieraDetModel, image: Tensor) -> list[Tensor]:
    """Each stage's tokens, as batch x rows x columns x channels, at strides 4, 8, 16 and 32."""
    tokens = backbone.patch_embed(image)
    rows, columns = tokens.shape[1:3]
    window = backbone.pos_embed_window
    positions = functional.interpolate(backbone.pos_embed, (rows, columns), mode="bicubic")
    positions = positions + window.repeat(1, 1, rows // window.shape[2], columns // window.shape[3])
    # Staying in the patches' precision keeps the whole residual stream in it.
    tokens = tokens + positions.permute(0, 2, 3, 1).to(tokens.dtype)
    stages = []
    for index, block in enumerate(backbone.blocks):
        tokens = block(tokens)
        if index in backbone.stage_ends:
            stages.append(tokens)
    return stages


def embed_tokens(sam: Sam2Model, tokens: Tensor, size: int) -> Tensor:
    """Batch x 1 x count x (x, y, SAM's label) in a frame of `size`. The label -1 is padding."""
    prompter, labels = sam.prompt_encoder, tokens[..., 2].long()
    placed = prompter.shared_embedding(tokens[..., :2] / size) + prompter.point_embed(labels.clamp(min=0))
    return torch.where(labels[..., None] < 0, prompter.not_a_point_embed.weight, placed)


def _pointwise(tokens: Tensor, first: nn.Conv2d, second: nn.Conv2d | None = None) -> Tensor:
    """Applies 1 x 1 convolutions. Two in a row are folded into one, which saves a 256-channel map."""
    weight, bias = first.weight.flatten(1), first.bias
    if second is not None and bias is not None:
        outer = second.weight.flatten(1)
        weight, bias = outer @ weight, functional.linear(bias, outer, second.bias)
    return functional.linear(tokens, weight, bias).permute(0, 3, 1, 2)
