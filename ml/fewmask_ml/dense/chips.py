"""Chips: the pieces of an image, with their labels, at the network's input size.

A chip is the whole image, or one tile of it. Only chips are kept in memory, in a bounded cache.
"""

import math
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from fewmask_ml.cache import ByteCache
from fewmask_ml.dense.levels import Plane
from fewmask_ml.dense.settings import Layout
from fewmask_ml.evaluation.simulation import random_click
from fewmask_ml.geometry import Point, Window
from fewmask_ml.inference.windows import square_crop
from fewmask_ml.masks import Mask, Patch, Pixels, decode_patch
from fewmask_ml.pool import LabelledObject, Pool, Sample

Outline: TypeAlias = NDArray[np.float32]
"""N x 2 corners (x, y) of a convex shape."""

_CACHE_BYTES = 1500 << 20
_CHIPS_IN_POOL = 4096


@dataclass(frozen=True)
class PseudoObject(LabelledObject):
    """A weak label with a model's mask for it. It lives only as long as a training run."""

    trust: float = 1.0


class Cover(NamedTuple):
    """How much of each chip pixel in `window` an object covers, from 0 to 255."""

    window: Window
    values: Plane


@dataclass(frozen=True)
class Shape:
    """An object as a chip sees it, in the chip's pixels."""

    channel: int
    cover: Cover | None
    outline: Outline | None
    """The hull of the whole mask, or the weak box. It may reach beyond the chip."""
    points: Sequence[Point]
    """Positive, and inside the chip."""
    trust: float


@dataclass(frozen=True)
class Chip:
    key: tuple[int, int]
    pixels: Pixels
    shapes: Sequence[Shape]
    counted: Plane | None
    """0 where pixels are ignored, else 255."""
    complete: bool
    unfinished: Mask | None
    """Where `complete` does not hold, if the chip reaches beyond its image's finished regions."""
    open_channels: frozenset[int]
    """Classes with an object of unknown extent somewhere in the image, or in its regions."""
    cut_sides: tuple[bool, bool, bool, bool]
    """Whether the image goes on to the left, above, to the right and below."""

    @property
    def nbytes(self) -> int:
        covers = sum(shape.cover.values.nbytes for shape in self.shapes if shape.cover)
        return self.pixels.nbytes * 5 // 3 + covers + 512 * len(self.shapes)


class _Source(NamedTuple):
    """An object in the image's pixels."""

    channel: int
    mask: Patch | None
    outline: Outline | None
    points: Sequence[Point]
    trust: float
    opens_channel: bool = False


