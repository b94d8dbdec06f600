"""The few values that a picture of a mask was meant to have. Soft edges and JPEG noise go to the nearest."""

from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from fewmask_ml.errors import InvalidMask
from fewmask_ml.mask_files.runs import ValueRuns
from fewmask_ml.mask_files.values import COLOUR, NEAR, channels, colour, distance

Picture: TypeAlias = NDArray[Any]
"""Height x width, of 8 bits, with three channels or none."""

NOT_A_MASK = "It looks like a photo or a heat map, not a mask: give each class one flat value or colour."
MOST_LEVELS = 24
_SQUARE = np.ones((3, 3), np.uint8)


def packed(pixels: Picture) -> NDArray[Any]:
    if pixels.ndim == 2:
        return pixels
    red, green, blue = np.moveaxis(pixels, -1, 0)
    values = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGRA).view("<i4")[..., 0]
    values &= COLOUR - 1  # In place, because each copy of a 150-megapixel mask would be 600 MB.
    values |= COLOUR
    np.copyto(values, red, where=(red == green) & (green == blue))
    return values


def sharpened(pixels: Picture, runs: ValueRuns) -> ValueRuns:
    """The runs as they are, unless all values but a few flat ones are only blends of those, or noise."""
    areas = runs.areas()
    if len(areas) < 4 or max(areas) < 2 * NEAR:
        return runs
    values = packed(pixels)
    flat = _commonest(values[_spread(pixels) == 0])
    solid = [value for value, count in flat.items() if count > 0.05 * areas[value]]
    levels = _levels(pixels, solid or [_tidied(value) for value in sorted(areas, key=areas.__getitem__)[-1:]])
    gaps = {value: min((distance(value, level), level) for level in levels) for value in areas}
    # The tails of a blur are flat too, but tiny. Class numbers that lie close together are not.
    tails = [value for value in solid if value not in levels]
    if any(gaps[value][0] > 8 for value in tails) or sum(map(flat.__getitem__, tails)) > 0.01 * values.size:
        return runs
    # A blend lies on a slope between darker and lighter pixels, where a thin class is a ridge.
    grey = pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    sloping = (cv2.erode(grey, _SQUARE) < grey) & (grey < cv2.dilate(grey, _SQUARE))
    ridges = np.isin(values[~sloping], [value for value, (gap, _) in gaps.items() if gap > NEAR]).sum()
    blends = [value for value in areas if value not in levels]
    is_soft = len({gaps[value][1] for value in blends}) > 1 and ridges < 0.3 * sum(areas[v] for v in blends)
    return _snapped(pixels, levels) if is_soft and (len(blends) > 2 or max(gaps.values())[0] <= 8) else runs


def denoised(pixels: Picture) -> ValueRuns:
    smooth = cv2.medianBlur(pixels, 5)
    flat = _spread(smooth) <= 6
    # Eroded, because the colour that JPEG smears across an edge is flat in narrow bands.
    inner = _commonest(packed(smooth)[cv2.erode(flat.view(np.uint8), _SQUARE) > 0])
    if flat.mean() < 0.3 or not (solid := [value for value, count in inner.items() if count >= 8]):
        raise InvalidMask(NOT_A_MASK)
    levels = list(dict.fromkeys(map(_tidied, _levels(pixels, solid))))
    if levels == [0] and 0 < np.count_nonzero(smooth) < 0.9 * smooth.size:
        raise InvalidMask("JPEG has blurred its class numbers beyond telling: save the mask as PNG.")
    return _snapped(pixels, levels)


def _spread(pixels: Picture) -> Picture:
    """How much each pixel's neighbourhood varies."""
    spread = cv2.morphologyEx(pixels, cv2.MORPH_GRADIENT, _SQUARE)
    return spread if spread.ndim == 2 else np.maximum.reduce(cv2.split(spread))


def _commonest(values: NDArray[Any]) -> dict[int, int]:
    areas = ValueRuns.of(values[:, None]).areas() if values.size else {}
    return dict(sorted(areas.items(), key=lambda pair: -pair[1])[:256])


def _levels(pixels: Picture, solid: list[int]) -> list[int]:
    """Those that stand apart. A shape too thin to be flat anywhere is the pixel least like the rest."""
    levels: list[int] = []
    for value in solid:
        if len(levels) < MOST_LEVELS and all(distance(value, level) > 1.5 * NEAR for level in levels):
            levels.append(value)
    if len(levels) > 1:
        return levels
    listed = pixels.reshape(pixels.shape[0] * pixels.shape[1], -1)
    gaps = np.abs(listed - np.array(channels(levels[0])[: listed.shape[1]], np.int16)).sum(1)
    value = colour(*np.resize(listed[gaps.argmax()], 3).tolist())
    thin = 255 if levels[0] == 0 and 128 <= value < 256 else value
    return [*levels, thin] if distance(value, levels[0]) >= 2 * NEAR else levels


def _tidied(value: int) -> int:
    """Noise cannot go below 0 or above 255, so it pulls those two inwards."""
    parts = [0 if part < NEAR else 255 if part > 255 - NEAR else part for part in channels(value)]
    return parts[1] if max(parts) - min(parts) < 8 else colour(*parts)


def _snapped(pixels: Picture, levels: list[int]) -> ValueRuns:
    """Gives each pixel to the nearest level, by brightness more than hue, which JPEG keeps less exactly."""
    swatches: Picture = np.array([[channels(level) for level in levels]], np.uint8)
    if pixels.ndim == 3:
        pixels, swatches = (cv2.cvtColor(each, cv2.COLOR_RGB2YCrCb) for each in (pixels, swatches))
    best, stray = np.full(pixels.shape[:2], 255, np.uint8), np.ones(pixels.shape[:2], bool)
    places = np.zeros_like(best)
    for place, swatch in enumerate(swatches[0].tolist()):
        gap = cv2.absdiff(pixels, np.array([*swatch, 0], float))
        gap = gap if gap.ndim == 2 else cv2.transform(gap, np.array([[0.7, 0.15, 0.15]]))
        stray &= ~(close := gap <= NEAR // 2)
        if len(levels) > 2:  # The edge between two levels may have the value of a third that is nowhere near.
            nearby = cv2.dilate(cv2.erode(close.view(np.uint8), _SQUARE), _SQUARE, iterations=4)
            gap = cv2.add(gap, (1 - nearby) * 100)
        np.copyto(places, place, where=gap < best)
        np.minimum(best, gap, out=best)
    if np.count_nonzero(stray) > 0.2 * stray.size:
        raise InvalidMask(NOT_A_MASK)
    return ValueRuns.of(places).mapped(dict(enumerate(levels)))
