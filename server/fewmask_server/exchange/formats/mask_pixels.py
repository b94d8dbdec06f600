"""A mask file's pixels as a few clean values, however it was saved.

A value is a class number, a grey level, or `COLOUR` plus 0xRRGGBB. Soft edges and JPEG noise are given to
the nearest value that fills a real area.
"""

from enum import IntEnum
from typing import Any, NamedTuple, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image

from fewmask_server.errors import BadInput
from fewmask_server.exchange.labels import COLOUR, WHITE, channels, distance
from fewmask_server.images.decoding import make_upright, open_picture
from fewmask_server.images.frames import refusing_damage

Values: TypeAlias = NDArray[np.integer[Any]]
Picture: TypeAlias = NDArray[np.uint8]
"""Height x width, with three channels or none."""

MAX_VALUES = 256
_SQUARE = np.ones((3, 3), np.uint8)
_CONTRAST = 64
"""Values closer than this are class numbers, or noise, but never two ends of a soft edge."""
_NEAR = 32
_MOST_LEVELS = 24
_NOT_A_MASK = "It looks like a photo or a heat map, not a mask: give each class one flat value or colour."


class Look(IntEnum):
    """How much a picture looks like a mask."""

    PHOTO = 0
    FLAT = 1
    """Flat colours on black, or all black. Drawings and stains are so too."""
    MASK = 2
    """White on black, or class numbers."""


class MaskPixels(NamedTuple):
    pixels: Values
    values: list[int]
    lossy: bool = False
    """Its values are only close to those that were meant."""
    snapped: bool = False


def read_mask(data: bytes, max_pixels: int, *, as_stored: bool = False) -> MaskPixels:
    """With `as_stored`, every value is taken as it is."""
    picture = open_picture(data, max_pixels)
    is_lossy = picture.format in ("JPEG", "MPO") or (picture.format == "WEBP" and b"VP8L" not in data[:64])
    if picture.format != "TIFF" and "exif" in picture.info:
        with refusing_damage("mask"):
            picture = make_upright(picture, picture.getexif().get(ExifTags.Base.Orientation, 1))
    if picture.mode == "P" and (as_stored or _indexes_are_classes(picture)):
        return _counted(np.asarray(picture))
    if picture.mode == "F" or picture.mode.startswith("I"):
        return _counted(_whole_numbers(np.asarray(picture)))
    pixels = _grey_or_colour(picture)
    if is_lossy:
        return _denoised(pixels)
    packed = _packed(pixels)
    values, counts = _histogram(packed)
    if len(values) > 2 and not as_stored and (levels := _levels_of_soft_mask(pixels, packed, values, counts)):
        return _snapped(pixels, levels, lossy=False)
    return _counted(packed, values)


def look_of(data: bytes, max_pixels: int) -> Look:
    """Raises for what cannot be a mask at all."""
    pixels, values, *_ = read_mask(data, max_pixels)
    if values[0] != 0 and values[-1] >= _CONTRAST and len(values) > 1:
        return Look.PHOTO
    if len(values) == 1:
        return Look.FLAT if values[0] in (0, 1) else Look.PHOTO
    if np.count_nonzero(pixels[:, 1:] != pixels[:, :-1]) >= 0.25 * pixels.size:
        return Look.PHOTO
    return Look.MASK if all(value < _CONTRAST or value in WHITE for value in values) else Look.FLAT


def _indexes_are_classes(picture: Image.Image) -> bool:
    """Not so in a palette that a program made up only to store a grey or coloured mask."""
    flat = picture.getpalette() or []
    palette = [tuple(flat[start : start + 3]) for start in range(0, len(flat), 3)]
    used = [palette[index] for index, count in enumerate(picture.histogram()[: len(palette)]) if count]
    if len(set(used)) < len(picture.getcolors(256) or ()):
        return True  # Some indexes share a colour, or have none.
    all_grey = all(red == green == blue for red, green, blue in palette)
    if all_grey and (len(set(palette)) > 16 or max(flat) < _CONTRAST):
        return False
    if len(set(palette)) <= 2:
        return palette[0] == (0, 0, 0)
    return flat != Image.new("RGB", (1, 1)).convert("P").getpalette()


def _whole_numbers(pixels: NDArray[Any]) -> Values:
    if not np.isfinite(pixels).all() or pixels.min() < 0 or pixels.max() > 65535:
        raise BadInput("It has values outside 0 to 65535: save it with class numbers in that range.")
    if pixels.dtype.kind == "f" and (pixels % 1).any():
        raise BadInput(_NOT_A_MASK)
    return pixels.astype(np.uint16)


def _grey_or_colour(picture: Image.Image) -> Picture:
    if picture.mode in ("1", "L"):
        return np.asarray(picture if picture.mode == "L" else picture.convert("L"))
    pixels = np.asarray(picture.convert("RGBA"))
    colour, alpha = pixels[..., :3], pixels[..., 3]
    if alpha.min() < alpha.max():
        # What is transparent is background, and a shape may be drawn in nothing but opacity.
        opacity = cv2.convertScaleAbs(alpha, alpha=255 / int(alpha.max()))
        colour = np.asarray(cv2.multiply(colour, cv2.merge([opacity] * 3), scale=1 / 255), np.uint8)
        if not colour.any():
            return np.asarray(opacity, np.uint8)
    elif not alpha.any():
        return np.zeros_like(alpha)
    is_grey = (colour[..., 0] == colour[..., 1]).all() and (colour[..., 1] == colour[..., 2]).all()
    return np.ascontiguousarray(colour[..., 0] if is_grey else colour)


