"""What the finder learns from: augmented tiles of labelled images, each encoded once and used many times."""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from fewmask_ml.dense.chips import Chip, cover_of, cut_chip, random_spot
from fewmask_ml.dense.labels import disc, paint
from fewmask_ml.dense.levels import Plane
from fewmask_ml.geometry import Window
from fewmask_ml.masks import Pixels, Rle, bounding_box, decode_patch
from fewmask_ml.methods.finder.cores import paint_cores
from fewmask_ml.methods.finder.encoding import Encoded, TileEncoder, levelled
from fewmask_ml.methods.finder.settings import FinderLayout
from fewmask_ml.methods.prompt.examples import recolour
from fewmask_ml.models.frozen import SIZE
from fewmask_ml.pool import Sample

_MOST_BYTES = 300 << 20
# With fewer, a head that was resumed would forget the rest of the pool.
_LEAST_VIEWS = 16
_POINT_RADIUS, _CORRECTION_RADIUS = 3, 20
_ZOOM = 0.35
# Of an image's views after the first.
_NEGATIVE_SHARE = 1 / 3
# A large image takes longer to decode than a tile to encode, so it gives a tile for each so many pixels.
_PIXELS_A_TILE, _MOST_SPARE_TILES = 2_000_000, 128


@dataclass(eq=False)
class View:
    key: str
    tile: Encoded
    labels: Tensor
    """SIZE x SIZE x (targets, then weights), from 0 to 255. The last of each is for the cores."""
    places: NDArray[np.intp]
    """The row and column of each stride-16 cell that holds part of an object, or of a mistake."""
    uses: int = 0


