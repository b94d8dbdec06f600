"""Serves a box-guided model: the encoder runs once an image (or tile), and the decoder once a box."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from fewmask_ml.cache import ByteCache
from fewmask_ml.dense.levels import POSITIVE, mean_probability, project, to_levels
from fewmask_ml.dense.serving import check_class, network_input, restore, runner, tiles_of
from fewmask_ml.dense.settings import Layout
from fewmask_ml.errors import InvalidPrompt
from fewmask_ml.geometry import Box, Window, window_around
from fewmask_ml.inference import Picture, Prediction, Predictor, Prompt
from fewmask_ml.masks import Patch, Pixels
from fewmask_ml.methods.box_guided.examples import box_mask
from fewmask_ml.models.box_guided import BoxGuided
from fewmask_ml.saved import ModelInfo

_CACHE_BYTES = 64 << 20
# A hand-drawn box may cut into its object, so the mask may reach this far beyond it.
_MARGIN = 0.25


class _Encoding(nn.Module):
    def __init__(self, network: BoxGuided) -> None:
        super().__init__()
        self.encoder = network.encoder

    def forward(self, images: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.encoder(images))


class _Decoding(nn.Module):
    def __init__(self, network: BoxGuided) -> None:
        super().__init__()
        self.decoder = network.decoder

    def forward(
        self, boxes: Tensor, fine: Tensor, middle: Tensor, coarse: Tensor, deep: Tensor
    ) -> tuple[Tensor]:
        return (self.decoder([fine, middle, coarse, deep], boxes).sigmoid(),)


def load(folder: Path, info: ModelInfo, compiled: bool) -> Predictor:
    return BoxGuidedPredictor(restore(BoxGuided, folder, info), Layout.of(info), info.class_ids, compiled)


class BoxGuidedPredictor(Predictor):
    slots = ("box",)

    def __init__(self, network: BoxGuided, layout: Layout, class_ids: Sequence[int], compiled: bool) -> None:
        self._layout, self._class_ids, size = layout, class_ids, layout.size
        maps = [
            torch.zeros(1, count, size >> n, size >> n) for n, count in enumerate(network.encoder.channels, 2)
        ]
        self._encode = runner(_Encoding(network), [torch.zeros(1, 3, size, size)], compiled)
        self._decode = runner(_Decoding(network), [torch.zeros(1, 1, size, size), *maps], compiled)
        self._encoded: ByteCache[tuple[Tensor, ...]] = ByteCache(
            _CACHE_BYTES, lambda features: sum(each.nbytes for each in features)
        )

    def predict(
        self, picture: Picture, prompts: Sequence[Prompt] = (), class_id: int | None = None
    ) -> list[Prediction]:
        check_class(class_id, self._class_ids)
        boxes = [prompt.box for prompt in prompts if prompt.box and not prompt.points and prompt.mask is None]
        if not boxes or len(boxes) < len(prompts):
            raise InvalidPrompt("A box-guided model takes boxes only. Give a box, or choose another model.")
        load_once = cache(picture.load)
        return [self._answer(picture, load_once, box, class_id) for box in boxes]

    def _features(self, key: str, load: Callable[[], Pixels], window: Window) -> tuple[Tensor, ...]:
        size = self._layout.size
        return self._encoded.get((key, window), lambda: self._encode(network_input(load(), window, size)))

    def _answer(
        self, picture: Picture, load: Callable[[], Pixels], box: Box, class_id: int | None
    ) -> Prediction:
        size = self._layout.size
        reach = window_around(box, picture.width, picture.height, _MARGIN, 1, max_aspect=np.inf)
        levels, votes = np.zeros((reach.height, reach.width), np.uint8), np.zeros(len(self._class_ids))
        for window, core in tiles_of(picture, self._layout):
            part = core.overlap(reach)
            if part is None or window.overlap(Window.covering(box)) is None:
                continue
            guide = torch.from_numpy(box_mask([window.map_box(box, (size, size))], size))[None, None] / 255
            each_class = self._decode(guide, *self._features(picture.key, load, window))[0][0].float().cpu()
            votes += (each_class * guide[0]).sum((1, 2)).numpy()
            # A channel says "the object is here, and of my class", so their sum says where the object is.
            logits = each_class.sum(0).logit(1e-5).numpy()
            levels[part.relative_to(reach).slices] = project(to_levels(logits), window, part)
        mask = levels >= POSITIVE
        chosen = self._class_ids[int(votes.argmax())] if class_id is None else class_id
        return Prediction(Patch(reach.x0, reach.y0, mask).trimmed(), mean_probability(levels[mask]), chosen)
