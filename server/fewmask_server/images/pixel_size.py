"""How much of the world one pixel covers. Cheap to import, because the command line uses it too."""

import math
import re
from typing import Annotated, NamedTuple

from pydantic import AfterValidator

_WRITTEN = re.compile(r"\s*(\d{0,9}\.?\d{1,12})\s*(nm|[u\u00b5\u03bc]m|mm|cm|m)\s*")
# Measuring stretches oblong pixels into square ones.
_MOST_OBLONG = 16


class PixelSize(NamedTuple):
    width: float
    height: float
    unit: str


def known_pixel_size(width: float, height: float, unit: str) -> PixelSize | None:
    """None for the zeros and the nonsense that files hold where nobody calibrated them."""
    is_real = 0 < width < math.inf and 1 / _MOST_OBLONG <= height / width <= _MOST_OBLONG
    return PixelSize(width, height, unit) if is_real else None


def read_pixel_size(text: str) -> PixelSize | None:
    """From such as `0.25 mm`. None for no text; ValueError for other text."""
    if not text:
        return None
    if not (found := _WRITTEN.fullmatch(text)) or not float(found[1]):
        raise ValueError("Give a number with a decimal point, and nm, um, mm, cm or m, such as 0.25 mm")
    return PixelSize(float(found[1]), float(found[1]), re.sub("[\u00b5\u03bc]", "u", found[2]))


def _checked(text: str) -> str:
    read_pixel_size(text.strip())
    return text.strip()


PixelSizeText = Annotated[str, AfterValidator(_checked)]
"""The side of a square pixel, such as `0.25 mm`, or nothing."""
