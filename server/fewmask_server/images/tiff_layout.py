"""What a TIFF's description says of its planes: which are channels of one image, and a pixel's size.

tifffile's own `series` would open the other files that an OME description names.
"""

import json
import math
from dataclasses import dataclass
from typing import Any

from defusedxml import ElementTree
from tifffile import TiffFile, TiffPage

from fewmask_server.images.pixel_size import PixelSize, known_pixel_size

_MICROMETRES = {
    "nm": 1e-3,
    **dict.fromkeys(("um", "\u00b5m", "\u03bcm", "\\u00B5m", "micron", "microns"), 1.0),
    "mm": 1e3,
    "cm": 1e4,
    "m": 1e6,
}


@dataclass(frozen=True)
class Layout:
    planes: int
    """More than there are pages where the planes lie end to end behind the only directory."""
    channels: int = 1
    channel_stride: int = 1
    """The number of planes from one channel of an image to its next."""
    pixel_size: PixelSize | None = None
    slice_spacing: float = 0
    """In micrometres, as `pixel_size` is. 0 unless its images are the slices of one volume."""

    def images(self) -> list[range]:
        """The planes of each image."""
        stride, block = self.channel_stride, self.channels * self.channel_stride
        if self.planes % block:
            stride = block = 1
        return [
            range(start + offset, start + block, stride)
            for start in range(0, self.planes, block)
            for offset in range(stride)
        ]


def read_layout(file: TiffFile, pages: list[TiffPage]) -> Layout:
    """A description that cannot be understood is passed over, as viewers do."""
    first = pages[0]
    try:
        if file.ome_metadata:
            return _ome(file.ome_metadata, pages)
        if file.imagej_metadata:
            return _imagej(file.imagej_metadata, pages, file.filehandle.size)
        if first.shaped_description:
            return _shaped(json.loads(first.shaped_description), pages)
    except (ValueError, TypeError, LookupError, ArithmeticError, SyntaxError):
        pass
    return Layout(len(pages))


def _imagej(described: dict[str, Any], pages: list[TiffPage], file_bytes: int) -> Layout:
    first = pages[0]
    # A plain TIFF's resolution is mostly a printer's dots per inch, so it counts only beside ImageJ's unit.
    unit = _MICROMETRES.get(described.get("unit", ""), 0)
    resolutions = (first.tags.valueof(name, (0, 1)) for name in ("XResolution", "YResolution"))
    x, y = (unit * length / pixels if pixels else 0 for pixels, length in resolutions)
    # A plane that another program took out of a stack may have kept the stack's description.
    start = first.dataoffsets[0]
    has_more = first.is_contiguous and first.offset < start and file_bytes > start + first.nbytes + 1
    planes = int(described.get("images", 1)) if len(pages) == 1 and has_more else len(pages)
    channels = int(described.get("channels", 1)) if first.samplesperpixel == 1 else 1
    deep = float(described.get("spacing", 0)) * _MICROMETRES.get(described.get("zunit", ""), unit)
    deep *= described.get("slices", 1) * channels == planes
    return Layout(max(planes, 1), max(channels, 1), 1, known_pixel_size(x, y, "um"), deep)


def _ome(xml: str, pages: list[TiffPage]) -> Layout:
    first, *others = (item.attrib for item in ElementTree.fromstring(xml).iterfind("{*}Image/{*}Pixels"))

    def layout(pixels: dict[str, str]) -> Layout:
        x, y, deep = (
            float(pixels.get(name, 0)) * _MICROMETRES.get(pixels.get(f"{name}Unit", "um"), 0)
            for name in ("PhysicalSizeX", "PhysicalSizeY", "PhysicalSizeZ")
        )
        sizes = {axis: int(pixels[f"Size{axis}"]) for axis in pixels["DimensionOrder"][:1:-1]}
        sizes["C"] //= pages[0].samplesperpixel
        # Otherwise the planes are spread over several files.
        is_whole = len(pages) == math.prod(sizes.values()) * (1 + len(others))
        channels = _channels(sizes if is_whole else {}, pages[0])
        is_volume = is_whole and sizes["T"] == 1 and not others
        return Layout(len(pages), *channels, known_pixel_size(x, y, "um"), deep * is_volume)

    return layout(first) if all(layout(other) == layout(first) for other in others) else Layout(len(pages))


def _shaped(described: dict[str, Any], pages: list[TiffPage]) -> Layout:
    first = pages[0]
    planes = math.prod(described["shape"]) // first.size
    if planes != len(pages) and not (described.get("truncated") and len(pages) == 1):
        return Layout(len(pages))
    sizes = dict(zip(described.get("axes", "").partition("Y")[0], described["shape"], strict=False))
    return Layout(planes, *_channels(sizes, first))


def _channels(sizes: dict[str, int], page: TiffPage) -> tuple[int, int]:
    """The number of channels and their stride, from the axes of the planes, slowest first."""
    if sizes.get("C", 1) < 2 or page.samplesperpixel > 1:
        return 1, 1
    return sizes["C"], max(math.prod(list(sizes.values())[list(sizes).index("C") + 1 :]), 1)
