"""TIFF: any depth and compression, one picture or a stack."""

from collections.abc import Iterator
from io import BytesIO

import numpy as np
from PIL import ExifTags, Image, ImageOps
from tifffile import EXTRASAMPLE, PHOTOMETRIC, TiffFile, TiffPage

from fewmask_server.errors import BadInput
from fewmask_server.images.colour import to_srgb
from fewmask_server.images.frames import (
    Frame,
    check_frame_count,
    check_size,
    known_orientation,
    make_upright,
    refusing_damage,
)
from fewmask_server.images.stills import open_header
from fewmask_server.images.windowing import to_eight_bits

_GREY = (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.MINISWHITE)
_MAX_CHANNELS = 16


def read_tiff(data: bytes, max_pixels: int) -> Iterator[Frame]:
    with refusing_damage("TIFF"), TiffFile(BytesIO(data)) as file:
        pages = _full_pages(file)
        # tifffile stops quietly at a link to a page that is not there.
        link = file.pages.next_page_offset or 0
        if data[link : link + file.tiff.offsetsize] != bytes(file.tiff.offsetsize):
            raise EOFError
        # Pillow knows the colour models (palette, YCbCr, Lab); tifffile knows the depths and layouts.
        by_pillow: Image.Image | None = None
        for index, page in enumerate(pages):
            check_size(page.imagewidth, page.imagelength, max_pixels)
            _check_whole(page, len(data))
            orientation = known_orientation(page.tags.valueof(ExifTags.Base.Orientation))
            if _holds_measurements(page):
                source = make_upright(_read_measurements(page), orientation)
            else:
                source = by_pillow = by_pillow or open_header(data, max_pixels)
                source.seek(page.index)
                source.load()  # Pillow turns a TIFF upright as it loads it.
            picture, _ = to_srgb(source, page.iccprofile)
            yield Frame(picture, picture.size, "image/tiff", orientation, index if len(pages) > 1 else None)


def _full_pages(file: TiffFile) -> list[TiffPage]:
    """Without previews, the lower levels of a pyramid and transparency masks."""
    check_frame_count(len(file.pages), "split the stack")
    pages = [page.aspage() for page in file.pages]
    return [page for page in pages if not (page.is_reduced or page.is_mask)] or [pages[0]]


def _check_whole(page: TiffPage, file_bytes: int) -> None:
    """Both libraries may fill missing strips with zeros."""
    ends = (offset + count for offset, count in zip(page.dataoffsets, page.databytecounts, strict=True))
    if max(ends) > file_bytes:
        raise EOFError


def _holds_measurements(page: TiffPage) -> bool:
    if page.photometric in _GREY:
        return page.bitspersample > 8 or page.samplesperpixel > 1 or page.dtype == np.int8
    return page.photometric == PHOTOMETRIC.RGB and (page.bitspersample > 8 or page.samplesperpixel > 4)


def _read_measurements(page: TiffPage) -> Image.Image:
    if page.samplesperpixel > _MAX_CHANNELS or page.imagedepth > 1:
        raise BadInput(
            f"The TIFF is a volume, or has more than {_MAX_CHANNELS} channels: save the view to label as"
            " grey or RGB pages."
        )
    # The five axes are separate planes, depth, height, width and interleaved samples.
    planes = page.asarray(squeeze=False)[:, 0]
    pixels = planes[0] if len(planes) == 1 else np.moveaxis(planes[..., 0], 0, -1)
    has_alpha = pixels.shape[2] in (2, 4) and any(
        extra != EXTRASAMPLE.UNSPECIFIED for extra in page.extrasamples
    )
    if not has_alpha:
        pixels = pixels[..., 0] if pixels.shape[2] == 1 else pixels[..., :3]
    eight_bits = to_eight_bits(pixels, has_alpha=has_alpha)
    if not has_alpha and eight_bits.shape[2:] == (2,):
        eight_bits = np.pad(eight_bits, ((0, 0), (0, 0), (0, 1)))
    picture = Image.fromarray(eight_bits)
    is_negative = page.photometric == PHOTOMETRIC.MINISWHITE and picture.mode == "L"
    return ImageOps.invert(picture) if is_negative else picture
