"""Mask files: one picture an image, whose values are classes."""

import struct
import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np

from fewmask_ml import masks
from fewmask_ml.masks import Mask, Patch, Rle
from fewmask_server.errors import BadInput
from fewmask_server.exchange.formats.class_lists import BACKGROUND_NAMES, is_class_list, value_names
from fewmask_server.exchange.formats.interface import Page, Reader, Writer
from fewmask_server.exchange.formats.mask_pixels import read_mask
from fewmask_server.exchange.importing.reading import Reading
from fewmask_server.exchange.importing.sources import SourceFile
from fewmask_server.exchange.labels import ClassRef, Drawing

MAX_REGIONS = 5000
"""Of one class in one file. Any further ones, the smallest, make one object together."""
OVERLAPS = "Where objects overlap, only the last one is kept."
_IGNORED_COLOUR = b"\xe0\xe0\xc0"


def read(file: SourceFile, reading: Reading) -> None:
    if "SegmentationObject" in file.folder.split("/"):
        raise BadInput(
            "It numbers objects, but no Pascal VOC file lists them: add that, or use the class masks."
        )
    manifest, meanings = reading.manifests.over(file), reading.mask_values[file.source]
    mask = read_mask(file.read(), reading.max_pixels, as_stored=manifest is not None)
    if manifest:
        names, background = manifest.class_names, 0
    else:
        names, background = reading.companion(file, is_class_list, value_names) or {}, meanings.background
    ignore = manifest.head.ignore_value if manifest else meanings.ignore

    def draw(drawing: Drawing) -> None:
        # Only now that the file has an image, so that a stray one cannot change what the others mean.
        if not manifest:
            meanings.see(mask.values, lossy=mask.lossy)
        for value in mask.values:
            name = names.get(value)
            if value == ignore:
                drawing.ignore = masks.encode(mask.pixels == value)
            elif value != background and (
                manifest or (name or "").lower() not in BACKGROUND_NAMES or not value
            ):
                for region in _regions(mask.pixels == value):
                    drawing.add_mask(ClassRef(name, "masks", value), region)

    reading.label(file, "masks", draw, size=(mask.pixels.shape[1], mask.pixels.shape[0]))


def _regions(pixels: Mask) -> list[Patch]:
    regions = masks.regions(pixels)
    if len(regions) <= MAX_REGIONS:
        return regions
    regions.sort(key=lambda region: -np.count_nonzero(region.pixels))
    return [*regions[: MAX_REGIONS - 1], masks.union(regions[MAX_REGIONS - 1 :])]


READER = Reader(["picture"], read)


class MaskWriter(Writer):
    holds_boxes = holds_points = False
    holds_ignore = True

    def add(self, page: Page) -> None:
        folder = "masks/" if self.options.images else ""
        self.write_label(page, f"{folder}{page.stem}.png", self.class_mask(page))

    def class_mask(self, page: Page) -> bytes:
        layers = [(item.class_id, item.mask) for item in page.objects if item.mask]
        return paint_png(page, layers, self.ignore_value, self._palette)

    @cached_property
    def _palette(self) -> bytes:
        return palette((entry.id, entry.color) for entry in self.classes)


def palette(colours: Iterable[tuple[int, str]]) -> bytes:
    """Always 256 entries: with fewer, some programs change the ids."""
    entries = [bytes(3)] * 255 + [_IGNORED_COLOUR]
    for value, colour in colours:
        if value < 255:
            entries[value] = bytes.fromhex(colour[1:])
    return b"".join(entries)


def paint_png(page: Page, layers: Sequence[tuple[int, Rle]], ignore_value: int, colours: bytes) -> bytes:
    """Paints in order, last on top, over the ignored region. A palette PNG, or 16-bit grey if need be."""
    is_deep = ignore_value > 255
    # Each row of a PNG starts with a byte that names its filter, and 0 is none. Painting straight into those
    # rows, and compressing only runs, is several times faster than an image library's general encoder.
    rows = np.zeros((page.height, 1 + page.width * (1 + is_deep)), np.uint8)
    canvas = rows[:, 1:].view(">u2") if is_deep else rows[:, 1:]
    for place, (value, rle) in enumerate([(ignore_value, page.ignore), *layers] if page.ignore else layers):
        patch = masks.decode_patch(rle)
        target = canvas[patch.window.slices]
        if place and (under := target[patch.pixels]).any() and ((under != 0) & (under != ignore_value)).any():
            page.changes.add(OVERLAPS)
        np.copyto(target, canvas.dtype.type(value), where=patch.pixels)
    compressor = zlib.compressobj(strategy=zlib.Z_RLE)
    header = struct.pack(">IIBB3x", page.width, page.height, *((16, 0) if is_deep else (8, 3)))
    chunks = [(b"IHDR", header), (b"IDAT", compressor.compress(rows) + compressor.flush()), (b"IEND", b"")]
    if not is_deep:
        chunks.insert(1, (b"PLTE", colours))
    return b"\x89PNG\r\n\x1a\n" + b"".join(_framed(chunks))


def _framed(chunks: Iterable[tuple[bytes, bytes]]) -> Iterator[bytes]:
    for kind, body in chunks:
        yield len(body).to_bytes(4) + kind + body + zlib.crc32(kind + body).to_bytes(4)
