"""Decoded images. Those decoded ahead have room of their own, so they never push out one that is in use."""

import threading
import time
from collections.abc import Callable
from dataclasses import replace

from fewmask_ml.cache import ByteCache
from fewmask_ml.inference import Picture
from fewmask_ml.masks import Pixels
from fewmask_server.errors import NotFound
from fewmask_server.predictions.ahead import STALE_SECONDS
from fewmask_server.settings import MEGABYTE

_BYTES_EACH = 96 * MEGABYTE


class PixelCache:
    def __init__(self) -> None:
        self._in_use: ByteCache[Pixels] = ByteCache(_BYTES_EACH, lambda pixels: pixels.nbytes)
        self._ahead: dict[str, tuple[float, Pixels]] = {}
        self._lock = threading.Lock()

    def get(self, key: str, load: Callable[[], Pixels]) -> Pixels:
        def take_or_load() -> Pixels:
            with self._lock:
                waiting = self._ahead.pop(key, None)
            return waiting[1] if waiting else load()

        try:
            return self._in_use.get(key, take_or_load)
        except FileNotFoundError as error:
            raise NotFound("That image's file is gone. Upload it again.") from error

    def cached(self, picture: Picture) -> Picture:
        return replace(picture, load=lambda: self.get(picture.key, picture.load))

    def decode_ahead(self, picture: Picture) -> Picture:
        """Where there is no room, this image goes without: those that were asked for earlier come first."""
        if picture.key in self._in_use:
            return self.cached(picture)
        with self._lock:
            waiting = self._ahead.pop(picture.key, None)
            has_room = waiting is not None or self._make_room(picture.width * picture.height * 3)
        if not has_room:
            return picture
        pixels = waiting[1] if waiting else picture.load()
        with self._lock:
            self._ahead[picture.key] = (time.monotonic(), pixels)
        return replace(picture, load=lambda: pixels)

    def _make_room(self, size: int) -> bool:
        needed = size + sum(pixels.nbytes for _, pixels in self._ahead.values()) - _BYTES_EACH
        for key, (decoded_at, pixels) in list(self._ahead.items()):
            if needed > 0 and time.monotonic() - decoded_at > STALE_SECONDS:
                del self._ahead[key]
                needed -= pixels.nbytes
        return needed <= 0 or not self._ahead
