"""Stock SAM on a small window round a box, which costs a fortieth of its look at a whole image."""

from pathlib import Path

import numpy as np
import torch

from fewmask_ml.cache import ByteCache
from fewmask_ml.device import Device
from fewmask_ml.geometry import Box, Window, box_ious, window_around
from fewmask_ml.inference import Picture, Prediction
from fewmask_ml.inference.finishing import without_specks
from fewmask_ml.inference.windows import Logits, square_crop
from fewmask_ml.masks import Patch
from fewmask_ml.methods.finder.encoding import levelled
from fewmask_ml.models.sam import build_sam, encode_image, load_stock_weights, normalised

_SIZE, _MARGIN, _LEAST_SPAN = 192, 0.6, 16
# In logits. SAM draws a faint object too small, so its answer is tipped where it then fills the box much
# better. Tipping frays an outline, so each logit must gain this much IoU with the box.
_TIPS, _TIP_COST = (0, 0.75, 1.5), 0.1


class Outliner:
    def __init__(self, weights: Path, device: Device) -> None:
        self._device, self._sam = device, build_sam(_SIZE)
        load_stock_weights(self._sam, weights)
        self._sam.to(device.place)
        self._outlines: ByteCache[Prediction] = ByteCache(16 << 20, lambda each: each.mask.pixels.size + 512)

    def outline(self, picture: Picture, box: Box) -> Prediction:
        """Never empty: where SAM sees nothing, it is the box."""
        return self._outlines.get((picture.key, box), lambda: self._ask(picture, box))

    @torch.inference_mode()
    def _ask(self, picture: Picture, box: Box) -> Prediction:
        sam, place = self._sam, self._device.place
        window = window_around(box, picture.width, picture.height, _MARGIN, _LEAST_SPAN)
        pixels = torch.from_numpy(levelled(square_crop(picture.load(), window, _SIZE))).to(place)
        corners = torch.tensor(window.map_box(box, (_SIZE, _SIZE)), device=place).view(1, 1, 4)
        sparse, dense = sam.prompt_encoder(None, None, corners - 0.5, None)
        positions = sam.get_image_wide_positional_embeddings()
        with self._device.autocast():
            *fine, coarse = encode_image(sam, normalised(pixels[None]))
            masks, scores, _, _ = sam.mask_decoder(coarse, positions, sparse, dense, False, fine)
        logits = np.asarray(masks[0, 0, 0].float().cpu(), np.float32)
        tipped = [without_specks(Logits(window, logits + np.float32(tip)).mask()) for tip in _TIPS]
        gains = box_ious([each.window for each in tipped], box) - _TIP_COST * np.array(_TIPS)
        mask = tipped[int(gains.argmax())]
        boxed = Window.covering(box)
        if not mask.crop(boxed).any():
            mask = Patch(boxed.x0, boxed.y0, np.ones((boxed.height, boxed.width), bool))
        return Prediction(mask, float(scores.max()), None)
