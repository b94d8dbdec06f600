"""SAM 2.1's video model on a small window, in four parts with fixed shapes, so that each can be compiled."""

from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional
from transformers import Sam2VideoConfig, Sam2VideoModel
from transformers.initialization import no_init_weights

from fewmask_ml.errors import WeightsMissing
from fewmask_ml.models.sam import build_sam, encode_image, normalised

MEMORY_WIDTH, POINTER_WIDTH = 64, 256
KEYFRAME_AGE = 7
"""What SAM is told of a memory that a person made. Its own are 1 to 6 frames old."""
_POINTER_SPAN = 15
_MASK_SCALE, _MASK_BIAS = 20.0, -10.0


class VideoNetwork(nn.Module):
    """`size` is the side of the pixels that come in. A token covers 16 of them, and a logit 4."""

    def __init__(self, size: int, weights: Path) -> None:
        super().__init__()
        self.size, self.grid = size, size // 16
        config = Sam2VideoConfig(memory_attention_rope_feat_sizes=[self.grid, self.grid])
        with no_init_weights():
            video = Sam2VideoModel(config)
        # Assigned, so that the weights are held once, however many parts share them.
        stored = load_file(weights)
        self.sam = build_sam(size)
        if any(each.load_state_dict(stored, False, assign=True).missing_keys for each in (video, self.sam)):
            raise WeightsMissing("The weights file is not that of SAM 2.1 tiny. Download it again.")
        self.layers, self.norm = video.memory_attention.layers, video.memory_attention.layer_norm
        self.memory_encoder, self.mask_downsample = video.memory_encoder, video.mask_downsample
        self.to_pointer, self.ages = video.object_pointer_proj, video.memory_temporal_positional_encoding
        self.pointer_age = video.temporal_positional_encoding_projection_layer

        shape, cpu = torch.Size((1, 1, self.grid, self.grid)), torch.device("cpu")
        sines = self.sam.vision_encoder.neck.position_encoding, self.memory_encoder.position_encoding
        frame, memory = (each(shape, cpu, torch.float32)[0].flatten(1).T.contiguous() for each in sines)
        cosine, sine = video.memory_attention.rotary_emb(frame, video.memory_attention.position_ids)
        self.frame_positions, self.memory_positions = nn.Buffer(frame), nn.Buffer(memory)
        self.cosine, self.sine = nn.Buffer(cosine[0]), nn.Buffer(sine[0])
        self.periods = nn.Buffer(10000 ** (torch.arange(POINTER_WIDTH // 2) // 2 * 4 / POINTER_WIDTH))

    def encode(self, pixels: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """1 x size x size x 3 bytes become features at strides 4, 8 and 16."""
        fine, middle, coarse = encode_image(self.sam, normalised(pixels))
        return fine, middle, coarse - self.sam.no_memory_embedding.view(1, -1, 1, 1)

    def recall(
        self,
        coarse: Tensor,
        memories: Tensor,
        ages: Tensor,
        pointers: Tensor,
        distances: Tensor,
        bias: Tensor,
    ) -> tuple[Tensor]:
        """The coarse features, as they look to one who remembers the object.

        `memories`: slots x tokens x 64, and `ages`: slots. `pointers`: count x 256, and `distances`: count,
        in frames. `bias`: slots + count, added to the attention's logits, which lets a place stay empty.
        """
        slots, split = len(memories), POINTER_WIDTH // MEMORY_WIDTH
        placed = memories + self.memory_positions + self.ages[:, 0].index_select(0, ages - 1)
        angles = distances[:, None] / _POINTER_SPAN / self.periods
        pieces = pointers.unflatten(1, (split, MEMORY_WIDTH))
        dated = pieces + self.pointer_age(torch.cat([angles.sin(), angles.cos()], 1))[:, None]
        values = torch.cat([memories.flatten(0, 1), pieces.flatten(0, 1)])
        biases = bias[:slots, None].expand(-1, self.grid**2), bias[slots:, None].expand(-1, split)
        bias = torch.cat([each.flatten() for each in biases])

        tokens = coarse[0].flatten(1).transpose(0, 1) + 0.1 * self.frame_positions
        for layer in self.layers:
            own, across = layer.self_attn, layer.cross_attn_image
            seen = layer.layer_norm1(tokens)
            shares = _shares(self._rotated(own.q_proj(seen)), self._rotated(own.k_proj(seen)), 0)
            tokens = tokens + own.o_proj(shares @ own.v_proj(seen))
            keys = self._rotated(across.k_proj(placed)).flatten(0, 1), across.k_proj(dated).flatten(0, 1)
            shares = _shares(self._rotated(across.q_proj(layer.layer_norm2(tokens))), torch.cat(keys), bias)
            # The shares add up to one, so the narrow memories can be mixed first and widened after.
            tokens = tokens + across.o_proj(across.v_proj(shares @ values))
            tokens = tokens + layer.linear2(functional.relu(layer.linear1(layer.layer_norm3(tokens))))
        return (self.norm(tokens).transpose(0, 1).reshape(coarse.shape),)

    def decode(self, fine: Tensor, middle: Tensor, coarse: Tensor, shown: Tensor) -> tuple[Tensor, ...]:
        """Four answers' logits, expected IoUs and pointers, and the logit that the object is there at all.

        `shown`: 1 x 1 x size x size, a person's mask or zeros. The first answer is the one to such a mask.
        """
        decoder, prompter = self.sam.mask_decoder, self.sam.prompt_encoder
        has_mask = shown.amax((2, 3), keepdim=True).sign()
        dense = has_mask * prompter.mask_embed(self.mask_downsample(shown))
        dense = dense + (1 - has_mask) * prompter.no_mask_embed.weight.view(1, -1, 1, 1)
        asked = [decoder.obj_score_token, decoder.iou_token, decoder.mask_tokens]
        queries = torch.cat([each.weight for each in (*asked, *[prompter.not_a_point_embed] * 2)])
        positions = self.sam.get_image_wide_positional_embeddings()
        answers, seen = decoder.transformer(queries[None, None], coarse + dense, positions, None)
        answers, seen = answers[0, 0], seen[:, 0].unflatten(1, (self.grid, self.grid)).permute(0, 3, 1, 2)
        middle = functional.gelu(decoder.upscale_layer_norm(decoder.upscale_conv1(seen) + middle))
        fine = functional.gelu(decoder.upscale_conv2(middle) + fine)
        heads = decoder.output_hypernetworks_mlps
        filters = torch.cat([head(answers[place : place + 1]) for place, head in enumerate(heads, 2)])
        return (
            (filters @ fine[0].flatten(1)).unflatten(1, fine.shape[2:]).float(),
            decoder.iou_prediction_head(answers[1:2])[0].float(),
            self.to_pointer(answers[2:6]).float(),
            decoder.pred_obj_score_head(answers[:1])[0].float(),
        )

    def remember(self, coarse: Tensor, mask: Tensor) -> tuple[Tensor]:
        """`mask`: 1 x 1 x size x size, from 0 to 1. Gives tokens x 64."""
        encoder = self.memory_encoder
        mixed = encoder.feature_projection(coarse) + encoder.mask_downsampler(mask * _MASK_SCALE + _MASK_BIAS)
        return (encoder.projection(encoder.memory_fuser(mixed))[0].flatten(1).transpose(0, 1).float(),)

    def _rotated(self, tokens: Tensor) -> Tensor:
        even, odd = tokens.unflatten(-1, (-1, 2)).unbind(-1)
        return tokens * self.cosine + torch.stack([-odd, even], -1).flatten(-2) * self.sine


def _shares(queries: Tensor, keys: Tensor, bias: Tensor | float) -> Tensor:
    scale: float = queries.shape[-1] ** -0.5
    return ((queries * scale) @ keys.transpose(0, 1) + bias).softmax(-1)
