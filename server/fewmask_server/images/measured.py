"""What measurements read of stored images: their own values, and the size of their pixels."""

from collections.abc import Generator
from contextlib import closing

from fewmask_ml.cache import ByteCache
from fewmask_server.images.frames import DICOM_TYPE, TIFF_TYPE, VOLUME_TYPES, Frame, RawImage
from fewmask_server.images.originals import decode_original, is_by_page
from fewmask_server.images.pixel_size import PixelSize
from fewmask_server.images.sources import picture_of
from fewmask_server.images.tables import Image
from fewmask_server.images.values import load_values
from fewmask_server.storage import Storage

_MAY_BE_CALIBRATED = (TIFF_TYPE, DICOM_TYPE, *VOLUME_TYPES)
_PIXEL_SIZES: ByteCache[PixelSize | None] = ByteCache(1 << 20, lambda _: 512)


def own_pixel_size(storage: Storage, image: Image) -> PixelSize | None:
    """Remembered, since the editor asks on every frame of a stack, and the answer takes decoding."""
    if image.media_type not in _MAY_BE_CALIBRATED:
        return None
    key = image.sha256, image.orientation, is_by_page(image), image.frame if image.deep else None
    return _PIXEL_SIZES.get(key, lambda: _read_pixel_size(storage, image))


def _read_pixel_size(storage: Storage, image: Image) -> PixelSize | None:
    """A deep image's is with its values. Other files' frames share one, so only the first is decoded."""
    if deep := load_values(storage, image):
        return deep.raw.pixel_size
    with closing(decode_original(storage, image)) as frames:
        return next(frames).raw().pixel_size


class RawReader:
    """For one thread. An 8-bit stack stays open, so that asking for its frames in order decodes it once."""

    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._frames: Generator[Frame] | None = None
        self._last: Image | None = None

    def read(self, image: Image) -> RawImage:
        if deep := load_values(self._storage, image):
            return deep.raw
        if image.media_type.startswith("video/"):
            return RawImage(picture_of(self._storage, image).load(), None)
        if self._frames is None or not self._comes_later(image):
            self.close()
            self._frames = decode_original(self._storage, image)
        self._last = image
        return next(frame for frame in self._frames if frame.index == image.frame).raw()

    def close(self) -> None:
        if self._frames is not None:
            self._frames.close()
        self._frames = None

    def _comes_later(self, image: Image) -> bool:
        last = self._last
        return (
            last is not None
            and (last.sha256, last.orientation, is_by_page(last))
            == (image.sha256, image.orientation, is_by_page(image))
            and (last.frame or 0) < (image.frame or 0)
        )
