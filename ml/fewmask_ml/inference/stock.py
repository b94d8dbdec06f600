"""Stock SAM 2.1, which answers until a project has a model of its own."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from fewmask_ml.cache import ByteCache
from fewmask_ml.device import choose_device
from fewmask_ml.geometry import Window, enclosing, pixel_box
from fewmask_ml.inference.contract import Picture, Prediction, Prompt
from fewmask_ml.inference.interactive import LEAN, InteractivePredictor
from fewmask_ml.inference.windows import Logits, square_crop, square_mask, steady_window
from fewmask_ml.masks import Patch
from fewmask_ml.models.sam import STOCK_SIZE, build_sam, encode_image, load_stock_weights, normalised

_MASK_PROMPT_LOGIT = 6.0


class StockSam(InteractivePredictor):
    def __init__(self, weights: Path) -> None:
        super().__init__(LEAN)
        self._device = choose_device()
        self._sam = build_sam()
        load_stock_weights(self._sam, weights)
        self._sam.to(self._device.place)
        self._embeddings: ByteCache[list[Tensor]] = ByteCache(
            80 << 20, lambda maps: sum(m.nbytes for m in maps)
        )

    def prepare(self, picture: Picture) -> None:
        self._embedding(picture, Window(0, 0, picture.width, picture.height))

    def first_mask(self, picture: Picture, prompt: Prompt, class_id: int | None) -> Prediction:
        logits, score = self._ask(picture, prompt, None)
        return Prediction(logits.mask(), score, class_id)

    def look_again(
        self, picture: Picture, prompt: Prompt, previous: Patch, class_id: int | None
    ) -> tuple[Logits, float]:
        if prompt.box is None and previous.pixels.size:
            # From a mask and clicks alone, as when an offer is corrected, SAM loses track of the object.
            added = (pixel_box(point) for point in prompt.points if point.positive)
            prompt = Prompt(enclosing([previous.window, *added]), prompt.points)
        return self._ask(picture, prompt, previous)

    @torch.inference_mode()
    def _embedding(self, picture: Picture, window: Window) -> list[Tensor]:
        def encode() -> list[Tensor]:
            pixels = torch.from_numpy(square_crop(picture.load(), window, STOCK_SIZE)).to(self._device.place)
            with self._device.autocast():
                return list(encode_image(self._sam, normalised(pixels[None])))

        return self._embeddings.get((picture.key, window), encode)

    @torch.inference_mode()
    def _ask(self, picture: Picture, prompt: Prompt, previous: Patch | None) -> tuple[Logits, float]:
        window, size = _window(picture, prompt), (STOCK_SIZE, STOCK_SIZE)
        rows = [[*window.map_point(point, size)] for point in prompt.points]
        if prompt.box:
            x0, y0, x1, y1 = window.map_box(prompt.box, size)
            # SAM reads labels 2 and 3 as a box's corners.
            rows = [[x0, y0, 2], [x1, y1, 3], *rows]
        tokens = torch.tensor([[rows]], dtype=torch.float32, device=self._device.place)
        shown = None
        if previous is not None:
            share = torch.from_numpy(square_mask(previous, window, STOCK_SIZE // 4)).to(self._device.place)
            shown = (share[None, None] * 2 - 1) * _MASK_PROMPT_LOGIT
        sparse, dense = self._sam.prompt_encoder(tokens[..., :2] - 0.5, tokens[..., 2].int(), None, shown)
        positions = self._sam.get_image_wide_positional_embeddings()
        *fine, coarse = self._embedding(picture, window)
        # One click is ambiguous, so SAM offers three masks and the likeliest is taken.
        ambiguous = len(rows) == 1 and previous is None
        with self._device.autocast():
            masks, scores, _, _ = self._sam.mask_decoder(coarse, positions, sparse, dense, ambiguous, fine)
        best = int(scores.argmax())
        values = np.asarray(masks[0, 0, best].float().cpu(), np.float32)
        return Logits(window, values), float(scores[0, 0, best])


def _window(picture: Picture, prompt: Prompt) -> Window:
    """The whole image, unless that would shrink a boxed object to a few of SAM's cells."""
    whole = Window(0, 0, picture.width, picture.height)
    if prompt.box is None or max(whole) <= 2 * STOCK_SIZE:
        return whole
    box = enclosing([prompt.box, *map(pixel_box, prompt.points)])
    if max(box[2] - box[0], box[3] - box[1]) > max(whole) / 12:
        return whole
    return steady_window(box, picture.width, picture.height, 1.0, STOCK_SIZE)
