"""The size, shape and brightness of objects. The cost of each follows its own box, not the image."""

import math
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from skimage.measure import perimeter
from skimage.morphology import skeletonize

from fewmask_ml.masks import Mask, Patch, depth

# An object is thin where its centre line is this many times as long as the object is wide.
_THIN = 5
# Thinning takes a pass for each pixel of depth, so a deeper object is scaled down to this.
_DEEPEST = 24
_NEIGHBOURHOOD = np.ones((3, 3), np.uint8)


class Shape(NamedTuple):
    area: float
    perimeter: float
    """As scikit-image has it: through the centres of the border pixels, holes included."""
    length: float
    width: float
    """For a thin object, the mean."""
    max_width: float
    is_thin: bool
    """Then the length is that of its centre line, branches included. Otherwise both are straight extents."""

    def scaled(self, side: float) -> "Shape":
        """For square pixels with that side."""
        lengths = (side * size for size in (self.perimeter, self.length, self.width, self.max_width))
        perimeter, length, width, max_width = lengths
        return Shape(self.area * side**2, perimeter, length, width, max_width, self.is_thin)


def centroid(patch: Patch) -> tuple[float, float]:
    """(x, y) in the image, where the first pixel's centre is (0.5, 0.5)."""
    moments = cv2.moments(patch.pixels.view(np.uint8), binaryImage=True)
    return patch.x + 0.5 + moments["m10"] / moments["m00"], patch.y + 0.5 + moments["m01"] / moments["m00"]


def mean_values(patch: Patch, values: NDArray[Any]) -> list[float]:
    """The mean of each channel of an image's (H, W) or (H, W, C) values. NaN is passed over."""
    inside = values[patch.window.slices][patch.pixels]
    inside = inside.reshape(len(inside), -1)
    if inside.dtype.kind != "f":
        return [float(mean) for mean in inside.mean(0)]
    counts, sums = (~np.isnan(inside)).sum(0), np.asarray(np.nansum(inside, 0, np.float64))
    return [float(total / count) if count else math.nan for total, count in zip(sums, counts, strict=True)]


def measure_shape(pixels: Mask, pixel_width: float = 1, pixel_height: float = 1) -> Shape:
    """Of a mask that is not empty, in the unit of the pixel's sides."""
    area, outline = int(np.count_nonzero(pixels)), float(perimeter(pixels))
    if pixel_width != pixel_height:
        side = min(pixel_width, pixel_height)
        square = _resized(pixels, pixel_width / side, pixel_height / side, cv2.INTER_LINEAR) > 127
        # The stretched outline has steps that the object has not.
        outline *= _mean_step(pixels, pixel_width, pixel_height)
        shape = measure_shape(square).scaled(side)
        return shape._replace(area=area * pixel_width * pixel_height, perimeter=outline)
    # No centre line is longer than the outline, which spares round objects the thinning.
    line = _centre_line(pixels, area) if outline**2 >= 4 * _THIN * area or _is_hair(outline, area) else None
    if line and line[0] ** 2 >= _THIN * area:
        length, widest = line
        shape = Shape(area, outline, length, area / length, max(widest, area / length), True)
    else:
        length, width = _extents(pixels)
        shape = Shape(area, outline, length, width, width, False)
    return shape.scaled(pixel_width)


