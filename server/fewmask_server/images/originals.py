"""A stored image's original, decoded again."""

import sys
from collections.abc import Generator

from fewmask_server.images import files
from fewmask_server.images.decoding import decode_frames
from fewmask_server.images.frames import DICOM_TYPE, TIFF_TYPE, Frame
from fewmask_server.images.slices import with_slices
from fewmask_server.images.tables import StoredImage
from fewmask_server.storage import Storage

# It was let in, whatever the limit is now.
_ANY_SIZE = sys.maxsize


def decode_original(storage: Storage, image: StoredImage) -> Generator[Frame]:
    """Every frame of the file, numbered as the image's own `frame` is."""
    data = storage.get(files.original_key(image.sha256))
    if is_by_page(image):
        from fewmask_server.images.tiff import read_tiff

        return read_tiff(data, _ANY_SIZE, by_page=True)
    frames = decode_frames(data, _ANY_SIZE, frame_step=1)
    return (frame for frame, _ in with_slices(data, frames)) if is_turned_slice(image) else frames


def is_turned_slice(image: StoredImage) -> bool:
    return bool(image.media_type == DICOM_TYPE and image.orientation > 1)


def is_by_page(image: StoredImage) -> bool:
    """The first edition of views made an image of each page of a TIFF, also of each channel."""
    return bool(image.media_type == TIFF_TYPE and not files.is_of_this_edition(image.view_key))
