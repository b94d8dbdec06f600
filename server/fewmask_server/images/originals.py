"""Stored images' own values, read again from their original files."""

from collections.abc import Generator

from fewmask_server.context import Context
from fewmask_server.images import files
from fewmask_server.images.decoding import decode_frames
from fewmask_server.images.frames import Frame, RawImage
from fewmask_server.images.tables import Image


class Originals:
    """For one thread. A stack stays open, so that asking for its frames in order decodes it once."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._frames: Generator[Frame] | None = None
        self._last: Image | None = None

    def read(self, image: Image) -> RawImage:
        if image.media_type.startswith("video/"):
            return RawImage(files.load_view(self._context.storage, image.view_key), None)
        if self._frames is None or not self._comes_later(image):
            self.close()
            self._frames = self._open(image)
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
            and (last.sha256, _is_by_page(last)) == (image.sha256, _is_by_page(image))
            and (last.frame or 0) < (image.frame or 0)
        )

    def _open(self, image: Image) -> Generator[Frame]:
        data = self._context.storage.get(files.original_key(image.sha256))
        # It was let in, whatever the limit is now.
        max_pixels = max(self._context.settings.max_image_pixels, image.width * image.height)
        if _is_by_page(image):
            from fewmask_server.images.tiff import read_tiff

            return read_tiff(data, max_pixels, by_page=True)
        return decode_frames(data, max_pixels)


def _is_by_page(image: Image) -> bool:
    """The first edition of views made an image of each page of a TIFF, also of each channel."""
    return image.media_type == "image/tiff" and not files.is_of_this_edition(image.view_key)
