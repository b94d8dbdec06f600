"""Follows objects with SAM 2.1's video memory, each in a window that moves with it."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor, nn

from fewmask_ml.device import choose_device
from fewmask_ml.following import framing
from fewmask_ml.following.contract import Keyframe, Loss, Propagator, Trail
from fewmask_ml.following.memory import Impression, Memory
from fewmask_ml.following.overlaps import Claim, without_overlaps
from fewmask_ml.geometry import Window
from fewmask_ml.inference.contract import Picture, Prediction
from fewmask_ml.inference.runtime import Runner, compile_module, eager_module
from fewmask_ml.inference.windows import Logits, square_crop, square_mask
from fewmask_ml.masks import Patch, Pixels, iou
from fewmask_ml.models.video import POINTER_WIDTH, VideoNetwork

SIZE = 384
_LEAST_SCORE = 0.35
_LEAST_AGREEMENT = 0.5

_Features = Callable[[Window], tuple[Tensor, ...]]


class _Part(nn.Module):
    def __init__(self, network: VideoNetwork, method: str) -> None:
        super().__init__()
        self.network, self.method = network, method

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return tuple(getattr(self.network, self.method)(*inputs))


class _Sighting(NamedTuple):
    logits: Logits
    """At the size of the network's input."""
    mask: Patch
    score: float
    presence: float
    pointer: Tensor
    coarse: Tensor

    @property
    def loss(self) -> Loss | None:
        if self.presence <= 0 or not self.mask.pixels.size:
            return "gone"
        return "unsure" if self.score < _LEAST_SCORE else None


class SamPropagator(Propagator):
    def __init__(self, weights: Path) -> None:
        network, self._device = VideoNetwork(SIZE, weights), choose_device()
        self._uncompiled = network if self._device.place.type == "cpu" else None
        self._no_mask = torch.zeros(1, 1, SIZE, SIZE)
        self._encode, self._remember, self._recall, self._decode = (
            eager_module(_Part(network, each), self._device)
            for each in ("encode", "remember", "recall", "decode")
        )

    def speed_up(self) -> None:
        network, self._uncompiled = self._uncompiled, None
        if network is None:
            return
        # Exporting swaps a module's weights for stand-ins, so it gets other modules on the same weights.
        twin = deepcopy(network, {id(each): each for each in (*network.parameters(), *network.buffers())})

        def compiled(method: str, *examples: Tensor) -> Runner:
            return compile_module(_Part(twin, method), examples, self._device, ("following", method))

        pixels = torch.zeros(1, SIZE, SIZE, 3, dtype=torch.uint8)
        self._encode = compiled("encode", pixels)
        fine, middle, coarse = self._encode(pixels)
        self._remember = compiled("remember", coarse, self._no_mask)
        blank = Impression(self._remember(coarse, self._no_mask)[0], torch.zeros(POINTER_WIDTH))
        self._recall = compiled(
            "recall", coarse, *Memory(framing.Course((0, 0, 1, 1)), blank, None).inputs(0)
        )
        self._decode = compiled("decode", fine, middle, coarse, self._no_mask)

    def advance(self, picture: Picture, trails: Sequence[Trail]) -> list[Prediction | Loss]:
        self._begin([trail for trail in trails if trail.memory is None])
        windows = framing.shared([trail.memory.course.window(picture) for trail in trails])
        features, found = self._features_of(picture.load()), {}
        for place in sorted(range(len(trails)), key=windows.__getitem__):
            found[place] = self._step(picture, trails[place], windows[place], features)
        seen = {place: each for place, each in found.items() if isinstance(each, Prediction)}
        claims = [Claim(each.mask, trails[place].start.mask) for place, each in seen.items()]
        for (place, each), mask in zip(seen.items(), without_overlaps(claims), strict=True):
            found[place] = Prediction(mask, each.score, None) if mask.pixels.size else "gone"
        return [found[place] for place in range(len(trails))]

    def _features_of(self, pixels: Pixels) -> _Features:
        """Holds the latest few, so that a hundred objects take no more memory than two."""
        return lru_cache(2)(
            lambda window: self._encode(torch.from_numpy(square_crop(pixels, window, SIZE))[None])
        )

    def _begin(self, trails: Sequence[Trail]) -> None:
        starts = self._impressions([trail.start for trail in trails])
        goals = iter(self._impressions([trail.goal for trail in trails if trail.goal]))
        for trail, start in zip(trails, starts, strict=True):
            trail.memory = Memory(framing.Course(trail.start.mask.window), start, trail.goal and next(goals))

    def _impressions(self, keyframes: Sequence[Keyframe]) -> list[Impression]:
        made = {}
        for picture in {each.picture.key: each.picture for each in keyframes}.values():
            masks = {
                place: each.mask for place, each in enumerate(keyframes) if each.picture.key == picture.key
            }
            windows = framing.shared([framing.Course(mask.window).window(picture) for mask in masks.values()])
            features = self._features_of(picture.load())
            for window, place in sorted(zip(windows, masks, strict=True)):
                fine, middle, coarse = features(window)
                mask = _as_input(masks[place], window)
                pointers = self._decode(fine, middle, coarse, mask)[2]
                made[place] = Impression(self._remember(coarse, mask)[0], pointers[0])
        return [made[place] for place in range(len(keyframes))]

    def _step(self, picture: Picture, trail: Trail, window: Window, features: _Features) -> Prediction | Loss:
        look = partial(self._look, features, trail.memory.inputs(trail.frames_to_goal))
        further = framing.wider(window, picture)
        window = further if trail.memory.is_lost else window
        seen = look(window)
        # A tight window gives the outline its detail, but a quick object can slip out of it.
        if further != window and (seen.loss or framing.is_cut_off(seen.mask.window, window, picture)):
            seen = look(further)
        if seen.loss:
            trail.memory.miss()
            return seen.loss
        mask, remembered = seen.mask, torch.from_numpy(seen.logits.values)[None, None].sigmoid()
        if trail.redraw and iou(redrawn := trail.redraw(picture, mask).mask, mask) >= _LEAST_AGREEMENT:
            mask, remembered = redrawn, _as_input(redrawn, seen.logits.window)
        trail.memory.add(Impression(self._remember(seen.coarse, remembered)[0], seen.pointer), mask)
        return Prediction(mask, seen.score, None)

    def _look(self, features: _Features, memory: Sequence[Tensor], window: Window) -> _Sighting:
        fine, middle, coarse = features(window)
        answers, scores, pointers, presence = self._decode(
            fine, middle, *self._recall(coarse, *memory), self._no_mask
        )
        best = 1 + int(scores[1:].argmax())
        values = cv2.resize(answers[best].cpu().numpy(), (SIZE, SIZE), interpolation=cv2.INTER_CUBIC)
        logits = Logits(window, np.asarray(values, np.float32))
        return _Sighting(logits, logits.mask(), float(scores[best]), float(presence), pointers[best], coarse)


def _as_input(mask: Patch, window: Window) -> Tensor:
    return torch.from_numpy(square_mask(mask, window, SIZE))[None, None]
