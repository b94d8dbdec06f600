"""Deep pixels (12-bit, 16-bit, float) to eight bits, so that what is in them can be seen."""

from itertools import cycle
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
# In ImageJ's order: red, green, blue, grey, cyan, magenta and yellow.
_CHANNEL_COLOURS = ((0,), (1,), (2,), (0, 1, 2), (1, 2), (0, 2), (0, 1))


def choose_window(pixels: Pixels) -> Window:
    """The values that become black and white: one pair for all channels, which keeps the hues.

    An image that fills at least half of its type's range (0 to 1 for floats) keeps that range, so a 16-bit
    photograph looks as it does elsewhere. Any other is stretched over the values that it holds.
    """
    is_float = pixels.dtype.kind == "f"
    nominal = (0.0, 1.0 if is_float else float(np.iinfo(pixels.dtype).max))
    step = max(1, int((pixels.size / _SAMPLE_VALUES) ** 0.5))
    sample = pixels[::step, ::step].astype(np.float64)
    sample = sample[np.abs(sample) < _LARGEST_MEASUREMENT]
    if sample.size == 0:
        return nominal
    low, high = (float(value) for value in np.percentile(sample, _PERCENTILES))
    if low == high:
        low, high = float(sample.min()), float(sample.max())
    if low == high:
        return min(low, nominal[0]), max(high, nominal[1])
    fills_range = nominal[0] <= low and high <= nominal[1] and high - low >= nominal[1] / 2
    return nominal if fills_range else (low, high)


def apply_window(pixels: Pixels, window: Window) -> NDArray[np.uint8]:
    """Same shape, in strips, so that the float copy stays small. NaN becomes black."""
    low, high = window
    result = np.empty(pixels.shape, np.uint8)
    rows = max(1, _STRIP_VALUES // pixels[0].size)
    for top in range(0, len(pixels), rows):
        strip = np.clip(pixels[top : top + rows].astype(np.float64), low, high)
        result[top : top + rows] = np.nan_to_num((strip - low) * (255 / (high - low)) + 0.5)
    return result


def composite(channels: Pixels) -> NDArray[np.uint8]:
    """(H, W, C) to RGB. Stains differ widely in brightness, so each has its own window and colour."""
    result = np.zeros((*channels.shape[:2], 3), np.uint8)
    for channel, primaries in zip(np.moveaxis(channels, -1, 0), cycle(_CHANNEL_COLOURS)):
        shown = to_eight_bits(channel, has_alpha=False)
        for primary in primaries:
            np.maximum(result[..., primary], shown, out=result[..., primary])
    return result


def to_eight_bits(pixels: Pixels, *, has_alpha: bool) -> NDArray[np.uint8]:
    """(H, W) or (H, W, C) of any number type to uint8. A last alpha channel is scaled, not windowed."""
    if pixels.dtype == np.uint8:
        return pixels
    if not has_alpha:
        return apply_window(pixels, choose_window(pixels))
    colour, alpha = pixels[..., :-1], pixels[..., -1]
    opaque = float(alpha.max()) or 1.0
    return np.dstack([apply_window(colour, choose_window(colour)), apply_window(alpha, (0.0, opaque))])
