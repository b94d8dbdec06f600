"""A mask file's pages as their stored values, however they were saved or are meant to be shown."""

import math
from collections.abc import Iterator
from dataclasses import replace
from io import BytesIO
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps

from fewmask_ml.errors import InvalidMask
from fewmask_ml.mask_files.levels import MOST_LEVELS, NOT_A_MASK, Picture, denoised, packed, sharpened
from fewmask_ml.mask_files.runs import ValueRuns
from fewmask_ml.mask_files.values import NEAR, colour

_WEB_PALETTE = Image.new("RGB", (1, 1)).convert("P").getpalette()
_PNG_DEPTH = 24
"""The byte of the header that has the bits of a channel."""


def read_masks(
    data: bytes, max_pixels: float = math.inf, *, exact: bool = False, frames: int = 1
) -> Iterator[ValueRuns]:
    """One for each page, upright. With `exact`, no value is taken for a soft edge or for a photo's.

    `frames` are those of its image, which show whether a TIFF's planes are pages or colours.
    """
    try:
        for page, lossy in _pages(data, max_pixels, frames):
            yield read_numbers(page, exact) if isinstance(page, np.ndarray) else _shown(page, lossy, exact)
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        if isinstance(error, InvalidMask):
            raise
        raise InvalidMask("It is damaged, or no PNG, TIFF, BMP, GIF, WebP or JPEG: save it again.") from error


def _pages(data: bytes, max_pixels: float, frames: int) -> Iterator[tuple[Image.Image | NDArray[Any], bool]]:
    too_large = InvalidMask(f"It is over the limit of {max_pixels / 1e6:g} megapixels: cut it into tiles.")
    if data[:2] not in (b"II", b"MM"):
        picture = Image.open(BytesIO(data), formats=("PNG", "JPEG", "BMP", "GIF", "WEBP"))
        if picture.width * picture.height > max_pixels:
            raise too_large
        if picture.format == "PNG" and picture.mode == "RGB" and data[_PNG_DEPTH] == 16:
            picture.load()
            yield _deep_colours(data), False
            return
        lossy = picture.format in ("JPEG", "MPO") or (picture.format == "WEBP" and b"VP8L" not in data[:64])
        upright = ImageOps.exif_transpose(picture) if "exif" in picture.info else picture
        yield np.asarray(upright) if picture.mode.startswith("I") else upright, lossy
        return
    from tifffile import COMPRESSION, TiffFile

    with TiffFile(BytesIO(data)) as file:
        # tifffile saves three or four pages as one with colours, and ImageJ may list only a stack's first.
        if len(file.pages) == 1 < frames and not file.is_ome:
            stack = file.series[0]
            if stack.shape[:-2] == (frames,) and stack.size <= frames * max_pixels:
                yield from ((plane, False) for plane in stack.asarray())
                return
        for page in (each.aspage() for each in file.pages if not each.aspage().is_reduced):
            if page.size > 4 * max_pixels or page.imagewidth * page.imagelength > max_pixels:
                raise too_large
            values = np.moveaxis(page.asarray(), 0, -1) if page.axes == "SYX" else page.asarray()
            orientation = page.tags.valueof(ExifTags.Base.Orientation) or 1
            values = values.swapaxes(0, 1) if orientation > 4 else values
            values = np.flip(values, ((), 1, (0, 1), 0)[(orientation - 1) % 4])
            is_picture = values.dtype == np.uint8 and page.colormap is None
            yield Image.fromarray(values) if is_picture else values, page.compression == COMPRESSION.JPEG


def _deep_colours(data: bytes) -> Image.Image | NDArray[Any]:
    """Pillow keeps only the high bytes, in which small numbers are all 0."""
    pixels = np.asarray(cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH))
    if (pixels == pixels[..., :1]).all():
        return pixels[..., 0]
    return Image.fromarray((pixels[..., ::-1] >> (8 if pixels.max() > 255 else 0)).astype(np.uint8))


def _refuse_photo(pixels: NDArray[Any]) -> None:
    """By some of its columns, before any memory goes into runs that are a pixel long."""
    columns = pixels[:, :: max(pixels.shape[1] // 64, 1)]
    runs = ValueRuns.of(packed(np.ascontiguousarray(columns)))
    marked = (runs.ends - runs.starts)[runs.values > 0]
    if (
        len(marked) > max(0.6 * marked.sum(), 0.2 * runs.height * runs.width)
        and len(runs.areas()) > MOST_LEVELS
    ):
        raise InvalidMask(NOT_A_MASK)


def read_numbers(pixels: NDArray[Any], exact: bool) -> ValueRuns:
    """Of a page that holds numbers and no picture of them, such as a label volume's slice."""
    if pixels.ndim != 2 or (pixels.dtype.kind == "f" and (pixels != np.rint(pixels)).any()):
        raise InvalidMask(NOT_A_MASK)
    if not exact:
        _refuse_photo(pixels)
    runs = replace(ValueRuns.of(pixels), deep=pixels.itemsize > 1)
    if pixels.min() < 0:
        raise InvalidMask("It has negative values: save it with 0 for background and 255 for ignored pixels.")
    if pixels.max() > 65535:  # No class has such a number, and an object's number says nothing.
        return runs.with_values(np.unique(np.append(runs.values, 0), return_inverse=True)[1][:-1])
    return runs


def _shown(picture: Image.Image, lossy: bool, exact: bool) -> ValueRuns:
    if picture.mode == "P":
        runs, flat = ValueRuns.of(np.asarray(picture)), picture.getpalette() or []
        palette = [colour(*flat[start : start + 3]) for start in range(0, len(flat), 3)]
        used = {index: palette[index] if index < len(palette) else 0 for index in runs.areas()}
        if exact or len(set(used.values())) < len(used) or palette == list(range(255, -1, -1)):
            return runs
        # A program may have made up the palette, only to store a grey or coloured picture.
        is_grey = max(palette) < 256 and (len(set(palette)) > 16 or max(palette) < 2 * NEAR)
        is_made_up = is_grey or flat == _WEB_PALETTE or (len(set(palette)) <= 2 and palette[0] != 0)
        if not is_made_up and picture.info.get("transparency", 0) == 0:
            return replace(runs, palette=used)
    pixels = _grey_or_colour(picture)
    if lossy:
        return replace(denoised(pixels), lossy=True)
    if exact:
        return ValueRuns.of(packed(pixels))
    _refuse_photo(pixels)
    return sharpened(pixels, ValueRuns.of(packed(pixels)))


def _grey_or_colour(picture: Image.Image) -> Picture:
    if picture.mode in ("1", "L"):
        return np.asarray(picture if picture.mode == "L" else picture.convert("L"))
    bands = [
        np.asarray(band)
        for band in picture.convert("RGBA" if picture.has_transparency_data else "RGB").split()
    ]
    if len(bands) == 4 and ((alpha := bands.pop()).min() < alpha.max() or not alpha.any()):
        # What is transparent is background. A shape may be nothing but opacity, or be cut out of a photo.
        opacity = cv2.convertScaleAbs(alpha, alpha=255 / max(int(alpha.max()), 1))
        bands = [cv2.multiply(band, opacity, scale=1 / 255) for band in bands]
        opaque = packed(colours := cv2.merge(bands))[opacity == 255]
        if not colours.any() or np.count_nonzero(np.diff(opaque)) > 0.3 * max(opaque.size, 100):
            return opacity
    return bands[0] if all(np.array_equal(bands[0], band) for band in bands[1:]) else cv2.merge(bands)
