"""Class ids as a PNG that keeps them exactly, and shows them in their classes' colours."""

import zlib
from collections.abc import Iterable
from functools import cache
from io import BytesIO
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from fewmask_server.projects.colors import default_color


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
    ids: NDArray[np.unsignedinteger[Any]],
    colours: bytes | None = None,
    *,
    deep: bool = False,
    comment: str = "",
) -> bytes:
    """A palette PNG, or a 16-bit grey one if `deep` or where an id is over 255."""
    deep = deep or (ids.dtype != np.uint8 and ids.max(initial=0) > 255)
    picture = Image.fromarray(ids.astype(np.uint16 if deep else np.uint8, copy=False))
    if not deep:
        picture.putpalette(colours or _default_palette())
    texts = PngInfo()
    if comment:
        texts.add_text("Comment", comment)
    # Compressing only the runs suits masks: it is as quick as the lowest level, and a third of the size.
    picture.save(file := BytesIO(), "PNG", compress_type=zlib.Z_RLE, pnginfo=texts)
    return file.getvalue()
