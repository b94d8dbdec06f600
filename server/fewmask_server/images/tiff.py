"""TIFF: any depth and compression, one picture or a stack."""

from collections.abc import Generator
from io import BytesIO

import numpy as np
from PIL import ExifTags, Image
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC, TiffFile, TiffPage

from fewmask_server.errors import BadInput
from fewmask_server.images.colour import to_srgb
from fewmask_server.images.depth import Depth, show, show_with_alpha
from fewmask_server.images.frames import (
    TIFF_TYPE,
    Frame,
    check_frame_count,
    known_orientation,
    make_upright,
    refusing_damage,
    room_for,
)
from fewmask_server.images.stills import open_header
from fewmask_server.images.tiff_layout import Layout, read_layout
from fewmask_server.images.windowing import Pixels
from fewmask_server.windows.schemas import MAX_CHANNELS

_GREY = (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.MINISWHITE)
_KNOWN_TO_PILLOW = (
    COMPRESSION.NONE,
    COMPRESSION.LZW,
    COMPRESSION.PACKBITS,
    COMPRESSION.ADOBE_DEFLATE,
    COMPRESSION.DEFLATE,
    COMPRESSION.JPEG,
    COMPRESSION.OJPEG,
)


def read_tiff(data: bytes, max_pixels: int, *, by_page: bool = False) -> Generator[Frame]:
    """`by_page` makes each page a frame, even where it is one channel of an image."""
    with refusing_damage("TIFF"), TiffFile(BytesIO(data)) as file:
        pages = _full_pages(file, data)
        layout = read_layout(file, pages)
        check_frame_count(layout.planes // layout.channels, "split the stack")
        _check_channels(layout.channels, pages[0])
        images = (Layout(len(pages)) if by_page else layout).images()

        def plane(number: int) -> Pixels:
            if number < len(pages):
                return _samples(pages[number])
            assert page.dtype is not None
            start = page.dataoffsets[0] + number * page.nbytes
            flat = np.frombuffer(data, page.dtype.newbyteorder(file.byteorder), page.size, start)
            return _interleaved(flat.astype(page.dtype).reshape(page.shaped))

        by_pillow: Image.Image | None = None
        for index, planes in enumerate(images):
            page = pages[min(planes[0], len(pages) - 1)]
            orientation = known_orientation(page.tags.valueof(ExifTags.Base.Orientation))
            _check_channels(page.samplesperpixel, page)
            needs_tifffile = layout.planes > len(pages) or len(planes) > 1 or _needs_tifffile(page)
            stored_bytes = page.nbytes * len(planes) * needs_tifffile
            with room_for(page.imagewidth, page.imagelength, max_pixels, stored_bytes):
                values, depth = None, None
                if len(planes) > 1:
                    if len({pages[number].shape for number in planes if number < len(pages)}) > 1:
                        raise BadInput("The TIFF's channels differ in size: save them as separate files.")
                    values = np.dstack([plane(number) for number in planes])
                    source, depth = show(values)
                    source = make_upright(source, orientation)
                elif needs_tifffile:
                    values, source, depth = _shown(plane(planes[0]), page)
                    source = make_upright(source, orientation)
                else:
                    source = by_pillow = by_pillow or open_header(data, max_pixels)
                    source.seek(page.index)
                    source.load()  # Pillow turns a TIFF upright as it loads it.
                picture, _ = to_srgb(source, page.iccprofile)
                yield Frame(
                    picture,
                    picture.size,
                    TIFF_TYPE,
                    orientation,
                    index if len(images) > 1 else None,
                    values=values,
                    depth=depth,
                    pixel_size=layout.pixel_size,
                )


def read_voxel_size(data: bytes) -> tuple[float, ...] | None:
    """In millimetres: across, down and from image to image. None unless it is one calibrated volume."""
    with refusing_damage("TIFF"), TiffFile(BytesIO(data)) as file:
        layout = read_layout(file, pages := _full_pages(file, data))
        is_sideways = known_orientation(pages[0].tags.valueof(ExifTags.Base.Orientation)) > 4
    if not (layout.pixel_size and 0 < layout.slice_spacing < np.inf):
        return None
    sides = layout.pixel_size[:2][:: -1 if is_sideways else 1]
    return tuple(side / 1000 for side in (*sides, layout.slice_spacing))


def _full_pages(file: TiffFile, data: bytes) -> list[TiffPage]:
    """Without previews, the lower levels of a pyramid and transparency masks."""
    check_frame_count(len(file.pages), "split the stack")
    pages = [page.aspage() for page in file.pages]
    pages = [page for page in pages if not (page.is_reduced or page.is_mask)] or [pages[0]]
    # tifffile stops quietly at a link to a page that is not there, and fills missing strips with zeros.
    link = file.pages.next_page_offset or 0
    ends = (sum(strip) for page in pages for strip in zip(page.dataoffsets, page.databytecounts, strict=True))
    if data[link : link + file.tiff.offsetsize] != bytes(file.tiff.offsetsize) or max(ends) > len(data):
        raise EOFError
    return pages


def _check_channels(count: int, page: TiffPage) -> None:
    if count > MAX_CHANNELS or page.imagedepth > 1:
        raise BadInput(
            f"The TIFF is a tiled volume, or has more than {MAX_CHANNELS} channels: save the view to label"
            " as grey or RGB pages."
        )


def _needs_tifffile(page: TiffPage) -> bool:
    """Pillow knows the colour models (palette, YCbCr, Lab); tifffile the depths, layouts and codecs."""
    if page.photometric in _GREY:
        return page.bitspersample >= 8 or page.samplesperpixel > 1
    is_unusual = page.bitspersample > 8 or page.samplesperpixel > 4
    is_colour = page.photometric in (PHOTOMETRIC.RGB, PHOTOMETRIC.YCBCR)
    return is_colour and (is_unusual or page.compression not in _KNOWN_TO_PILLOW)


def _samples(page: TiffPage) -> Pixels:
    return _interleaved(page.asarray(squeeze=False))


def _interleaved(shaped: Pixels) -> Pixels:
    """(H, W, C) from tifffile's five axes: separate planes, depth, height, width and interleaved samples."""
    planes = shaped[:, 0]
    return planes[0] if len(planes) == 1 else np.moveaxis(planes[..., 0], 0, -1)


def _shown(samples: Pixels, page: TiffPage) -> tuple[Pixels, Image.Image, Depth | None]:
    """The values without their alpha, the picture and its depth."""
    count = samples.shape[2]
    has_alpha = count in (2, 4) and any(extra != EXTRASAMPLE.UNSPECIFIED for extra in page.extrasamples)
    if has_alpha:
        return samples[..., :-1], *show_with_alpha(samples)
    is_colour = count == 3 or (count > 3 and page.photometric not in _GREY)
    is_negative = page.photometric == PHOTOMETRIC.MINISWHITE and count == 1
    return samples, *show(samples, is_colour=is_colour, inverted=is_negative)