class Chips:
    """`anywhere` is the share of tiles placed with no regard to the objects."""

    def __init__(self, pool: Pool, layout: Layout, anywhere: float = 0.25) -> None:
        self._layout, self._anywhere = layout, anywhere
        self._class_ids = pool.class_ids
        self._most = min(max(_CHIPS_IN_POOL // max(len(pool.samples), 1), 16), 128)
        self._cache: ByteCache[list[Chip]] = ByteCache(_CACHE_BYTES, lambda cut: sum(c.nbytes for c in cut))

    def count(self, sample: Sample) -> int:
        window = self._layout.window
        if window is None or max(sample.width, sample.height) <= window:
            return 1
        return min(math.ceil(2 * max(sample.width / window, 1) * max(sample.height / window, 1)), self._most)

    def of(self, sample: Sample) -> list[Chip]:
        # Two samples may share their content, and so their key, but not their labels.
        return self._cache.get(id(sample), lambda: self._cut(sample))

    def _cut(self, sample: Sample) -> list[Chip]:
        rng = np.random.default_rng(zlib.crc32(sample.key.encode()))
        sources, pixels = _sources(sample, self._class_ids, rng), sample.load()
        ignore = decode_patch(sample.ignore) if sample.ignore else None
        windows = [self._place(sample, sources, rng) for _ in range(self.count(sample))]
        return [
            _chip(sample, pixels, sources, ignore, window, self._layout.size, index)
            for index, window in enumerate(windows)
        ]

    def _place(self, sample: Sample, sources: list[_Source], rng: np.random.Generator) -> Window:
        if self._layout.window is None:
            return Window(0, 0, sample.width, sample.height)
        extent = np.array([sample.width, sample.height])
        tile = np.minimum(extent, self._layout.window)
        centre = random_spot(sample, rng)
        if sources and rng.random() >= self._anywhere:
            source = sources[rng.integers(len(sources))]
            if source.mask and rng.random() < 0.75:
                row = rng.integers(len(source.mask.pixels))
                filled = np.flatnonzero(source.mask.pixels[row])
                centre = np.array([rng.choice(filled) if filled.size else 0, row]) + source.mask[:2]
            elif source.outline is not None:
                centre = rng.uniform(source.outline.min(0), source.outline.max(0))
            elif source.points:
                centre = np.array(source.points[int(rng.integers(len(source.points)))][:2])
        corner = np.clip(centre - tile * rng.uniform(0.15, 0.85, 2), 0, extent - tile).astype(int)
        return Window(*corner.tolist(), *(corner + tile).tolist())


def random_spot(sample: Sample, rng: np.random.Generator) -> NDArray[np.float64]:
    """An (x, y) anywhere in the image or, if it has regions, in those."""
    corners = np.array(sample.regions or [Window(0, 0, sample.width, sample.height)])
    areas = (corners[:, 2:] - corners[:, :2]).prod(1)
    chosen = corners[rng.choice(len(areas), p=areas / areas.sum()) if len(areas) > 1 else 0]
    return np.asarray(rng.uniform(chosen[:2], chosen[2:]))


def cut_chip(sample: Sample, pixels: Pixels, class_ids: Sequence[int], window: Window, size: int) -> Chip:
    sources = _sources(sample, class_ids, np.random.default_rng(0))
    return _chip(
        sample, pixels, sources, decode_patch(sample.ignore) if sample.ignore else None, window, size
    )


def _chip(
    sample: Sample,
    pixels: Pixels,
    sources: Sequence[_Source],
    ignore: Patch | None,
    window: Window,
    size: int,
    index: int = 0,
) -> Chip:
    counted = None
    if ignore is not None:
        counted, ignored = np.full((size, size), 255, np.uint8), cover_of(ignore, window, size)
        counted[ignored.window.slices][ignored.values > 64] = 0
    return Chip(
        key=(id(sample), index),
        pixels=square_crop(pixels, window, size),
        shapes=[shape for source in sources if (shape := _shape(source, window, size))],
        counted=counted,
        complete=sample.complete,
        unfinished=_unfinished(sample.regions, window, size),
        open_channels=frozenset(source.channel for source in sources if source.opens_channel),
        cut_sides=(window.x0 > 0, window.y0 > 0, window.x1 < sample.width, window.y1 < sample.height),
    )


def _unfinished(regions: Sequence[Window], window: Window, size: int) -> Mask | None:
    if not regions:
        return None
    outside = np.ones((size, size), bool)
    for part in filter(None, map(window.overlap, regions)):
        outside[Window(*map(round, window.map_box(part, (size, size)))).slices] = False
    return outside if outside.any() else None


def showing(shapes: Sequence[Shape], size: int) -> Sequence[Shape]:
    """Less what later ones hide, as a model gives each pixel one class. The most trusted lie on top."""
    shapes = sorted(shapes, key=lambda shape: shape.trust)
    if len({shape.channel for shape in shapes if shape.cover}) < 2:
        return shapes
    free = np.full((size, size), 255, np.uint8)
    for place, shape in reversed(list(enumerate(shapes))):
        if shape.cover:
            window, values = shape.cover
            shown = np.minimum(values, free[window.slices])
            free[window.slices] -= shown
            shapes[place] = replace(shape, cover=Cover(window, shown))
    return shapes


def _sources(sample: Sample, class_ids: Sequence[int], rng: np.random.Generator) -> list[_Source]:
    channels = {class_id: channel for channel, class_id in enumerate(class_ids)}
    return [
        _source(sample, each, channels[each.class_id], rng)
        for each in sample.objects
        if each.class_id in channels
    ]


def _source(sample: Sample, labelled: LabelledObject, channel: int, rng: np.random.Generator) -> _Source:
    points = [point for point in labelled.points if point.positive]
    mask = decode_patch(labelled.mask) if labelled.mask else None
    if mask and mask.pixels.size:
        trust = labelled.trust if isinstance(labelled, PseudoObject) else 1.0
        return _Source(channel, mask, _hull(mask), points or [_click(mask, rng)], trust)
    if labelled.box:
        return _Source(channel, None, corners(labelled.box), points, 1.0)
    return _Source(channel, None, None, points, 1.0, opens_channel=sample.in_regions(labelled))


def corners(box: Sequence[float]) -> Outline:
    x0, y0, x1, y1 = box
    return np.array([[x0, y0], [x1, y0], [x1, y1], [x0, y1]], np.float32)


def bounds(outline: Outline) -> Window:
    return Window.covering((*outline.min(0).tolist(), *outline.max(0).tolist()))


def _hull(mask: Patch) -> Outline:
    contours, _ = cv2.findContours(mask.pixels.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    hull = cv2.convexHull(np.concatenate(contours)).reshape(-1, 1, 2)
    return np.asarray((hull + corners((0, 0, 1, 1))).reshape(-1, 2) + mask[:2], np.float32)


def _click(mask: Patch, rng: np.random.Generator) -> Point:
    """Looks for depth only round one of the mask's pixels where the mask's box is huge."""
    reach = 512
    if max(mask.pixels.shape) > 2 * reach:
        row = rng.choice(np.flatnonzero(mask.pixels.any(1)))
        x, y = mask.x + int(rng.choice(np.flatnonzero(mask.pixels[row]))), mask.y + int(row)
        mask = Patch(x - reach, y - reach, mask.crop(Window(x - reach, y - reach, x + reach, y + reach)))
    return random_click(mask, rng)


def _shape(source: _Source, window: Window, size: int) -> Shape | None:
    points = [window.map_point(point, (size, size)) for point in source.points if window.contains(point)]
    if source.outline is None or not bounds(source.outline).overlap(window):
        return Shape(source.channel, None, None, points, source.trust) if points else None
    outline = ((source.outline - window[:2]) * size / (window.width, window.height)).astype(np.float32)
    cover = cover_of(source.mask, window, size) if source.mask else None
    return Shape(source.channel, cover, outline, points, source.trust)


def cover_of(mask: Patch, window: Window, size: int) -> Cover:
    """Keeps the share of each pixel that is covered, so that a line thinner than a pixel is not lost."""
    part = window.overlap(mask.window)
    if part is None:
        return Cover(Window(0, 0, 0, 0), np.zeros((0, 0), np.uint8))
    step_x, step_y = max(window.width // size, 1), max(window.height // size, 1)
    part = part._replace(x1=part.x1 + -part.width % step_x, y1=part.y1 + -part.height % step_y)
    shrunk = cv2.resize(
        mask.crop(part).view(np.uint8) * np.uint8(255),
        (part.width // step_x, part.height // step_y),
        interpolation=cv2.INTER_AREA,
    )
    x0, y0, x1, y1 = window.map_box(part, (size, size))
    target = Window.covering((max(x0 - 1, 0), max(y0 - 1, 0), min(x1 + 1, size), min(y1 + 1, size)))
    scale_x, scale_y = (x1 - x0) / shrunk.shape[1], (y1 - y0) / shrunk.shape[0]
    # OpenCV measures from pixel centres.
    matrix = np.array(
        [[scale_x, 0, x0 - target.x0 + (scale_x - 1) / 2], [0, scale_y, y0 - target.y0 + (scale_y - 1) / 2]]
    )
    return Cover(target, np.asarray(cv2.warpAffine(shrunk, matrix, (target.width, target.height)), np.uint8))
