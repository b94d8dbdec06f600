"""The few values that a mask was meant to have. Soft edges and JPEG noise go to the nearest real one."""

from typing import Any, NamedTuple, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from fewmask_ml.errors import InvalidMask
from fewmask_ml.mask_files.values import COLOUR, channels, distance

Values: TypeAlias = NDArray[np.integer[Any]]
Picture: TypeAlias = NDArray[np.uint8]
"""Height x width, with three channels or none."""

MAX_VALUES = 256
_SQUARE = np.ones((3, 3), np.uint8)
CONTRAST = 64
"""Values closer than this are class numbers, or noise, but never two ends of a soft edge."""
_NEAR = 32
_MOST_LEVELS = 24
NOT_A_MASK = "It looks like a photo or a heat map, not a mask: give each class one flat value or colour."


class MaskPixels(NamedTuple):
    pixels: Values
    values: list[int]
    lossy: bool = False
    """Its values are only close to those that were meant."""
    snapped: bool = False


def pack(pixels: Picture) -> Values:
    if pixels.ndim == 2:
        return pixels
    red, green, blue = np.moveaxis(pixels, -1, 0)
    # In place, because each copy of a 150-megapixel mask would be 600 MB.
    packed: NDArray[np.int32] = red.astype(np.int32)
    for channel in (green, blue):
        packed <<= 8
        packed |= channel
    packed |= COLOUR
    np.copyto(packed, red, where=(red == green) & (green == blue))
    return packed


def histogram(packed: Values) -> tuple[list[int], list[int]]:
    if packed.dtype != np.uint8:
        values, counts = np.unique(packed, return_counts=True)
        return values.tolist(), counts.tolist()
    bins = Image.fromarray(packed.reshape(len(packed), -1)).histogram() if packed.size else []
    return [value for value, count in enumerate(bins) if count], [count for count in bins if count]


def _spread(pixels: Picture) -> Picture:
    """How much each pixel's neighbourhood varies."""
    spread = np.asarray(cv2.morphologyEx(pixels, cv2.MORPH_GRADIENT, _SQUARE), np.uint8)
    return spread if spread.ndim == 2 else np.maximum.reduce(cv2.split(spread))


