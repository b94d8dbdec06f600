"""Training examples for the prompt model: one object, augmented, seen through a window."""

import math
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from fewmask_ml.cache import ByteCache
from fewmask_ml.evaluation.simulation import random_click, shaken_box
from fewmask_ml.geometry import Box, Point, Window, window_around
from fewmask_ml.inference.interactive import LEAN
from fewmask_ml.masks import Patch, Pixels, Rle, area, decode_patch, depth
from fewmask_ml.methods.prompt.framing import LEAST_SPAN, MARGIN, Framing, box_within
from fewmask_ml.models.prompt import GRID, SIZE
from fewmask_ml.pool import Pool, Sample
from fewmask_ml.training.survey import UPRIGHT_TILT, survey, thickness

_MEASURED_OBJECTS = 60
_THIN_PIXELS = 16
"""Objects thinner than this at the encoder's size get the finer head."""
_LEAST_THICKNESS = 2.5
_SCENE_OVERSAMPLING = 1.25
_FREE_ROTATION = 0.6
_SLOPPY_BOXES = 0.15
_MARGIN_SPREAD = 0.45


class Example(NamedTuple):
    pixels: Pixels
    labels: NDArray[np.uint8]
    """Detail x detail x 2, from 0 to 255: the object, and what is ignored."""
    box: Box | None
    points: list[Point]
    channel: int


@dataclass(frozen=True)
class _Target:
    sample: Sample
    mask: Rle
    channel: int


@dataclass(frozen=True)
class _Scene:
    """An object and its surroundings, shrunk to little more than the network will see."""

    pixels: Pixels
    labels: NDArray[np.uint8]
    outline: NDArray[np.float32]
    scale: float


class Examples:
    def __init__(self, pool: Pool) -> None:
        self._targets: list[_Target] = []
        weights: list[float] = []
        self.masked_count = 0
        """The masked images, each counted once for every class that it shows."""
        for sample in pool.samples:
            sizes: dict[int, list[tuple[Rle, float]]] = defaultdict(list)
            for each in sample.objects:
                if each.mask and each.class_id in pool.class_ids and (pixels := area(each.mask)):
                    sizes[each.class_id].append((each.mask, math.sqrt(pixels)))
            # Every class of every image counts the same, and within it a speck counts for little.
            for class_id, masked in sizes.items():
                total, channel = sum(size for _, size in masked), pool.class_ids.index(class_id)
                self._targets += [_Target(sample, mask, channel) for mask, _ in masked]
                weights += [size / total for _, size in masked]
            self.masked_count += len(sizes)
        self._cumulative = np.cumsum(weights) / sum(weights)
        self._upright = survey(pool).upright
        self._images: ByteCache[Pixels] = ByteCache(512 << 20, lambda pixels: pixels.nbytes)
        self._scenes: ByteCache[_Scene] = ByteCache(1 << 30, lambda s: s.pixels.nbytes + s.labels.nbytes)
        self.framing = self._measure()

    def __len__(self) -> int:
        return len(self._targets)

    def draw(self, rng: np.random.Generator, clicked: bool) -> Example:
        """An object with a box round it or, if `clicked`, with one click in a wide window."""
        index = int(np.searchsorted(self._cumulative, rng.random()))
        scene = self._scenes.get((index, clicked), lambda: self._scene(self._targets[index], clicked))
        turn, width, height = _random_turn(scene.pixels.shape[1], scene.pixels.shape[0], self._upright, rng)
        outline = scene.outline @ turn[:, :2].T + turn[:, 2]
        (x0, y0), (x1, y1) = outline.min(0) - 0.5, outline.max(0) + 0.5
        anchor = outline[rng.integers(len(outline))]
        spot = (anchor[0], anchor[1], anchor[0], anchor[1])
        most = self.framing.most_span * scene.scale

        box = None
        if clicked:
            span = min(self.framing.click_span * scene.scale, most, max(width, height)) * rng.uniform(
                0.8, 1.1
            )
            window = window_around(spot, width, height, 0, span)
        else:
            shake = 0.2 if rng.random() < _SLOPPY_BOXES else 0.05
            box = shaken_box((x0, y0, x1, y1), shake, width, height, rng)
            margin = MARGIN * (1 + rng.uniform(-_MARGIN_SPREAD, _MARGIN_SPREAD))
            window = window_around(box, width, height, margin, LEAST_SPAN * scene.scale)
            if max(window.width, window.height) > most:
                x, y = anchor + rng.uniform(-0.45, 0.45, 2) * most
                window = window_around((x, y, x, y), width, height, 0, most)

        pixels, labels = (self._warp(each, turn, window) for each in (scene.pixels, scene.labels))
        points = [_click(labels, rng)] if clicked else []
        return Example(
            recolour(pixels, rng), labels, box_within(box, window), points, self._targets[index].channel
        )

    def _warp(
        self, source: NDArray[np.uint8], turn: NDArray[np.float64], window: Window
    ) -> NDArray[np.uint8]:
        side = self.framing.detail
        zoom = np.array([[side / window.width], [side / window.height]])
        matrix = (turn - [[0, 0, window.x0], [0, 0, window.y0]]) * zoom
        # OpenCV counts from pixel centres, and the rest of the code from pixel corners.
        matrix[:, 2] += matrix[:, :2].sum(1) / 2 - 0.5
        return np.asarray(cv2.warpAffine(source, matrix, (side, side)), np.uint8)

    def _scene(self, target: _Target, clicked: bool) -> _Scene:
        sample, patch = target.sample, decode_patch(target.mask)
        least = 2 * self.framing.click_span if clicked else 2 * LEAST_SPAN
        around = window_around(patch.window, sample.width, sample.height, 3 * MARGIN, least)
        usual = window_around(patch.window, sample.width, sample.height, MARGIN, least / 2)
        span = min(math.sqrt(usual.width * usual.height), self.framing.most_span)
        scale = min(_SCENE_OVERSAMPLING * self.framing.detail / span, 1.0)
        size = max(round(around.width * scale), 1), max(round(around.height * scale), 1)

        ignored = decode_patch(sample.ignore) if sample.ignore else Patch(0, 0, patch.pixels[:0, :0])
        planes = np.stack([patch.crop(around), ignored.crop(around)], -1).view(np.uint8) * np.uint8(255)
        pixels, labels = (
            np.asarray(cv2.resize(each, size, interpolation=cv2.INTER_AREA), np.uint8)
            for each in (self._images.get(sample.key, sample.load)[around.slices], planes)
        )
        contours, _ = cv2.findContours(
            patch.pixels.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE
        )
        outline = np.concatenate(contours)[:, 0] + [patch.x - around.x0 + 0.5, patch.y - around.y0 + 0.5]
        outline = outline * [size[0] / around.width, size[1] / around.height]
        return _Scene(pixels, labels, outline.astype(np.float32), scale)

    def _measure(self) -> Framing:
        quantiles = (np.arange(_MEASURED_OBJECTS) + 0.5) / _MEASURED_OBJECTS
        spans, thicknesses = [], []
        for index in np.unique(np.searchsorted(self._cumulative, quantiles)):
            mask = decode_patch(self._targets[index].mask).pixels
            spans.append(max(mask.shape))
            thicknesses.append(thickness(depth(mask)[mask]))
        windows = np.maximum(np.array(spans) * (1 + 2 * MARGIN), LEAST_SPAN)
        thin = np.median(np.array(thicknesses) * SIZE / windows) < _THIN_PIXELS
        detail = 2 * SIZE if thin else SIZE
        # A blob is as thick as it is large, so no window is too large for it.
        most = max(float(np.median(thicknesses)) / _LEAST_THICKNESS, 2) * detail if thin else 1 << 20
        click_span = max(3 * float(np.quantile(spans, 0.9)), LEAST_SPAN)
        return Framing(detail=detail, click_span=round(click_span), most_span=round(most), lean=LEAN)


