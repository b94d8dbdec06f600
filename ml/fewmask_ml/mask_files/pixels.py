"""A mask file's pixels as a few clean values, however it was saved."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from fewmask_ml.errors import InvalidMask
from fewmask_ml.mask_files.levels import (
    CONTRAST,
    MAX_VALUES,
    NOT_A_MASK,
    MaskPixels,
    Picture,
    Values,
    denoised,
    histogram,
    levels_of_soft_mask,
    pack,
    snap,
)


def is_lossy(picture: Image.Image, data: bytes) -> bool:
    """`picture` is as it was opened from `data`: a turned copy no longer knows its format."""
    return picture.format in ("JPEG", "MPO") or (picture.format == "WEBP" and b"VP8L" not in data[:64])


def mask_pixels(picture: Image.Image, *, lossy: bool, as_stored: bool = False) -> MaskPixels:
    """With `as_stored`, every value is taken as it is."""
    if picture.mode == "P" and (as_stored or _indexes_are_classes(picture)):
        return _counted(np.asarray(picture))
    if picture.mode == "F" or picture.mode.startswith("I"):
        numbers = _whole_numbers(np.asarray(picture))
        return MaskPixels(numbers, histogram(numbers)[0]) if as_stored else _counted(numbers)
    pixels = _grey_or_colour(picture)
    if lossy:
        return denoised(pixels)
    packed = pack(pixels)
    values, counts = histogram(packed)
    if len(values) > 2 and not as_stored and (levels := levels_of_soft_mask(pixels, packed, values, counts)):
        return snap(pixels, levels, lossy=False)
    return _counted(packed, values)


def _indexes_are_classes(picture: Image.Image) -> bool:
    """Not so in a palette that a program made up only to store a grey or coloured mask."""
    flat = picture.getpalette() or []
    palette = [tuple(flat[start : start + 3]) for start in range(0, len(flat), 3)]
    used = [palette[index] for index, count in enumerate(picture.histogram()[: len(palette)]) if count]
    if len(set(used)) < len(picture.getcolors(256) or ()):
        return True  # Some indexes share a colour, or have none.
    all_grey = all(red == green == blue for red, green, blue in palette)
    if all_grey and (len(set(palette)) > 16 or max(flat) < CONTRAST):
        return False
    if len(set(palette)) <= 2:
        return palette[0] == (0, 0, 0)
    return flat != Image.new("RGB", (1, 1)).convert("P").getpalette()


def _whole_numbers(pixels: NDArray[Any]) -> Values:
    if not np.isfinite(pixels).all() or pixels.min() < 0 or pixels.max() > 65535:
        raise InvalidMask("It has values outside 0 to 65535: save it with class numbers in that range.")
    if pixels.dtype.kind == "f" and (pixels % 1).any():
        raise InvalidMask(NOT_A_MASK)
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


def _counted(pixels: Values, values: list[int] | None = None) -> MaskPixels:
    values = values or histogram(pixels)[0]
    if len(values) > MAX_VALUES:
        raise InvalidMask(
            f"It has {len(values):,} different values, so it is a photo or numbers its objects: give each"
            " class one value, or use COCO for objects."
        )
    return MaskPixels(pixels, values)