def levels_of_soft_mask(pixels: Picture, packed: Values, values: list[int], counts: list[int]) -> list[int]:
    """The values that were meant, if the others are only blends of them. Else nothing."""
    if values[-1] < CONTRAST:
        return []
    flat = dict(zip(*histogram(packed[_spread(pixels) == 0]), strict=True))
    sizes = dict(zip(values, counts, strict=True))
    solid = sorted((value for value in flat if flat[value] > 0.05 * sizes[value]), key=lambda v: -flat[v])
    if _is_noisy_black_and_white(values, solid):
        return [0, 255]
    if not solid and len(values) > _MOST_LEVELS:
        raise InvalidMask(NOT_A_MASK)
    if not solid or len(values) == len(solid):
        return []
    if len(values) - len(solid) > 16:
        levels = _apart(solid[:MAX_VALUES], _NEAR)
        # The tails of a blur are flat too, but tiny. Class numbers that lie close together are not.
        merged = sum(flat[value] for value in solid if value not in levels)
        are_tails = all(min(distance(value, level) for level in levels) <= 8 for value in solid[:MAX_VALUES])
        return _with_thin_shape(pixels, levels) if are_tails and merged < 0.01 * packed.size else []
    if len(solid) == 1:
        solid.append(max(values, key=lambda value: distance(value, solid[0])))
    if all(min(distance(value, level) for level in solid) <= _NEAR // 2 for value in values):
        return []
    # A blend lies on a slope between darker and lighter pixels, where a thin class is a ridge.
    grey = pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    sloping = (cv2.erode(grey, _SQUARE) < grey) & (grey < cv2.dilate(grey, _SQUARE))
    is_soft = sloping[~np.isin(packed, solid)].mean() > 0.9 and _apart(solid, _NEAR) == solid
    return solid if is_soft else []


def _is_noisy_black_and_white(values: list[int], solid: list[int]) -> bool:
    """A JPEG that was saved again as PNG. Thin classes may lie just above 0, but not just below 255."""
    has_light_noise = 255 in values and any(255 - _NEAR < value < 255 for value in values)
    only_near = all(value < _NEAR or 255 - _NEAR < value <= 255 for value in values)
    return only_near and has_light_noise and set(solid) <= {0, 255}


def _apart(candidates: list[int], gap: int) -> list[int]:
    levels: list[int] = []
    for value in candidates:
        if all(distance(value, level) > gap for level in levels):
            levels.append(value)
            if len(levels) > _MOST_LEVELS:
                raise InvalidMask(NOT_A_MASK)
    return levels


def _with_thin_shape(pixels: Picture, levels: list[int]) -> list[int]:
    """A shape too thin to be flat anywhere is the pixel least like the background."""
    if len(levels) != 1:
        return levels
    listed = pixels.reshape(pixels.shape[0] * pixels.shape[1], -1)
    background = np.array(channels(levels[0])[: listed.shape[1]], np.int16)
    farthest = listed[np.abs(listed - background).sum(1).argmax()]
    value = int(pack(np.resize(farthest, (1, 1, 3)))[0, 0])
    if distance(value, levels[0]) < CONTRAST:
        return levels
    return [levels[0], 255 if levels[0] == 0 and 128 <= value < 256 else value]


def denoised(pixels: Picture) -> MaskPixels:
    smooth = np.asarray(cv2.medianBlur(pixels, 5), np.uint8)
    flat = _spread(smooth) <= 6
    if flat.mean() < 0.3:
        raise InvalidMask(NOT_A_MASK)
    # Eroded, because the colour that JPEG smears across an edge is flat in narrow bands.
    inner = np.asarray(cv2.erode(flat.view(np.uint8), _SQUARE), bool)
    values, counts = histogram(pack(smooth)[inner])
    common = sorted(zip(counts, values, strict=True), reverse=True)[:MAX_VALUES]
    found = _apart([value for count, value in common if count >= 8], CONTRAST - 16)
    if not found:
        raise InvalidMask(NOT_A_MASK)
    levels = list(dict.fromkeys(map(_tidied, _with_thin_shape(pixels, found))))
    if levels == [0] and smooth.any() and np.count_nonzero(smooth) < 0.9 * smooth.size:
        raise InvalidMask("JPEG has blurred its class numbers beyond telling: save the mask as PNG.")
    return snap(pixels, levels, lossy=True)


def _tidied(value: int) -> int:
    """Noise cannot go below 0 or above 255, so it pulls those two inwards."""
    parts = [0 if part < _NEAR else 255 if part > 255 - _NEAR else part for part in channels(value)]
    return parts[1] if max(parts) - min(parts) < 8 else COLOUR + int.from_bytes(bytes(parts))


def snap(pixels: Picture, levels: list[int], *, lossy: bool) -> MaskPixels:
    """Gives each pixel to the nearest level, by brightness more than hue, which JPEG keeps less exactly."""
    if pixels.ndim == 2 and len(levels) <= 2:
        # Then only a pixel's own value counts, and 256 answers serve for all.
        answers, is_stray = _nearest_levels(np.arange(256, dtype=np.uint8)[None], levels)
        snapped: Values = np.asarray(cv2.LUT(pixels, answers.astype(np.uint8)), np.uint8)
        strays = np.count_nonzero(cv2.LUT(pixels, is_stray.view(np.uint8)))
    else:
        snapped, is_stray = _nearest_levels(pixels, levels)
        strays = np.count_nonzero(is_stray)
    if strays > 0.2 * snapped.size:
        raise InvalidMask(NOT_A_MASK)
    return MaskPixels(snapped, sorted(level for level in levels if (snapped == level).any()), lossy, True)


def _nearest_levels(pixels: Picture, levels: list[int]) -> tuple[Values, NDArray[np.bool_]]:
    """Each pixel's level, and whether it is far from all of them."""
    colour = pixels if pixels.ndim == 3 else cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB)
    seen = cv2.cvtColor(colour, cv2.COLOR_RGB2YCrCb)
    swatches = cv2.cvtColor(np.array([[channels(level) for level in levels]], np.uint8), cv2.COLOR_RGB2YCrCb)[
        0
    ]
    weights = np.array([[0.7, 0.15, 0.15]], np.float32)
    best, snapped = np.full(pixels.shape[:2], 999, np.int16), np.zeros(pixels.shape[:2], np.int32)
    stray = np.ones(pixels.shape[:2], bool)
    for level, swatch in zip(levels, swatches.tolist(), strict=True):
        gap = np.asarray(cv2.transform(cv2.absdiff(seen, np.array([*swatch, 0], float)), weights), np.uint8)
        close = gap <= _NEAR // 2
        stray &= ~close
        # The edge between two levels may have the very value of a third that is nowhere near.
        nearby = cv2.dilate(cv2.erode(close.view(np.uint8), _SQUARE), _SQUARE, iterations=4)
        cost = gap.astype(np.int16) + (len(levels) > 2) * 100 * (nearby == 0).astype(np.int16)
        np.copyto(snapped, level, where=cost < best)
        np.minimum(best, cost, out=best)
    return snapped, stray
