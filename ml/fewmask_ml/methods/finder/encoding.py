"""Tiles as the finder sees them: levelled, and encoded by networks that all finders of a process share."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple
from weakref import WeakValueDictionary

import cv2
import numpy as np
import torch
from torch import Tensor

from fewmask_ml.cache import ByteCache
from fewmask_ml.device import Device
from fewmask_ml.geometry import Window
from fewmask_ml.inference import Picture
from fewmask_ml.inference.runtime import eager_module
from fewmask_ml.inference.windows import square_crop
from fewmask_ml.masks import Pixels
from fewmask_ml.models.frozen import SIZE, FrozenEncoders

_CACHE_BYTES = 160 << 20
# Features are normalised, so a byte holds one well enough, and four times as many tiles stay in memory.
_LEVELS = 16
_MOST_GAIN = 8


class Encoded(NamedTuple):
    """Each is rows x columns x channels, on the device, at strides 1, 4, 8 and 16."""

    pixels: Tensor
    fine: Tensor
    middle: Tensor
    coarse: Tensor

    @property
    def nbytes(self) -> int:
        return sum(each.nbytes for each in self)


def as_batch(maps: Sequence[Tensor]) -> Tensor:
    """From maps of rows x columns x channels to what the head takes, still channels-last in memory."""
    batch = torch.stack(list(maps))
    return (batch / _LEVELS if batch.dtype == torch.int8 else batch.float()).permute(0, 3, 1, 2)


def levelled(pixels: Pixels) -> Pixels:
    """Stretched to the full range, so that a dim exposure looks like a bright one."""
    step = max(max(pixels.shape) // 512, 1)
    low, high = np.percentile(pixels[::step, ::step], (0.1, 99.9))
    gain = min(255 / max(high - low, 1), _MOST_GAIN)
    return np.asarray(
        cv2.LUT(pixels, ((np.arange(256) - low) * gain).clip(0, 255).astype(np.uint8)), np.uint8
    )


class TileEncoder:
    def __init__(self, fetch: Callable[[str], Path], device: Device) -> None:
        self.device = device
        # Compiling would hold the first offers back by seconds, to make each tile an eighth faster.
        self._run = eager_module(FrozenEncoders(fetch), device)
        self._tiles: ByteCache[Encoded] = ByteCache(_CACHE_BYTES, lambda tile: tile.nbytes)

    def encode(self, pixels: Pixels) -> Encoded:
        """`pixels`: SIZE x SIZE x 3, levelled."""
        tile = torch.from_numpy(np.ascontiguousarray(pixels)).to(self.device.place)
        return Encoded(
            tile, *((each[0] * _LEVELS).round().clamp(-127, 127).char() for each in self._run(tile[None]))
        )

    def tile(self, picture: Picture, window: Window, load_levelled: Callable[[], Pixels]) -> Encoded:
        """Remembered, so that a newer head answers for the same image at once."""
        return self._tiles.get(
            (picture.key, window), lambda: self.encode(square_crop(load_levelled(), window, SIZE))
        )


_encoders: WeakValueDictionary[Device, TileEncoder] = WeakValueDictionary()


def shared_encoder(fetch: Callable[[str], Path], device: Device) -> TileEncoder:
    """It stays in memory as long as any finder does."""
    encoder = _encoders.get(device)
    if encoder is None:
        encoder = _encoders[device] = TileEncoder(fetch, device)
    return encoder
