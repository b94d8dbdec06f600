"""A deep image's values, in a file of their own beside its view: safetensors, compressed with gzip.

They can be made again from the original, and are where they are missing, as for images from before they were
kept.
"""

import json
import threading
from contextlib import AbstractContextManager, closing, suppress
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load, save

from fewmask_server.errors import BadInput, Busy
from fewmask_server.images import files
from fewmask_server.images.depth import Depth
from fewmask_server.images.frames import Frame, RawImage, room_for
from fewmask_server.images.originals import decode_original
from fewmask_server.images.pixel_size import PixelSize
from fewmask_server.images.tables import StoredImage
from fewmask_server.images.windowing import Pixels
from fewmask_server.storage import Storage

# Stands in for the values of an image that might have been deep, and is not.
_NONE = b"none"
# What browsers have typed arrays for, smallest first.
_TYPES = tuple(map(np.dtype, (np.uint8, np.uint16, np.int16, np.int32, np.float32, np.float64)))
# While it is read, a 16-bit value is held as stored, unpacked and as an array.
_BYTES_A_VALUE = 6
# A gallery asks for dozens of one stack's frames at once, and its original should be decoded once.
_REMAKING = [threading.Lock() for _ in range(16)]


class DeepValues(NamedTuple):
    raw: RawImage
    depth: Depth


def pack_values(frame: Frame) -> bytes:
    import imagecodecs

    if frame.depth is None:
        return _NONE
    values, pixel_size = frame.raw()
    planes = np.ascontiguousarray(np.moveaxis(np.atleast_3d(_compact(values)), -1, 0))
    described = {"depth": frame.depth.model_dump_json(), "pixel_size": json.dumps(pixel_size)}
    return bytes(imagecodecs.gzip_encode(save({"values": planes}, described), level=1))


def _compact(values: Pixels) -> Pixels:
    """Exactly the same numbers. Rescaling gives a CT slice eight bytes a pixel where it needs two."""
    if values.dtype in _TYPES[:3]:
        return values
    with np.errstate(invalid="ignore", over="ignore"):
        for kind in _TYPES[1:-1]:
            if np.array_equal(smaller := values.astype(kind), values, equal_nan=kind.kind == "f"):
                return smaller
    return values.astype(np.float64)


def room_to_read(image: StoredImage, channels: int) -> AbstractContextManager[None]:
    """A gallery asks for dozens of images at once, and very large ones must take turns."""
    pixels = image.width * image.height
    return room_for(image.width, image.height, pixels, pixels * channels * _BYTES_A_VALUE)


def load_packed(storage: Storage, image: StoredImage) -> bytes | None:
    """The file itself. None where the image is not deep."""
    if not image.deep:
        return None
    packed = _stored(storage, image)
    if packed is None:
        # Room first, or whoever has the lock might wait for those who wait for it.
        with room_to_read(image, 1), _REMAKING[int(image.sha256[0], 16)]:
            packed = _stored(storage, image) or _remake(storage, image)
    return None if packed == _NONE else packed


def load_values(storage: Storage, image: StoredImage) -> DeepValues | None:
    import imagecodecs

    if (packed := load_packed(storage, image)) is None:
        return None
    data = bytes(imagecodecs.gzip_decode(packed))
    described = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])["__metadata__"]
    planes, size = load(data)["values"], json.loads(described["pixel_size"])
    values = planes[0] if len(planes) == 1 else np.moveaxis(planes, 0, -1)
    depth = Depth.model_validate_json(described["depth"])
    return DeepValues(RawImage(values, size and PixelSize(*size)), depth)


def _stored(storage: Storage, image: StoredImage) -> bytes | None:
    try:
        return storage.get(files.values_key(image.view_key))
    except FileNotFoundError:
        return None


def _remake(storage: Storage, image: StoredImage) -> bytes:
    """Also for the original's other images, since they will be asked for next."""
    wanted, made = _NONE, []
    # A file that an earlier release could read, and this one cannot, keeps its view.
    with suppress(BadInput), closing(decode_original(storage, image)) as frames:
        for frame in frames:
            view_key = files.sibling_view_key(image.view_key, frame.index)
            if view_key == image.view_key:
                wanted = pack_values(frame) if frame.size == (image.width, image.height) else _NONE
            elif storage.exists(view_key) and not storage.exists(key := files.values_key(view_key)):
                made.append(_keep(storage, key, pack_values(frame)))
    made.append(_keep(storage, files.values_key(image.view_key), wanted))
    if not storage.exists(files.original_key(image.sha256)):  # Erased meanwhile.
        for key in made:
            storage.delete(key)
    return wanted


def _keep(storage: Storage, key: str, packed: bytes) -> str:
    with suppress(Busy):  # A full disk must not hide the image.
        storage.put(key, packed)
    return key
