"""Deep pixels (12-bit, 16-bit, float) to eight bits, so that what is in them can be seen."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[Any]
Window = tuple[float, float]

# Hot and dead pixels must not set the window.
_PERCENTILES = (0.05, 99.95)
_SAMPLE_VALUES = 1_000_000
_STRIP_VALUES = 4_000_000
# Rasters mark "no data" with the extremes of float32.
_LARGEST_MEASUREMENT = 1e30


def choose_window(pixels: Pixels) -> Window:
    """The values that become black and white: one pair for all channels, which keeps the hues.

    An image that fills at least half of its type's range (0 to 1 for floats) keeps that range, so a 16-bit
    photograph looks as it does elsewhere. Any other is stretched over the values that it holds.
    """
    is_float = pixels.dtype.kind == "f"
    nominal = (0.0, 1.0 if is_float else float(np.iinfo(pixels.dtype).max))
    if pixels.dtype == np.uint8 or (sample := _sample(pixels)).size == 0:
        return nominal
    low, high = (float(value) for value in np.percentile(sample, _PERCENTILES))
    if low == high:
        low, high = float(sample.min()), float(sample.max())
    if low == high:
        return min(low, nominal[0]), max(high, nominal[1])
    fills_range = nominal[0] <= low and high <= nominal[1] and high - low >= nominal[1] / 2
    return nominal if fills_range else (low, high)


def flat_value(pixels: Pixels) -> float | None:
    """The one value of an image that is blank, as a volume's outer slices often are."""
    sample = _sample(pixels)
    if sample.size == 0:
        return 0.0
    return float(sample[0]) if sample.min() == sample.max() else None


def _sample(pixels: Pixels) -> NDArray[np.float64]:
    step = max(1, int((pixels.size / _SAMPLE_VALUES) ** 0.5))
    sample = pixels[::step, ::step].astype(np.float64)
    return sample[np.abs(sample) < _LARGEST_MEASUREMENT]


def apply_window(pixels: Pixels, window: Window) -> NDArray[np.uint8]:
    """Same shape, in strips, so that the float copy stays small. NaN becomes black."""
    low, high = window
    result = np.empty(pixels.shape, np.uint8)
    rows = max(1, _STRIP_VALUES // pixels[0].size)
    for top in range(0, len(pixels), rows):
        strip = np.clip(pixels[top : top + rows].astype(np.float64), low, high)
        strip -= low
        strip *= 255 / (high - low)
        strip += 0.5
        result[top : top + rows] = np.nan_to_num(strip, copy=False) if pixels.dtype.kind == "f" else strip
    return result
