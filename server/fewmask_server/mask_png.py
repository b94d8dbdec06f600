"""Class ids as a PNG that keeps them exactly, and shows them in their classes' default colours."""

from functools import cache
from io import BytesIO
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from fewmask_server.projects.classes import default_color


def indexed_png(ids: NDArray[np.unsignedinteger[Any]]) -> bytes:
    """A palette PNG, or a 16-bit grey one where an id is over 255."""
    if ids.max(initial=0) > 255:
        picture = Image.fromarray(ids.astype(np.uint16, copy=False))
    else:
        picture = Image.fromarray(ids.astype(np.uint8, copy=False))
        picture.putpalette(_palette())
    encoded = BytesIO()
    picture.save(encoded, "PNG", compress_level=1)
    return encoded.getvalue()


@cache
def _palette() -> bytes:
    """All 256 entries: with fewer, Pillow stores fewer bits a pixel and changes the higher ids."""
    return bytes(3) + b"".join(bytes.fromhex(default_color(each)[1:]) for each in range(1, 256))
