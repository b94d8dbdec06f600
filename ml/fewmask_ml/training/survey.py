"""What the confirmed masks say about a pool: how fine its objects are, and whether it has an "up"."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fewmask_ml.geometry import Window
from fewmask_ml.masks import Patch, Rle, area, bounding_box, decode_patch, depth, union
from fewmask_ml.pool import Pool, Sample

UPRIGHT_TILT = 0.15
"""In radians: how far augmentation may turn the images of a pool that has an "up"."""

_MOST_SAMPLES = 48
_MOST_OBJECTS = 12
_MOST_PIXELS = 300_000_000
# What an object needs at the network's input, in pixels, to be found and told from its neighbour.
_GOOD_THICKNESS, _LEAST_THICKNESS = 4.0, 3.0
_LEAST_SPAN = 14.0
_MOST_ENLARGEMENT = 1.5


class _Measure(NamedTuple):
    area: float
    thickness: float
    depth: float
    height_in_image: float
    touches: bool
    image_side: float


@dataclass(frozen=True)
class ClassSurvey:
    """A typical object of a class, in image pixels."""

    area: float
    small_area: float
    thickness: float
    depth: float
    image_side: float
    keeps_its_height: bool
    touching_share: float
    """Of its objects, those that touch another of the class."""

    @property
    def is_thin(self) -> bool:
        return is_thin(self.area, self.thickness)


@dataclass(frozen=True)
class Survey:
    classes: dict[int, ClassSurvey]
    """By class id. A class with no mask is missing."""

    @property
    def upright(self) -> bool:
        """Some class keeps to the top or the bottom, as sky and road do, so images must not be turned."""
        return any(each.keeps_its_height for each in self.classes.values())

    def window(self, size: int) -> int | None:
        """The largest tile that leaves every class visible at `size` px. None where the whole image does."""
        windows = []
        for each in self.classes.values():
            # Enlarging adds no detail and costs context, so it stops at the least thickness.
            thinning = max(each.thickness / _GOOD_THICKNESS, min(each.thickness / _LEAST_THICKNESS, 1))
            shrink = min(thinning, math.sqrt(each.area) / _LEAST_SPAN)
            window = size * max(shrink, 1 / _MOST_ENLARGEMENT)
            if window < 0.85 * each.image_side:
                windows.append(round(window))
        return min(windows, default=None)

    def scale(self, class_id: int, size: int, window: int | None) -> float:
        """Input pixels to an image pixel, for a typical image of the class."""
        return size / min(window or math.inf, self.classes[class_id].image_side)


def survey(pool: Pool) -> Survey:
    """Measures a bounded number of masks a class, by medians, so that a spoiled one does not matter."""
    rng = np.random.default_rng(0)
    measures: dict[int, list[_Measure]] = defaultdict(list)
    looked_at: dict[int, int] = defaultdict(int)
    pixels: dict[int, int] = defaultdict(int)
    for index in rng.permutation(len(pool.samples)):
        sample = pool.samples[index]
        for class_id in {each.class_id for each in sample.objects if each.mask}:
            if looked_at[class_id] >= _MOST_SAMPLES or pixels[class_id] > _MOST_PIXELS:
                continue
            masks = [each.mask for each in sample.objects if each.mask and each.class_id == class_id]
            areas = np.array([area(mask) for mask in masks])
            # Specks beside an imported object say nothing about the class.
            worthy = np.flatnonzero(areas > areas.max() * 0.02)
            boxes = [bounding_box(mask) for mask in masks]
            for chosen in rng.permutation(worthy)[:_MOST_OBJECTS]:
                patch = decode_patch(masks[chosen])
                others = [(masks[other], boxes[other]) for other in worthy if other != chosen]
                measures[class_id].append(_measure(patch, sample, _touches(patch, others)))
                pixels[class_id] += patch.pixels.size
            looked_at[class_id] += 1
    return Survey({class_id: _summary(found) for class_id, found in measures.items()})


def is_thin(area: float, thickness: float) -> bool:
    """Like a crack or a vessel, which a model finds in pieces."""
    return area > 20 * thickness**2


def thickness(depths: NDArray[np.float32]) -> float:
    """From the depths of a mask's pixels. Across a ribbon they rise evenly from 1 to half its width."""
    return 4 * float(depths.mean()) - 2


def _touches(mask: Patch, others: Sequence[tuple[Rle, Window | None]]) -> bool:
    import cv2

    around = Window(mask.x - 1, mask.y - 1, mask.window.x1 + 1, mask.window.y1 + 1)
    near = union(decode_patch(other) for other, box in others if box and box.overlap(around))
    if not near.pixels.size:
        return False
    grown = cv2.dilate(mask.crop(around).view(np.uint8), np.ones((3, 3), np.uint8))
    return bool(near.crop(around)[grown > 0].any())


def _measure(mask: Patch, sample: Sample, touches: bool) -> _Measure:
    depths = depth(mask.pixels)[mask.pixels]
    rows = mask.pixels.sum(1)
    centre = mask.y + float(rows @ np.arange(rows.size)) / depths.size
    return _Measure(
        area=depths.size,
        thickness=thickness(depths),
        depth=float(depths.max()),
        height_in_image=centre / sample.height,
        touches=touches,
        image_side=math.sqrt(sample.width * sample.height),
    )


def _summary(measures: list[_Measure]) -> ClassSurvey:
    areas, thicknesses, depths, heights, touches, sides = np.array(measures, float).T
    low, high = np.quantile(heights, [0.1, 0.9])
    return ClassSurvey(
        area=float(np.median(areas)),
        small_area=float(np.quantile(areas, 0.05)),
        thickness=float(np.median(thicknesses)),
        depth=float(np.median(depths)),
        image_side=float(np.median(sides)),
        touching_share=float(touches.mean()),
        keeps_its_height=len(measures) >= 5 and bool(high < 0.35 or low > 0.65),
    )