def _packed(pixels: Picture) -> Values:
    if pixels.ndim == 2:
        return pixels
    red, green, blue = (pixels[..., channel].astype(np.int32) for channel in range(3))
    return np.where((red == green) & (green == blue), red, COLOUR | red << 16 | green << 8 | blue)


def _histogram(packed: Values) -> tuple[list[int], list[int]]:
    if packed.dtype != np.uint8:
        values, counts = np.unique(packed, return_counts=True)
        return values.tolist(), counts.tolist()
    bins = Image.fromarray(packed.reshape(len(packed), -1)).histogram() if packed.size else []
    return [value for value, count in enumerate(bins) if count], [count for count in bins if count]


def _counted(pixels: Values, values: list[int] | None = None) -> MaskPixels:
    values = values or _histogram(pixels)[0]
    if len(values) > MAX_VALUES:
        raise BadInput(
            f"It has {len(values):,} different values, so it is a photo or numbers its objects: give each"
            " class one value, or use COCO for objects."
        )
    return MaskPixels(pixels, values)


def _spread(pixels: Picture) -> Picture:
    """How much each pixel's neighbourhood varies."""
    spread = np.asarray(cv2.morphologyEx(pixels, cv2.MORPH_GRADIENT, _SQUARE), np.uint8)
    return spread if spread.ndim == 2 else np.maximum.reduce(cv2.split(spread))


def _levels_of_soft_mask(pixels: Picture, packed: Values, values: list[int], counts: list[int]) -> list[int]:
    """The values that were meant, if the others are only blends of them. Else nothing."""
    if values[-1] < _CONTRAST:
        return []
    flat = dict(zip(*_histogram(packed[_spread(pixels) == 0]), strict=True))
    sizes = dict(zip(values, counts, strict=True))
    solid = sorted((value for value in flat if flat[value] > 0.05 * sizes[value]), key=lambda v: -flat[v])
    if not solid and len(values) > _MOST_LEVELS:
        raise BadInput(_NOT_A_MASK)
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


def _apart(candidates: list[int], gap: int) -> list[int]:
    levels: list[int] = []
    for value in candidates:
        if all(distance(value, level) > gap for level in levels):
            levels.append(value)
            if len(levels) > _MOST_LEVELS:
                raise BadInput(_NOT_A_MASK)
    return levels


def _with_thin_shape(pixels: Picture, levels: list[int]) -> list[int]:
    """A shape too thin to be flat anywhere is the pixel least like the background."""
    if len(levels) != 1:
        return levels
    listed = pixels.reshape(pixels.shape[0] * pixels.shape[1], -1)
    background = np.array(channels(levels[0])[: listed.shape[1]], np.int16)
    farthest = listed[np.abs(listed - background).sum(1).argmax()]
    value = int(_packed(np.resize(farthest, (1, 1, 3)))[0, 0])
    if distance(value, levels[0]) < _CONTRAST:
        return levels
    return [levels[0], 255 if levels[0] == 0 and 128 <= value < 256 else value]


def _denoised(pixels: Picture) -> MaskPixels:
    smooth = np.asarray(cv2.medianBlur(pixels, 5), np.uint8)
    flat = _spread(smooth) <= 6
    if flat.mean() < 0.3:
        raise BadInput(_NOT_A_MASK)
    # Eroded, because the colour that JPEG smears across an edge is flat in narrow bands.
    inner = np.asarray(cv2.erode(flat.view(np.uint8), _SQUARE), bool)
    values, counts = _histogram(_packed(smooth)[inner])
    common = sorted(zip(counts, values, strict=True), reverse=True)[:MAX_VALUES]
    found = _apart([value for count, value in common if count >= 8], _CONTRAST - 16)
    if not found:
        raise BadInput(_NOT_A_MASK)
    levels = list(dict.fromkeys(map(_tidied, _with_thin_shape(pixels, found))))
    if levels == [0] and smooth.any() and np.count_nonzero(smooth) < 0.9 * smooth.size:
        raise BadInput("JPEG has blurred its class numbers beyond telling: save the mask as PNG.")
    return _snapped(pixels, levels, lossy=True)


def _tidied(value: int) -> int:
    """Noise cannot go below 0 or above 255, so it pulls those two inwards."""
    parts = [0 if part < _NEAR else 255 if part > 255 - _NEAR else part for part in channels(value)]
    return parts[1] if max(parts) - min(parts) < 8 else COLOUR + int.from_bytes(bytes(parts))


def _snapped(pixels: Picture, levels: list[int], *, lossy: bool) -> MaskPixels:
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
        raise BadInput(_NOT_A_MASK)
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
