"""Class ids as a PNG that keeps them exactly, and shows them in their classes' colours."""

import struct
import zlib
from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fewmask_server.png_chunks import END, chunk
from fewmask_server.projects.classes import default_color


def palette(colours: Iterable[tuple[int, str]]) -> bytes:
    """All 256 entries: with fewer, some programs store fewer bits a pixel and change the higher ids."""
    entries = [bytes(3)] * 256
    for value, colour in colours:
        if value < 256:
            entries[value] = bytes.fromhex(colour[1:])
    return b"".join(entries)


@cache
def _default_palette() -> bytes:
    return palette((value, default_color(value)) for value in range(1, 256))


def indexed_png(
    ids: NDArray[np.unsignedinteger[Any]], colours: bytes | None = None, *, deep: bool = False
) -> bytes:
    """A palette PNG, or a 16-bit grey one if `deep` or where an id is over 255.

    Unfiltered rows with only their runs compressed suit masks, and are quicker than a general encoder.
    """
    deep = deep or (ids.dtype != np.uint8 and ids.max(initial=0) > 255)
    height, width = ids.shape
    # Each row starts with a byte that names its filter.
    rows = np.zeros((height, 1 + width * (1 + deep)), np.uint8)
    rows[:, 1:] = ids.astype(">u2", order="C").view(np.uint8) if deep else ids
    compressor = zlib.compressobj(strategy=zlib.Z_RLE)
    chunks = [
        chunk(b"IHDR", struct.pack(">IIBB3x", width, height, *((16, 0) if deep else (8, 3)))),
        *([] if deep else [chunk(b"PLTE", colours or _default_palette())]),
        chunk(b"IDAT", compressor.compress(rows.data) + compressor.flush()),
    ]
    return b"".join([b"\x89PNG\r\n\x1a\n", *chunks, END])