def _mean_step(pixels: Mask, pixel_width: float, pixel_height: float) -> float:
    """What one pixel of the outline's length is worth, given the directions in which it runs."""
    contours, _ = cv2.findContours(pixels.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    x, y = np.concatenate([each - np.roll(each, 1, 0) for each in contours])[:, 0].T
    return float(np.hypot(x * pixel_width, y * pixel_height).sum() / (np.hypot(x, y).sum() or 1))


def _is_hair(outline: float, area: int) -> bool:
    """The two sides of a line of single pixels are the same pixels, so its perimeter counts them once."""
    return area >= _THIN and outline >= area - 2


def _extents(pixels: Mask) -> tuple[float, float]:
    """Along the object's principal axis and across it."""
    marked = pixels.view(np.uint8)
    moments = cv2.moments(marked, binaryImage=True)
    angle = math.atan2(2 * moments["mu11"], moments["mu20"] - moments["mu02"]) / 2
    cosine, sine = math.cos(angle), math.sin(angle)
    border = np.concatenate(cv2.findContours(marked, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0])[:, 0]
    width, length = sorted(np.ptp(border @ np.array([[cosine, -sine], [sine, cosine]]), axis=0).tolist())
    return length + 1, width + 1


def _centre_line(pixels: Mask, area: int) -> tuple[float, float]:
    """Its length, and the width of the object where that is greatest."""
    solid = _without_pinholes(pixels, area)
    depths = depth(solid)
    deepest = float(depths.max())
    scale = min(_DEEPEST / deepest, 1)
    if scale < 1:
        solid = _resized(solid, scale, scale, cv2.INTER_AREA) > 0
        depths = depth(solid)
    line = skeletonize(solid)
    line = skeletonize(line & ~_spurs(line, depths), method="lee").astype(bool)
    return (_length_of(line) + _beyond_tips(line, solid, depths)) / scale, 2 * deepest - 1


def _beyond_tips(line: Mask, solid: Mask, depths: NDArray[np.float32]) -> float:
    """How far the object goes on past the line's tips: half its width, or more where thinning ate an end."""
    distances, nearest = cv2.distanceTransformWithLabels(
        (~line).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5, labelType=cv2.DIST_LABEL_PIXEL
    )
    numbers = np.asarray(nearest, np.int32)
    farthest = np.zeros(numbers.max() + 1, np.float32)
    np.maximum.at(farthest, numbers[solid], distances[solid])
    half_width = depths[line] - 0.5
    # The farthest pixel of a square end is its corner.
    ahead = np.sqrt(np.maximum(farthest[numbers[line]] ** 2 - half_width**2, half_width**2))
    return float((ahead * np.maximum(2 - _neighbour_counts(line)[line], 0)).sum())


def _without_pinholes(pixels: Mask, area: int) -> Mask:
    """The line would run round both sides of a hole. Those smaller than the object is wide are filled."""
    _, holes, stats, _ = cv2.connectedComponentsWithStats(
        np.pad(~pixels, 1, constant_values=True).view(np.uint8), connectivity=4
    )
    border = np.count_nonzero(pixels[1:] != pixels[:-1]) + np.count_nonzero(pixels[:, 1:] != pixels[:, :-1])
    is_solid = stats[:, cv2.CC_STAT_AREA] <= (2 * area / (border or area)) ** 2
    is_solid[0], is_solid[holes[0, 0]] = True, False
    return np.asarray(is_solid[np.asarray(holes, np.int32)[1:-1, 1:-1]])


def _spurs(line: Mask, depths: NDArray[np.float32]) -> Mask:
    """Side branches no longer than the object is wide where they start: they only reach a rough edge."""
    neighbours = _neighbour_counts(line)
    forks = line & (neighbours > 2)
    branches = line & ~forks
    count, found = cv2.connectedComponents(branches.view(np.uint8), connectivity=8)
    labels = np.asarray(found, np.int32)
    numbers, fork_depths = labels[branches], np.zeros(count, np.float32)
    np.maximum.at(fork_depths, numbers, cv2.dilate(depths * forks, _NEIGHBOURHOOD)[branches])
    has_tip = np.bincount(numbers, neighbours[branches] == 1, count) > 0
    is_spur = has_tip & (np.bincount(numbers, minlength=count) <= 2 * fork_depths)
    return np.asarray(is_spur[labels])


def _neighbour_counts(line: Mask) -> NDArray[np.int16]:
    around = cv2.boxFilter(
        line.view(np.uint8), cv2.CV_16S, (3, 3), normalize=False, borderType=cv2.BORDER_CONSTANT
    )
    return np.asarray(around, np.int16) - line


def _length_of(line: Mask) -> float:
    """By Kimura's formula, since a plain sum of steps is up to 8% too long for a slanted line."""
    straight = np.count_nonzero(line[1:] & line[:-1]) + np.count_nonzero(line[:, 1:] & line[:, :-1])
    top_left, top_right, low_left, low_right = line[:-1, :-1], line[:-1, 1:], line[1:, :-1], line[1:, 1:]
    # Two pixels that meet at a corner are a step only where no straight steps join them.
    diagonal = np.count_nonzero((top_left == low_right) & (top_right == low_left) & (top_left != top_right))
    return math.hypot(diagonal, diagonal + straight / 2) + float(straight) / 2


def _resized(pixels: Mask, x_scale: float, y_scale: float, interpolation: int) -> NDArray[np.uint8]:
    size = max(round(pixels.shape[1] * x_scale), 1), max(round(pixels.shape[0] * y_scale), 1)
    return np.asarray(cv2.resize(pixels.view(np.uint8) * 255, size, interpolation=interpolation), np.uint8)
