"""Finds every object in an image with a head on frozen features."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from fewmask_ml.dense.levels import POSITIVE, mean_probability, project, to_levels
from fewmask_ml.dense.predictor import DensePredictor
from fewmask_ml.device import choose_device
from fewmask_ml.geometry import Window
from fewmask_ml.inference import Picture, Prediction
from fewmask_ml.inference.windows import tiles
from fewmask_ml.methods.finder.cores import objects_of
from fewmask_ml.methods.finder.encoding import Encoded, TileEncoder, as_batch, levelled, shared_encoder
from fewmask_ml.methods.finder.settings import FinderLayout
from fewmask_ml.models.finder import FinderHead
from fewmask_ml.models.frozen import SIZE
from fewmask_ml.saved import ModelInfo, load_weights
from fewmask_ml.weights import fetch_weights

# In a tile's pixels. A smaller core is no object of its own.
_LEAST_CORE = 6
_LEAST_SCORE = 0.25


def load(folder: Path, info: ModelInfo, compiled: bool) -> "Finder":
    head = FinderHead(len(info.class_ids))
    load_weights(folder, head)
    encoder = shared_encoder(fetch_weights, choose_device())
    return Finder(encoder, head, FinderLayout.of(info), info.class_ids)


class Finder(DensePredictor):
    def __init__(
        self, encoder: TileEncoder, head: FinderHead, layout: FinderLayout, class_ids: Sequence[int]
    ) -> None:
        super().__init__(class_ids)
        self._encoder, self._layout = encoder, layout
        self._head = head.to(encoder.device.place).eval()

    def looks(self, picture: Picture) -> int:
        return len(self._tiles(picture))

    def segment(self, picture: Picture) -> list[Prediction]:
        load = cache(lambda: levelled(picture.load()))
        best, cores = np.zeros((2, picture.height, picture.width), np.uint8)
        channels = np.zeros(best.shape, np.min_scalar_type(len(self.class_ids)))
        for window, own in self._tiles(picture):
            levels = to_levels(self._logits(self._encoder.tile(picture, window, load)))
            cores[own.slices] = project(levels[-1], window, own)
            for channel, plane in enumerate(levels[:-1]):
                seen = project(plane, window, own)
                np.copyto(channels[own.slices], channel, where=seen > best[own.slices])
                np.maximum(best[own.slices], seen, out=best[own.slices])
        coarseness, found = window.width * window.height / SIZE**2, []
        marked = best >= POSITIVE
        for channel in np.flatnonzero(np.bincount(channels[marked])).tolist():
            own_cores = (cores >= POSITIVE) & (channels == channel)
            least_core = (
                _LEAST_CORE * coarseness if self.class_ids[channel] in self._layout.touching else None
            )
            for mask in objects_of(marked & (channels == channel), own_cores, least_core):
                if np.count_nonzero(mask.pixels) >= self._layout.least_area * coarseness:
                    score = _confidence(
                        best[mask.window.slices][mask.pixels], cores[mask.window.slices][mask.pixels]
                    )
                    found.append(Prediction(mask, score, self.class_ids[channel]))
        return [each for each in found if each.score >= _LEAST_SCORE]

    def _tiles(self, picture: Picture) -> list[tuple[Window, Window]]:
        width, height = picture.width, picture.height
        return tiles(Window(0, 0, width, height), self._layout.span_in(width, height))

    @torch.inference_mode()
    def _logits(self, tile: Encoded) -> NDArray[np.float32]:
        pixels, *features = (as_batch([each]) for each in tile)
        return np.asarray(self._head(pixels, features)[0].cpu(), np.float32)


def _confidence(levels: NDArray[np.uint8], cores: NDArray[np.uint8]) -> float:
    """High where the pixels are clearly marked, and hold a clear core."""
    deepest = np.sort(cores)[-max(len(cores) // 5, 1) :]
    return (2 * mean_probability(levels) - 1) * mean_probability(deepest)
