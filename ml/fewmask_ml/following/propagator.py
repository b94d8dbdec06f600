"""Follows objects with SAM 2.1's video memory, each in a window that moves with it."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor, nn

from fewmask_ml.cache import ByteCache
from fewmask_ml.device import choose_device
from fewmask_ml.following import framing
from fewmask_ml.following.contract import Keyframe, Loss, Propagator, Trail
from fewmask_ml.following.edges import snapped
from fewmask_ml.following.memory import Impression, Memory
from fewmask_ml.following.overlaps import Claim, without_overlaps
from fewmask_ml.geometry import Window
from fewmask_ml.inference.contract import Picture, Prediction
from fewmask_ml.inference.runtime import Runner, compile_module, eager_module
from fewmask_ml.inference.windows import Logits, square_crop, square_mask
from fewmask_ml.masks import Patch, Pixels, iou
from fewmask_ml.models.video import POINTER_WIDTH, VideoNetwork

_SIZE = 448
# Without half precision a CPU takes three times as long, so it gives up a little of the outline for speed.
_SLOW_CPU_SIZE = 352
_LEAST_SCORE = 0.4
# A model that sees one frame outlines no better than one that has the person's mask, unless this is in doubt.
_CLEARLY_SURER, _LEAST_AGREEMENT = 0.15, 0.5


class _Part(nn.Module):
    def __init__(self, network: VideoNetwork, method: str) -> None:
        super().__init__()
        self.network, self.method = network, method

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return tuple(getattr(self.network, self.method)(*inputs))


class _View(NamedTuple):
    """A window of a frame, encoded."""

    window: Window
    pixels: Pixels
    fine: Tensor
    middle: Tensor
    coarse: Tensor


class _Sighting(NamedTuple):
    view: _View
    mask: Patch
    score: float
    presence: float
    pointer: Tensor

    @property
    def loss(self) -> Loss | None:
        if self.presence <= 0 or not self.mask.pixels.size:
            return "gone"
        return "unsure" if self.score < _LEAST_SCORE else None


class SamPropagator(Propagator):
    def __init__(self, weights: Path) -> None:
        self._device = device = choose_device()
        is_cpu = device.place.type == "cpu"
        self._size = _SLOW_CPU_SIZE if is_cpu and device.precision == torch.float32 else _SIZE
        network = VideoNetwork(self._size, weights)
        self._uncompiled = network if is_cpu else None
        self._no_mask = torch.zeros(1, 1, self._size, self._size)
        self._views: ByteCache[_View] = ByteCache(
            16 << 20, lambda view: sum(part.nbytes for part in view[1:])
        )
        self._encode, self._remember, self._recall, self._decode = (
            eager_module(_Part(network, each), device) for each in ("encode", "remember", "recall", "decode")
        )

    def speed_up(self) -> None:
        network, self._uncompiled = self._uncompiled, None
        if network is None:
            return
        # Exporting swaps a module's weights for stand-ins, so it gets other modules on the same weights.
        twin = deepcopy(network, {id(each): each for each in (*network.parameters(), *network.buffers())})

        def compiled(method: str, *examples: Tensor) -> Runner:
            # Eager parts may give half precision, and a run that is under way holds some of their results.
            run = compile_module(_Part(twin, method), examples, self._device, ("following", method))
            return lambda *inputs: run(*(x.to(like.dtype) for x, like in zip(inputs, examples, strict=True)))

        pixels = torch.zeros(1, self._size, self._size, 3, dtype=torch.uint8)
        encode = compiled("encode", pixels)
        fine, middle, coarse = encode(pixels)
        self._remember = compiled("remember", coarse, self._no_mask)
        blank = Impression(self._remember(coarse, self._no_mask)[0], torch.zeros(POINTER_WIDTH))
        memory = Memory(framing.Course((0, 0, 1, 1)), blank, None)
        self._encode, self._recall = encode, compiled("recall", coarse, *memory.inputs(0))
        self._decode = compiled("decode", fine, middle, coarse, self._no_mask)

    def advance(self, picture: Picture, trails: Sequence[Trail]) -> list[Prediction | Loss]:
        self._begin([trail for trail in trails if trail.memory is None])
        picture = replace(picture, load=cache(picture.load))
        windows = framing.shared([trail.memory.course.window(picture) for trail in trails])
        # In order of their windows, so that a shared one is still in the cache.
        found = {
            place: self._step(picture, trails[place], windows[place])
            for place in sorted(range(len(trails)), key=windows.__getitem__)
        }
        seen = {place: each for place, each in found.items() if isinstance(each, Prediction)}
        claims = [Claim(each.mask, trails[place].start.mask) for place, each in seen.items()]
        for (place, each), mask in zip(seen.items(), without_overlaps(claims), strict=True):
            found[place] = replace(each, mask=mask) if mask.pixels.size else "gone"
        return [found[place] for place in range(len(trails))]

    def _begin(self, trails: Sequence[Trail]) -> None:
        starts = self._impressions([trail.start for trail in trails])
        goals = iter(self._impressions([trail.goal for trail in trails if trail.goal]))
        for trail, start in zip(trails, starts, strict=True):
            trail.memory = Memory(framing.Course(trail.start.mask.window), start, trail.goal and next(goals))

    def _impressions(self, keyframes: Sequence[Keyframe]) -> list[Impression]:
        made = {}
        for key, frame in {each.picture.key: each.picture for each in keyframes}.items():
            picture = replace(frame, load=cache(frame.load))
            masks = {place: each.mask for place, each in enumerate(keyframes) if each.picture.key == key}
            windows = framing.shared([framing.Course(mask.window).window(picture) for mask in masks.values()])
            for window, place in sorted(zip(windows, masks, strict=True)):
                view, shown = self._view(picture, window), self._shown(masks[place], window)
                pointers = self._decode(view.fine, view.middle, view.coarse, shown)[2]
                made[place] = Impression(self._remember(view.coarse, shown)[0], pointers[0])
        return [made[place] for place in range(len(keyframes))]

    def _step(self, picture: Picture, trail: Trail, window: Window) -> Prediction | Loss:
        memory: Memory = trail.memory
        recalled, further = memory.inputs(trail.frames_to_goal), framing.wider(window, picture)
        seen = self._look(self._view(picture, further if memory.is_lost else window), recalled)
        # A tight window gives the outline its detail, but a quick object can slip out of it.
        has_slipped = seen.loss == "gone" or framing.is_cut_off(seen.mask.window, window, picture)
        if has_slipped and seen.view.window != further:
            seen = self._look(self._view(picture, further), recalled)
        if seen.loss:
            memory.miss()
            return seen.loss
        mask, to_beat = seen.mask, seen.score + _CLEARLY_SURER
        if trail.redraw and to_beat < 1:
            redrawn = trail.redraw(picture, mask)
            if redrawn.score > to_beat and iou(redrawn.mask, mask) >= _LEAST_AGREEMENT:
                mask = redrawn.mask
        (tokens,) = self._remember(seen.view.coarse, self._shown(mask, seen.view.window))
        memory.add(Impression(tokens, seen.pointer), mask)
        return Prediction(mask, seen.score, None)

    def _view(self, picture: Picture, window: Window) -> _View:
        def encode() -> _View:
            pixels = square_crop(picture.load(), window, self._size)
            return _View(window, pixels, *self._encode(torch.from_numpy(pixels)[None]))

        return self._views.get((picture.key, window), encode)

    def _look(self, view: _View, recalled: Sequence[Tensor]) -> _Sighting:
        (coarse,) = self._recall(view.coarse, *recalled)
        answers, scores, pointers, presence = self._decode(view.fine, view.middle, coarse, self._no_mask)
        best = 1 + int(scores[1:].argmax())
        values = cv2.resize(answers[best].cpu().numpy(), view.pixels.shape[:2], interpolation=cv2.INTER_CUBIC)
        mask = Logits(view.window, snapped(np.asarray(values, np.float32), view.pixels)).mask()
        return _Sighting(view, mask, float(scores[best]), float(presence), pointers[best])

    def _shown(self, mask: Patch, window: Window) -> Tensor:
        return torch.from_numpy(square_mask(mask, window, self._size))[None, None]
