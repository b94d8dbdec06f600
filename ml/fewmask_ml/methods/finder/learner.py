"""Trains the finder's head a step at a time, on a pool that may change between any two steps."""

import copy
import math
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from pydantic import JsonValue
from torch import Tensor
from torch.nn import functional
from torch.optim.swa_utils import get_ema_multi_avg_fn

from fewmask_ml.dense.losses import pixel_loss
from fewmask_ml.masks import Rle
from fewmask_ml.methods.finder.encoding import TileEncoder, as_batch
from fewmask_ml.methods.finder.predictor import Finder
from fewmask_ml.methods.finder.settings import FinderLayout, Settings
from fewmask_ml.methods.finder.views import View, ViewStore
from fewmask_ml.models.finder import FinderHead
from fewmask_ml.models.frozen import SIZE
from fewmask_ml.pool import Pool
from fewmask_ml.saved import ModelInfo, load_weights, read_info, save_model
from fewmask_ml.training.descent import Descent
from fewmask_ml.training.survey import Survey, survey

_CELLS, _CROP_CELLS = SIZE // 16, 10
_STEPS_A_VIEW = 12
_DROPOUT = 0.2
_WARMUP_STEPS, _DECAY_STEPS = 8, 300
_AVERAGING = 0.95
# What an object should measure in a tile, in pixels, and how far an image may be enlarged for that.
_THICKNESS, _WIDTH, _MOST_ENLARGEMENT = 5.0, 22.0, 1.5
_STEADY_SPAN = 1.35
_TOUCHING = 0.1


class FinderLearner:
    def __init__(
        self, encoder: TileEncoder, class_ids: Sequence[int], settings: Settings, seed: int = 0
    ) -> None:
        self._encoder, self.class_ids, self._settings = encoder, list(class_ids), settings
        self._rng = np.random.default_rng(seed)
        self._head = FinderHead(len(class_ids))
        self._head.to(encoder.device.place, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self._averaged = copy.deepcopy(self._head).requires_grad_(False)
        groups = [(self._head.parameters(), settings.learning_rate)]
        self._descent = Descent(encoder.device, groups, weight_decay=0.05, max_gradient_norm=1.0)
        self._views = ViewStore(encoder, self.class_ids, self._rng)
        self._layout: FinderLayout | None = None
        self.steps = 0

    def resume(self, folder: Path) -> None:
        """Goes on from a saved finder of the same classes."""
        load_weights(folder, self._head)
        load_weights(folder, self._averaged)
        self._layout = FinderLayout.of(read_info(folder))

    def study(self, pool: Pool, dismissed: Mapping[str, Rle], known: Collection[str] = ()) -> int:
        """Returns how many images are new or changed, besides those `known` from before it was resumed.

        `dismissed` has, by image, the false offers that people had to remove.
        """
        found = survey(pool)
        self._layout = _layout(found, self._layout)
        return self._views.update(pool.samples, dismissed, known, self._layout, found.upright)

    def step(self, lr_scale: float = 1.0) -> Tensor:
        if self._views.is_short or self.steps % _STEPS_A_VIEW == 0:
            self._views.add()
        batch = self._views.draw(self._settings.batch_size)
        self.steps += 1
        # The learning rate never quite settles, since more labels may come. The average is what settles.
        lr_scale *= min(self.steps / _WARMUP_STEPS, 1) / math.sqrt(1 + self.steps / _DECAY_STEPS)
        loss = self._descent.step(lambda: self._loss(batch), lr_scale)
        average = get_ema_multi_avg_fn(min(_AVERAGING, self.steps / (self.steps + 9)))
        average(list(self._averaged.parameters()), list(self._head.parameters()), None)
        return loss

    def predictor(self) -> Finder:
        assert self._layout
        return Finder(self._encoder, copy.deepcopy(self._averaged), self._layout, self.class_ids)

    def save(self, folder: Path, training: dict[str, JsonValue]) -> Path:
        assert self._layout
        settings = {**self._settings.model_dump(), **self._layout.model_dump()}
        info = ModelInfo(method="finder", class_ids=self.class_ids, settings=settings, training=training)
        return save_model(folder, info, self._averaged)

    def _loss(self, batch: Sequence[View]) -> Tensor:
        """What things are is learnt on whole tiles. Their outlines cost far more, and are learnt on crops."""
        corners = [self._corner(view) for view in batch]

        def cropped(maps: Sequence[Tensor]) -> Tensor:
            scale = len(maps[0]) // _CELLS
            side, places = _CROP_CELLS * scale, zip(maps, corners, strict=True)
            return as_batch([each[y * scale :, x * scale :][:side, :side] for each, (y, x) in places])

        coarse = functional.dropout2d(as_batch([view.tile.coarse for view in batch]), _DROPOUT, inplace=True)
        seen, rough = self._head.survey(coarse)
        pixels, fine, middle = (cropped([view.tile[part] for view in batch]) for part in range(3))
        surveyed = (cropped(each.permute(0, 2, 3, 1).unbind()) for each in (seen, rough))
        logits = self._head.outline(pixels, fine, middle, *surveyed)
        coarse_labels = functional.avg_pool2d(as_batch([view.labels[2::4, 2::4] for view in batch]), 4)
        return _loss(logits, cropped([view.labels for view in batch])) + _loss(rough, coarse_labels) / 2

    def _corner(self, view: View) -> tuple[int, int]:
        rng = self._rng
        on_object = len(view.places) and rng.random() < 0.7
        centre = rng.choice(view.places) if on_object else rng.integers(_CELLS, size=2)
        row, column = np.clip(centre - rng.integers(2, _CROP_CELLS - 2, 2), 0, _CELLS - _CROP_CELLS)
        return int(row), int(column)


def _loss(logits: Tensor, labels: Tensor) -> Tensor:
    target, weight = (labels.contiguous() / 255).chunk(2, 1)
    # A usual pixel's weight is a half.
    return 2 * pixel_loss(logits.float().contiguous(), target, weight, 1.0)


def _layout(found: Survey, last: FinderLayout | None) -> FinderLayout:
    classes = found.classes.values()
    shrink = min(
        (min(each.thickness / _THICKNESS, math.sqrt(each.area) / _WIDTH) for each in classes), default=1
    )
    span = round(SIZE * max(shrink, 1 / _MOST_ENLARGEMENT))
    # Tiles that are encoded already stay of use for as long as their size does.
    if last and 1 / _STEADY_SPAN < span / last.span < _STEADY_SPAN:
        span = last.span
    areas = [each.small_area * found.scale(key, SIZE, span) ** 2 for key, each in found.classes.items()]
    touching = [
        key for key, each in found.classes.items() if each.touching_share > _TOUCHING and not each.is_thin
    ]
    return FinderLayout(span=span, touching=touching, least_area=min(areas, default=0) / 8)
