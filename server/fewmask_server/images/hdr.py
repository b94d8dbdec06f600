"""High dynamic range video to sRGB, by the curves of ITU-R BT.2100."""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import NDArray

Light = NDArray[np.float64]

_WHITE_PAPER_NITS = 203
_BT2020_TO_SRGB = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]], np.float32
)
# Light above this share of white is squeezed into what is left, so that highlights keep their detail.
_KNEE = 0.5


def pq_nits(signal: Light) -> Light:
    root = signal ** (1 / 78.84375)
    return 10_000 * (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** (1 / 0.1593017578125)


def hlg_nits(signal: Light) -> Light:
    """On the reference display of 1,000 nits."""
    bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
    return 1000 * np.where(signal <= 0.5, signal**2 / 3, bright) ** 1.2


def tone_mapped(signal: NDArray[np.uint16], nits: Callable[[Light], Light]) -> NDArray[np.uint8]:
    """Both are (H, W, 3); the signal has BT.2020's primaries."""
    light = np.maximum(_light_table(nits)[signal] @ _BT2020_TO_SRGB.T, 0)
    over = np.maximum(light - _KNEE, 0)
    light += over * (1 - _KNEE) / (over + 1 - _KNEE) - over
    return np.asarray(255 * light ** (1 / 2.2) + 0.5, np.uint8)


@cache
def _light_table(nits: Callable[[Light], Light]) -> NDArray[np.float32]:
    return (nits(np.linspace(0, 1, 2**16)) / _WHITE_PAPER_NITS).astype(np.float32)
