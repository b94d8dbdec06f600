"""The one way to a stored image's pixels, for browsers, models and exports: through its window."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, partial

import PIL.Image

from fewmask_ml.geometry import Window
from fewmask_ml.inference import Picture
from fewmask_ml.masks import Pixels
from fewmask_server.errors import Busy
from fewmask_server.images import files
from fewmask_server.images.decoding import rgb_array
from fewmask_server.images.depth import draw
from fewmask_server.images.tables import StoredImage, windows_of
from fewmask_server.images.values import load_values, room_to_read
from fewmask_server.storage import Storage
from fewmask_server.windows.schemas import DisplayWindow, ImageWindows, LearntWindows


@dataclass(frozen=True)
class ImageSource(Picture):
    """A picture of an image that may be deep, and so can be seen through other windows too."""

    content: str
    """Names the image, whatever the window."""
    read: Callable[[DisplayWindow | None], Pixels] = field(compare=False)
    windows: ImageWindows = field(compare=False)
    sequence_id: int | None = None
    _others: dict[str, "ImageSource"] = field(default_factory=dict, init=False, compare=False)

    @classmethod
    def of(
        cls,
        content: str,
        size: tuple[int, int],
        read: Callable[[DisplayWindow | None], Pixels],
        windows: ImageWindows,
        sequence_id: int | None = None,
    ) -> "ImageSource":
        key = files.view_version(content, windows.shown)
        return cls(key, *size, partial(read, windows.shown), content, read, windows, sequence_id)

    def cropped(self, window: Window) -> "ImageSource":
        def read(shown: DisplayWindow | None) -> Pixels:
            # A copy, or a cache that counts only the part would keep the whole alive.
            return self.read(shown)[window.slices].copy()

        content, size = f"{self.content}@{tuple(window)}", (window.width, window.height)
        part = self.of(content, size, read, self.windows, self.sequence_id)
        return replace(part, load=super().cropped(window).load)

    def through(self, learnt: LearntWindows) -> "ImageSource":
        """As a version sees it. A sequence that it has no window for is seen through the sequence's own.

        The pixels are loaded once at most, and held as long as this picture lives.
        """
        own = learnt.sequences.get(self.sequence_id or 0) or self.windows.sequence
        windows = ImageWindows(own, learnt.project, self.windows.automatic)
        if windows.shown == self.windows.shown:
            return self
        other = self.of(self.content, (self.width, self.height), cache(self.read), windows, self.sequence_id)
        return self._others.setdefault(other.key, other)


def picture_of(storage: Storage, image: StoredImage) -> Picture:
    """What the browser shows. Its key changes with the window."""
    read = partial(_read_pixels, storage, image)
    if not image.deep:
        return Picture(files.view_version(image.view_key), image.width, image.height, partial(read, None))
    return ImageSource.of(
        image.view_key, (image.width, image.height), read, windows_of(image), image.sequence_id
    )


def drawn_view(storage: Storage, image: StoredImage) -> bytes | None:
    """The view as a file of its `view_type`. None where that is the stored one."""
    picture = _drawn(storage, image, windows_of(image).shown)
    return files.encode_view(picture, image.view_type) if picture else None


def load_thumbnail(storage: Storage, image: StoredImage) -> bytes:
    """Made when it is first asked for, which keeps imports quick."""
    window = windows_of(image).shown
    key = files.thumbnail_key(image.view_key, window)
    with suppress(FileNotFoundError):
        # A power cut can leave a file that was not flushed empty.
        if stored := storage.get(key):
            return stored
    view = _drawn(storage, image, window) or files.open_view(storage, image.view_key)
    view.draft(None, (files.THUMBNAIL_SIDE, files.THUMBNAIL_SIDE))
    thumbnail = files.make_thumbnail(view if view.mode in ("RGB", "L") else view.convert("RGB"))
    with suppress(Busy):  # A full disk must not empty the gallery.
        storage.put(key, thumbnail, durable=False)
    return thumbnail


def _read_pixels(storage: Storage, image: StoredImage, window: DisplayWindow | None) -> Pixels:
    return rgb_array(_drawn(storage, image, window) or files.open_view(storage, image.view_key))


def _drawn(storage: Storage, image: StoredImage, window: DisplayWindow | None) -> PIL.Image.Image | None:
    """None where the image keeps its own window, through which its stored view was drawn."""
    if window is None:
        return None
    with room_to_read(image, len(window.channels)):
        found = load_values(storage, image)
        if found is None or not found.depth.takes(window):
            return None
        return PIL.Image.fromarray(draw(found.raw.values, found.depth, window))
