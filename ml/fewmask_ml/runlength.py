"""COCO's compressed run-length form: column-major runs that start with background, packed into text."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from typing_extensions import TypedDict

from fewmask_ml.errors import InvalidMask

Runs: TypeAlias = NDArray[np.int64]

# Each character carries five bits, lowest first, offset into the printable range.
_OFFSET, _BITS, _MORE, _SIGN = 48, 5, 0x20, 0x10
_MOST_CHARACTERS = 7
_MALFORMED = "The mask's counts are not COCO compressed run-length. Encode it as pycocotools does."


class Rle(TypedDict):
    size: list[int]
    """Height, then width."""
    counts: str


def pack(runs: Runs, height: int, width: int) -> Rle:
    values = runs.copy()
    values[3:] -= runs[1:-2]
    places = np.arange(_MOST_CHARACTERS)
    magnitudes = np.where(values < 0, ~values, values)
    lengths = 1 + np.searchsorted(_SIGN << (_BITS * places), magnitudes, side="right")[:, None]
    digits = (values[:, None] >> (_BITS * places)) & (_MORE - 1) | (places < lengths - 1) * _MORE
    text = (digits[places < lengths] + _OFFSET).astype(np.uint8).tobytes().decode()
    return {"size": [height, width], "counts": text}


def unpack(rle: Rle) -> Runs:
    """The runs, checked: pycocotools trusts its input, and reads or writes past the end of a bad mask."""
    # Anything outside the alphabet wraps round to a value above it.
    digits = (np.frombuffer(rle["counts"].encode(errors="replace"), np.uint8) - _OFFSET).astype(np.int64)
    if not digits.size or digits.max() >= 2 * _MORE or digits[-1] & _MORE or not rle["counts"].isascii():
        raise InvalidMask(_MALFORMED)
    ends = np.flatnonzero(digits < _MORE)
    starts = np.concatenate(([0], ends[:-1] + 1))
    lengths = ends - starts + 1
    if lengths.max() > _MOST_CHARACTERS:
        raise InvalidMask(_MALFORMED)
    places = np.arange(digits.size) - np.repeat(starts, lengths)
    runs: Runs = np.add.reduceat((digits & (_MORE - 1)) << (_BITS * places), starts)
    runs -= (digits[ends] >= _SIGN) << (_BITS * lengths)
    runs[1::2] = np.cumsum(runs[1::2])
    runs[2::2] = np.cumsum(runs[2::2])
    height, width = rle["size"]
    if runs.min() < 0 or runs.max() > height * width or runs.sum() != height * width:
        raise InvalidMask(f"The mask's runs do not add up to its {width} x {height} pixels. Encode it again.")
    return runs