class ViewStore:
    def __init__(self, encoder: TileEncoder, class_ids: Sequence[int], rng: np.random.Generator) -> None:
        self._encoder, self._class_ids, self._rng = encoder, class_ids, rng
        self._samples: dict[str, Sample] = {}
        self._views: list[View] = []
        self._made: Counter[str] = Counter()
        self._spare: dict[str, list[tuple[Window, Chip]]] = {}

    def update(
        self,
        samples: Sequence[Sample],
        dismissed: Mapping[str, Rle],
        known: Collection[str],
        layout: FinderLayout,
        upright: bool,
    ) -> int:
        """Forgets the views of images that have changed or gone. Returns how many are new or changed."""
        self._dismissed, self._layout, self._upright = dismissed, layout, upright
        before, now = self._samples, {sample.key: sample for sample in samples}
        same = {
            key for key, each in now.items() if key in before and replace(before[key], load=each.load) == each
        }
        fresh = [key for key in now if key not in same and (key in before or key not in known)]
        # The newest come first.
        self._samples = {key: now[key] for key in (*fresh, *(key for key in before if key in now), *now)}
        self._views = [view for view in self._views if view.key in same]
        self._made = Counter({key: count for key, count in self._made.items() if key in same})
        self._spare = {key: tiles for key, tiles in self._spare.items() if key in same}
        self._awaited = fresh[:_LEAST_VIEWS]
        return len(fresh)

    @property
    def is_short(self) -> bool:
        """Whether a view should be added before the next step."""
        unseen = any(not self._made[key] for key in self._awaited)
        return unseen or len(self._views) < min(len(self._samples), _LEAST_VIEWS)

    def add(self) -> None:
        """Of the image that has had fewest. To make room, the view that has been used most goes."""
        key = min(self._samples, key=lambda key: self._made[key])
        view = self._view(self._samples[key])
        self._made[key] += 1
        if len(self._views) * (view.tile.nbytes + view.labels.nbytes) > _MOST_BYTES:
            self._views.remove(max(self._views, key=lambda each: each.uses))
        self._views.append(view)

    def draw(self, count: int) -> list[View]:
        """Those that have been used least are the likeliest."""
        odds = np.array([1 / (view.uses + 8) for view in self._views])
        drawn = [self._views[index] for index in self._rng.choice(len(odds), count, p=odds / odds.sum())]
        for view in drawn:
            view.uses += 1
        return drawn

    def _tile(self, sample: Sample) -> tuple[Window, Chip]:
        if not self._spare.get(sample.key):
            count = min(
                sample.width * sample.height // _PIXELS_A_TILE, _MOST_SPARE_TILES // len(self._samples)
            )
            pixels, span = levelled(sample.load()), self._layout.span_in(sample.width, sample.height)
            windows = [_place(sample, span, self._rng) for _ in range(max(count, 1))]
            self._spare[sample.key] = [
                (window, cut_chip(sample, pixels, self._class_ids, window, SIZE)) for window in windows
            ]
        return self._spare[sample.key].pop()

    def _view(self, sample: Sample) -> View:
        rng, (window, chip) = self._rng, self._tile(sample)
        target, weight = _planes(chip, len(self._class_ids))
        mistakes = _mistakes(sample, self._dismissed.get(sample.key), window)
        # Where a person had to put the model right, a pixel counts twice.
        labels = np.stack([*target, *np.where(mistakes > 127, weight, weight // 2), mistakes], 2)
        turns, mirror = 0 if self._upright else int(rng.integers(4)), int(rng.choice([1, -1]))
        pixels, labels = (np.rot90(each, turns)[:, ::mirror] for each in (chip.pixels, labels))
        noted = labels[..., [*range(len(self._class_ids)), -1]].reshape(SIZE // 16, 16, SIZE // 16, -1)
        is_negative = self._made[sample.key] and rng.random() < _NEGATIVE_SHARE
        return View(
            sample.key,
            self._encoder.encode((_negative if is_negative else recolour)(pixels.copy(), rng)),
            torch.from_numpy(labels[..., :-1].copy()).to(self._encoder.device.place),
            np.argwhere(noted.max((1, 3)) > 127),
        )


def _negative(pixels: Pixels, rng: np.random.Generator) -> Pixels:
    """Inverted and tinted. It teaches shape and texture, which hold under another stain or lighting."""
    darkest, lightest = rng.uniform(0, 140, 3), rng.uniform(170, 255, 3)
    return np.asarray(lightest - pixels * ((lightest - darkest) / 255), np.uint8)


def _planes(chip: Chip, classes: int) -> tuple[Plane, Plane]:
    """Targets and weights, for each class and then for the cores."""
    target, weight = paint(chip, classes)
    masked = np.zeros((SIZE, SIZE), np.uint8)
    for shape in chip.shapes:
        if shape.cover:
            masked[shape.cover.window.slices] |= shape.cover.values
    # Only a mask says where a core is, and there is known to be none only where every class is known.
    cores_known = np.where(masked > 127, weight.max(0), weight.min(0))
    for shape in (each for each in chip.shapes if each.cover is None):
        clicked = disc(shape.points, _POINT_RADIUS, SIZE)
        target[shape.channel] |= clicked
        weight[shape.channel] |= clicked
    return np.stack([*target, paint_cores(chip)]), np.stack([*weight, cores_known])


def _mistakes(sample: Sample, dismissed: Rle | None, window: Window) -> Plane:
    """255 on dismissed offers, and round the clicks that went into masks."""
    clicks = [
        point for each in sample.objects if each.mask for point in each.points if window.contains(point)
    ]
    plane = disc([window.map_point(point, (SIZE, SIZE)) for point in clicks], _CORRECTION_RADIUS, SIZE)
    if dismissed:
        cover = cover_of(decode_patch(dismissed), window, SIZE)
        plane[cover.window.slices] |= cover.values
    return plane


def _place(sample: Sample, span: int, rng: np.random.Generator) -> Window:
    """A tile, or the whole image, zoomed a little. Most tiles are put over an object."""
    extent = np.array([sample.width, sample.height])
    zoomed = np.minimum(extent, span) * math.exp(rng.uniform(-_ZOOM, _ZOOM))
    sides, centre = np.minimum(zoomed, extent).round().clip(1), random_spot(sample, rng)
    if sample.objects and rng.random() < 0.75:
        chosen = sample.objects[int(rng.integers(len(sample.objects)))]
        if box := (chosen.mask and bounding_box(chosen.mask)) or chosen.box:
            centre = rng.uniform(box[:2], box[2:])
        elif chosen.points:
            centre = np.array(chosen.points[0][:2])
    corner = np.clip(centre - sides * rng.uniform(0.25, 0.75, 2), 0, extent - sides).round()
    return Window(*corner.astype(int).tolist(), *(corner + sides).astype(int).tolist())
