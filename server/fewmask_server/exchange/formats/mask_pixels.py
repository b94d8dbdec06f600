"""A mask file's pixels as a few clean values, however it was saved.

A value is a class number, a grey level, or `COLOUR` plus 0xRRGGBB.
"""

from enum import IntEnum
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image

from fewmask_server.errors import BadInput
from fewmask_server.exchange.formats.mask_levels import (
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
from fewmask_server.exchange.labels import WHITE
from fewmask_server.images.decoding import open_picture
from fewmask_server.images.frames import make_upright, refusing_damage


class Look(IntEnum):
    """How much a picture looks like a mask."""

    PHOTO = 0
    FLAT = 1
    """Flat colours on black, or all black. Drawings and stains are so too."""
    MASK = 2
    """White on black, or class numbers."""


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
        numbers = _whole_numbers(np.asarray(picture))
        return MaskPixels(numbers, histogram(numbers)[0]) if as_stored else _counted(numbers)
    pixels = _grey_or_colour(picture)
    if is_lossy:
        return denoised(pixels)
    packed = pack(pixels)
    values, counts = histogram(packed)
    if len(values) > 2 and not as_stored and (levels := levels_of_soft_mask(pixels, packed, values, counts)):
        return snap(pixels, levels, lossy=False)
    return _counted(packed, values)


def look_of(data: bytes, max_pixels: int) -> Look:
    """Raises for what cannot be a mask at all."""
    pixels, values, *_ = read_mask(data, max_pixels)
    if values[0] != 0 and values[-1] >= CONTRAST and len(values) > 1:
        return Look.PHOTO
    if len(values) == 1:
        return Look.FLAT if values[0] in (0, 1) else Look.PHOTO
    if np.count_nonzero(pixels[:, 1:] != pixels[:, :-1]) >= 0.25 * pixels.size:
        return Look.PHOTO
    return Look.MASK if all(value < CONTRAST or value in WHITE for value in values) else Look.FLAT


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
        raise BadInput("It has values outside 0 to 65535: save it with class numbers in that range.")
    if pixels.dtype.kind == "f" and (pixels % 1).any():
        raise BadInput(NOT_A_MASK)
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
        raise BadInput(
            f"It has {len(values):,} different values, so it is a photo or numbers its objects: give each"
            " class one value, or use COCO for objects."
        )
    return MaskPixels(pixels, values)
