"""The predictor of PNL and automatic models: every object in an image, with no prompt."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from torch import Tensor, nn

from fewmask_ml.cache import ByteCache
from fewmask_ml.dense.levels import POSITIVE, mean_probability, project, to_levels
from fewmask_ml.dense.serving import check_class, network_input, restore, runner, tiles_of
from fewmask_ml.dense.settings import Layout
from fewmask_ml.errors import InvalidPrompt
from fewmask_ml.geometry import Window
from fewmask_ml.inference import Picture, Prediction, Predictor, Prompt
from fewmask_ml.masks import Mask, Patch, regions, union
from fewmask_ml.models.segmenters import Mirrored, Segmenter
from fewmask_ml.saved import ModelInfo

_CACHE_BYTES = 32 << 20
# In input pixels. A smaller island between contacts is no object of its own.
_LEAST_SEED = 6


class Served(nn.Module):
    """A saved segmenter as it answers, and as it is exported."""

    def __init__(self, folder: Path, info: ModelInfo) -> None:
        super().__init__()
        network = restore(Segmenter, folder, info)
        self.network = Mirrored(network) if Layout.of(info).polish else network

    def forward(self, images: Tensor) -> tuple[Tensor]:
        return (self.network(images),)


def load(folder: Path, info: ModelInfo, compiled: bool) -> "AutomaticPredictor":
    layout = Layout.of(info)
    example = network_input(np.zeros((1, 1, 3), np.uint8), Window(0, 0, 1, 1), layout.size)
    # Only the default network is tested against OpenVINO. The others stay in PyTorch.
    run = runner(Served(folder, info), [example], compiled and layout.network == "unet")
    return AutomaticPredictor(lambda images: run(images)[0].float().cpu().numpy(), layout, info.class_ids)


class DensePredictor(Predictor):
    """Finds all of an image's objects at once, and answers prompts from those."""

    slots = ("automatic",)

    def __init__(self, class_ids: Sequence[int]) -> None:
        self.class_ids = class_ids
        self._found: ByteCache[list[Prediction]] = ByteCache(
            _CACHE_BYTES, lambda found: 1024 + sum(256 + each.mask.pixels.nbytes for each in found)
        )

    def predict(
        self, picture: Picture, prompts: Sequence[Prompt] = (), class_id: int | None = None
    ) -> list[Prediction]:
        check_class(class_id, self.class_ids)
        found = [each for each in self._objects(picture) if class_id in (None, each.class_id)]
        return [_answer(found, prompt, class_id) for prompt in prompts] if prompts else found

    def _objects(self, picture: Picture) -> list[Prediction]:
        return self._found.get(picture.key, lambda: self.segment(picture))

    @abstractmethod
    def segment(self, picture: Picture) -> list[Prediction]: ...


class AutomaticPredictor(DensePredictor):
    """`infer` takes 1 x 3 x size x size and gives the logits, from any runtime."""

    def __init__(
        self, infer: Callable[[Tensor], NDArray[np.float32]], layout: Layout, class_ids: Sequence[int]
    ) -> None:
        super().__init__(class_ids)
        self._infer, self._layout = infer, layout

    def looks(self, picture: Picture) -> int:
        return len(tiles_of(picture, self._layout))

    def segment(self, picture: Picture) -> list[Prediction]:
        layout, pixels, classes = self._layout, picture.load(), len(self.class_ids)
        shape = (picture.height, picture.width)
        best, channels = np.zeros(shape, np.uint8), np.zeros(shape, np.min_scalar_type(classes))
        contacts, present = np.zeros(shape, bool), set()
        for window, core in tiles_of(picture, layout):
            levels = to_levels(self._infer(network_input(pixels, window, layout.size))[0])
            for channel in np.flatnonzero(levels.max((1, 2)) >= POSITIVE).tolist():
                seen = project(levels[channel], window, core)
                if channel == classes:
                    contacts[core.slices] = seen >= POSITIVE
                    continue
                # A pixel that two classes claim goes to the higher score.
                np.copyto(channels[core.slices], channel, where=seen > best[core.slices])
                np.maximum(best[core.slices], seen, out=best[core.slices])
                present.add(channel)
        # Image pixels to an input pixel. All tiles have one size.
        coarseness = window.width * window.height / layout.size**2
        least_area, found = max(round(layout.least_area * coarseness), 1), []
        for channel in sorted(present):
            for region in regions((best >= POSITIVE) & (channels == channel), least_area):
                for part in split(region, contacts[region.window.slices], _LEAST_SEED * coarseness):
                    score = mean_probability(best[part.window.slices][part.pixels])
                    found.append(Prediction(part, score, self.class_ids[channel]))
        return found


def split(region: Patch, contacts: Mask, least_seed: float) -> list[Patch]:
    """Cuts a region along the contacts, whose pixels go to the nearest part, so that none is lost."""
    if not (contacts & region.pixels).any():
        return [region]
    seeds = regions(region.pixels & ~contacts, max(round(least_seed), 1))
    if len(seeds) < 2:
        return [region]
    unseeded = np.ones(region.pixels.shape, np.uint8)
    for seed in seeds:
        unseeded[seed.window.slices][seed.pixels] = 0
    _, nearest = cv2.distanceTransformWithLabels(unseeded, cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_CCOMP)
    # One sort instead of one pass a part: a sheet of cells is one region of thousands.
    ys, xs = np.nonzero(region.pixels)
    numbers = nearest[ys, xs]
    order = np.argsort(numbers, kind="stable")
    parts = []
    for members in np.split(order, np.flatnonzero(np.diff(numbers[order])) + 1):
        y, x = ys[members], xs[members]
        top, left = int(y.min()), int(x.min())
        pixels = np.zeros((y.max() - top + 1, x.max() - left + 1), bool)
        pixels[y - top, x - left] = True
        parts.append(Patch(region.x + left, region.y + top, pixels))
    return parts


def _answer(found: Sequence[Prediction], prompt: Prompt, class_id: int | None) -> Prediction:
    """To a click, the region under it. To a box, what lies inside. A negative click drops a region."""
    clicks = [point for point in prompt.points if point.positive]
    if prompt.box is None and not clicks:
        raise InvalidPrompt("This model needs a box or a positive point. Add one, or use a prompt model.")
    if prompt.mask is not None:
        raise InvalidPrompt("This model cannot correct a mask. Use a prompt model, or the brush.")
    window = Window.covering(prompt.box) if prompt.box else None
    parts = []
    for each in found:
        under = [point.positive for point in prompt.points if each.mask.covers(point)]
        if under and under[-1]:
            parts.append(each)
        elif not under and window and (shared := window.overlap(each.mask.window)):
            parts.append(Prediction(Patch(*shared[:2], each.mask.crop(shared)), each.score, each.class_id))
    areas: Counter[int | None] = Counter()
    for each in parts:
        areas[each.class_id] += int(np.count_nonzero(each.mask.pixels))
    if not areas.total():
        return Prediction(union([]), 0.0, class_id)
    ((chosen, area),) = areas.most_common(1)
    parts = [each for each in parts if each.class_id == chosen]
    score = sum(each.score * np.count_nonzero(each.mask.pixels) for each in parts) / area
    return Prediction(union(each.mask for each in parts).trimmed(), min(float(score), 1.0), chosen)
