"""The prompt model: SAM 2.1 on a small window, with dense hints, classes and a full-resolution head."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from fewmask_ml.backbones import STOCK_BACKBONE, BackboneName
from fewmask_ml.models.sam import build_sam, embed_tokens, encode_image, normalised

SIZE = 256
"""The side of the encoder's input, and the frame of the prompts' coordinates."""
GRID = SIZE // 4
"""The side of the hints."""
HINTS = 4
"""The previous mask (1, -1, or 0 for none), positive clicks, negative clicks, and the box."""
TOKENS = 6
"""Two box corners and the latest clicks. A fixed number lets the decoder compile to fixed shapes."""

_HEAD_WIDTH = 16
_MASK_PROMPT_LOGIT = 6.0
# At the new layers' learning rate, hints at full strength would drown SAM's features within a few steps.
_HINT_GAIN = 0.05
_HINT_LOGITS = (1.0, 4.0, -4.0, 0.0)


class Features(NamedTuple):
    fine: Tensor
    middle: Tensor
    coarse: Tensor
    texture: Tensor


class Answer(NamedTuple):
    logits: Tensor
    """Batch x 1 x detail x detail."""
    score: Tensor
    """The expected IoU."""
    class_logits: Tensor


class PromptNetwork(nn.Module):
    """`detail` is the side of the pixels that come in and of the mask that goes out: 256 or 512."""

    def __init__(self, classes: int, detail: int, backbone: BackboneName = STOCK_BACKBONE) -> None:
        super().__init__()
        self.sam, self.backbone = build_sam(SIZE, backbone), backbone
        self.cell = cell = detail // (2 * GRID)
        width = _HEAD_WIDTH * cell // 2
        self.shrink = detail // SIZE
        self.texture = nn.Sequential(nn.Conv2d(3, width, 2 * cell, cell, cell // 2), nn.ReLU())
        self.context = nn.Conv2d(32 + 1, width, 1)
        self.refine = nn.Sequential(nn.Conv2d(width, width, 3, padding=1), nn.ReLU())
        self.residual = nn.Conv2d(width, cell * cell, 3, padding=1)
        self.hint_embedding = nn.Conv2d(HINTS, 256, 4, 4)
        self.hint_features = nn.Conv2d(HINTS, 32, 3, padding=1)
        self.hint_logits = nn.Parameter(torch.tensor(_HINT_LOGITS))
        # Row 0 stands for "the caller named no class".
        self.class_embedding = nn.Embedding(classes + 1, 256)
        self.classify = nn.Sequential(nn.LayerNorm(512), nn.Linear(512, classes))
        # The additions start silent, so that training starts from SAM's own answers.
        for silent in (self.residual, self.hint_embedding, self.hint_features, self.class_embedding):
            for parameter in silent.parameters():
                nn.init.zeros_(parameter)

    def encode(self, pixels: Tensor) -> Features:
        """`pixels`: batch x detail x detail x 3 bytes."""
        image = normalised(pixels)
        small = functional.avg_pool2d(image, self.shrink) if self.shrink > 1 else image
        return Features(*encode_image(self.sam, small), self.texture(image))

    def decode(self, features: Features, tokens: Tensor, hints: Tensor, classes: Tensor) -> Answer:
        """`tokens`: batch x TOKENS x (x, y, SAM's label). `hints`: batch x HINTS x GRID x GRID."""
        decoder, prompter = self.sam.mask_decoder, self.sam.prompt_encoder
        with torch.autocast(tokens.device.type, enabled=False):
            # Half precision would move a point by whole pixels.
            sparse = embed_tokens(self.sam, tokens[:, None], SIZE)
            positions = self.sam.get_image_wide_positional_embeddings()
        previous = hints[:, :1]
        has_mask = previous.abs().amax((2, 3), keepdim=True).sign()
        dense = (
            has_mask * prompter.mask_embed(previous * _MASK_PROMPT_LOGIT)
            + (1 - has_mask) * prompter.no_mask_embed.weight.view(1, -1, 1, 1)
            + self.hint_embedding(hints * _HINT_GAIN)
            + self.class_embedding(classes)[:, :, None, None]
        )
        asked = torch.cat(
            [decoder.obj_score_token.weight, decoder.iou_token.weight, decoder.mask_tokens.weight]
        )
        queries = torch.cat([asked.expand(len(tokens), 1, -1, -1), sparse], 2)
        answers, seen = decoder.transformer(queries, features.coarse + dense, positions, None)
        score_token, mask_token = answers[:, 0, 1], answers[:, 0, 2]

        seen = seen[:, 0].unflatten(1, (SIZE // 16, SIZE // 16)).permute(0, 3, 1, 2)
        middle = functional.gelu(decoder.upscale_layer_norm(decoder.upscale_conv1(seen) + features.middle))
        fine = functional.gelu(
            decoder.upscale_conv2(middle) + features.fine + self.hint_features(hints * _HINT_GAIN)
        )
        rough = (fine * decoder.output_hypernetworks_mlps[0](mask_token)[:, :, None, None]).sum(
            1, keepdim=True
        )
        rough = rough.float() + (hints * self.hint_logits.view(1, -1, 1, 1)).sum(1, keepdim=True)

        inside = functional.avg_pool2d(rough.detach().sigmoid(), 4)
        looks = (features.coarse * inside).sum((2, 3)) / (inside.sum((2, 3)) + 1e-3)
        return Answer(
            self._sharpen(rough, fine, features.texture),
            decoder.iou_prediction_head(score_token)[:, 0].float(),
            self.classify(torch.cat([looks, score_token.float()], 1).detach()).float(),
        )

    def _sharpen(self, rough: Tensor, fine: Tensor, texture: Tensor) -> Tensor:
        """SAM answers at a quarter of its input's side, which is too coarse for a crack or a vessel."""
        context = self.context(torch.cat([fine, (rough / 4).tanh().to(fine.dtype)], 1))
        mixed = texture + functional.interpolate(context, scale_factor=2.0)
        residual = functional.pixel_shuffle(self.residual(self.refine(mixed)), self.cell)
        return functional.interpolate(rough, scale_factor=2.0 * self.cell, mode="bilinear") + residual
