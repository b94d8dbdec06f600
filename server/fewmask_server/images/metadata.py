"""A view without what cameras and programs wrote beside its pixels: places, names, times and previews."""

import re
from collections.abc import Iterator

_PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_PNG_PIXEL_CHUNKS = (b"IHDR", b"PLTE", b"tRNS", b"IDAT")
_PNG_END = b"\0\0\0\0IEND\xaeB`\x82"

# In a scan, 0xFF is followed by 0, by a restart number or by padding.
_JPEG_MARKER = re.compile(rb"\xff[^\x00\x01\xd0-\xd8\xff]")
_START_OF_SCAN, _END_OF_IMAGE, _COMMENT = 0xDA, 0xD9, 0xFE
_APPLICATION = range(0xE0, 0xF0)
# These two say how the colours are coded. Their fixed parts have no room for anything else.
_JFIF, _ADOBE = b"JFIF\0", b"Adobe"


def without_metadata(view: bytes) -> bytes:
    """The same coded pixels, so nothing is lost. A view is upright and sRGB, and needs no tag to say so."""
    return b"".join(_png_parts(view) if view.startswith(_PNG_SIGNATURE) else _jpeg_parts(view))


def _png_parts(png: bytes) -> Iterator[bytes]:
    yield _PNG_SIGNATURE
    start = len(_PNG_SIGNATURE)
    while (kind := png[start + 4 : start + 8]) not in (b"IEND", b""):
        end = start + 12 + int.from_bytes(png[start : start + 4])
        if kind in _PNG_PIXEL_CHUNKS:
            yield png[start:end]
        start = end
    yield _PNG_END


def _jpeg_parts(jpeg: bytes) -> Iterator[bytes]:
    """Ends with the first picture: phones append depth maps, previews and films."""
    yield jpeg[:2]
    position, in_scan = 2, False
    while found := _JPEG_MARKER.search(jpeg, position):
        start, kind = found.start(), found[0][1]
        if in_scan:
            yield jpeg[position:start]
        if kind == _END_OF_IMAGE:
            break
        position = start + 2 + int.from_bytes(jpeg[start + 2 : start + 4])
        segment, in_scan = jpeg[start:position], kind == _START_OF_SCAN
        if kind not in _APPLICATION and kind != _COMMENT:
            yield segment
        elif segment.startswith(_JFIF, 4):
            yield segment[:2] + b"\0\x10" + segment[4:16].ljust(12, b"\0") + b"\0\0"
        elif segment.startswith(_ADOBE, 4):
            yield segment[:2] + b"\0\x0e" + segment[4:16].ljust(12, b"\0")
    else:
        yield jpeg[position:] if in_scan else b""
    yield bytes([0xFF, _END_OF_IMAGE])