def _random_turn(
    width: int, height: int, upright: bool, rng: np.random.Generator
) -> tuple[NDArray[np.float64], int, int]:
    """A mirror and a rotation, as a 2 x 3 matrix, and the size of the frame that holds the result."""
    freely = rng.random() < _FREE_ROTATION
    if upright:
        angle = rng.uniform(-UPRIGHT_TILT, UPRIGHT_TILT) if freely else 0.0
    else:
        angle = rng.uniform(0, 2 * math.pi) if freely else rng.integers(4) * math.pi / 2
    cosine, sine = math.cos(angle), math.sin(angle)
    linear = np.array([[cosine, -sine], [sine, cosine]]) * [rng.choice([-1, 1]), 1]
    frame = np.ceil(np.abs(linear) @ [width, height] - 1e-6)
    return np.column_stack([linear, (frame - linear @ [width, height]) / 2]), int(frame[0]), int(frame[1])


def _click(labels: NDArray[np.uint8], rng: np.random.Generator) -> Point:
    share = cv2.resize(labels[..., 0], (2 * GRID, 2 * GRID), interpolation=cv2.INTER_AREA)
    click = random_click(Patch(0, 0, share >= share.max() / 2), rng, least_depth=0.35)
    return Window(0, 0, 2 * GRID, 2 * GRID).map_point(click, (SIZE, SIZE))


def recolour(pixels: Pixels, rng: np.random.Generator) -> Pixels:
    levels = np.linspace(0, 1, 256)[:, None] ** math.exp(rng.uniform(-0.25, 0.25))
    levels = (levels - 0.5) * rng.uniform(0.8, 1.2) + 0.5
    levels = levels * rng.uniform(0.85, 1.15) * rng.uniform(0.94, 1.06, 3)
    return np.asarray(cv2.LUT(pixels, (levels.clip(0, 1) * 255).round().astype(np.uint8)[None]), np.uint8)
