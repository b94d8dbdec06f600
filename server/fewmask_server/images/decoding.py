"""A file's bytes to upright 8-bit sRGB pictures. The bytes decide the format, never the name."""

from collections.abc import Generator
from contextlib import closing
from importlib.util import find_spec

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from fewmask_server.errors import BadInput
from fewmask_server.images.depth import draw
from fewmask_server.images.frames import Frame, refusing_damage
from fewmask_server.images.kinds import DEFAULT_FRAME_STEP
from fewmask_server.images.stills import open_header, read_still
from fewmask_server.images.volumes.reading import is_volume, read_volume
from fewmask_server.windows.schemas import DisplayWindow

_TIFF_MAGIC = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_HEIF_BRANDS = (b"hei", b"hev", b"mif", b"msf", b"avi")


def decode_frames(
    data: bytes, max_pixels: int, frame_step: int = DEFAULT_FRAME_STEP, *, reduce_to: int | None = None
) -> Generator[Frame]:
    """Every picture in a file, one at a time. Raises BadInput or TooLarge, perhaps after some frames.

    Others may wait for the memory of the present frame: read to the end, or close the generator.
    """
    # DICOM comes first, because its free preamble may make it a TIFF as well.
    if data[128:132] == b"DICM":
        _require("pydicom", extra="dicom")
        from fewmask_server.images.dicom import read_dicom

        yield from read_dicom(data, max_pixels)
    elif data.startswith(_TIFF_MAGIC):
        from fewmask_server.images.tiff import read_tiff

        yield from read_tiff(data, max_pixels)
    elif is_volume(data):
        yield from read_volume(data, max_pixels)
    elif container := _video_container(data):
        _require("av", extra="video")
        from fewmask_server.images.video import read_video

        yield from read_video(data, container, max_pixels, frame_step)
    else:
        yield from read_still(data, max_pixels, reduce_to=reduce_to)


def decode_pixels(data: bytes, max_pixels: int, window: DisplayWindow | None = None) -> NDArray[np.uint8]:
    """The upright sRGB pixels, (H, W, 3), of a file that holds one picture. A deep one takes `window`."""
    with closing(decode_frames(data, max_pixels)) as frames, refusing_damage("image"):
        frame = next(frames)
        if frame.index is not None:
            raise BadInput("The file is a video or a stack: send one frame, or import it and name an image.")
        if frame.depth and frame.depth.takes(window):
            return rgb_array(Image.fromarray(draw(frame.raw().values, frame.depth, window)))
        return rgb_array(frame.picture)


def open_picture(data: bytes, max_pixels: int) -> Image.Image:
    """A file's own values and mode, as a mask needs. Pillow turns a TIFF upright, and no other format."""
    picture = open_header(data, max_pixels)
    with refusing_damage("image"):
        picture.load()
    return picture


def rgb_array(picture: Image.Image) -> NDArray[np.uint8]:
    return np.asarray(picture if picture.mode == "RGB" else picture.convert("RGB"))


def _video_container(data: bytes) -> str | None:
    if data[4:8] in (b"ftyp", b"moov", b"mdat", b"wide") and data[8:11] not in _HEIF_BRANDS:
        return "mov"
    if data.startswith(b"RIFF") and data[8:12] == b"AVI ":
        return "avi"
    return "matroska" if data.startswith(b"\x1a\x45\xdf\xa3") else None


def _require(module: str, *, extra: str) -> None:
    if find_spec(module) is None:
        raise BadInput(f"Reading this file needs an extra: run pip install 'fewmask[{extra}]' on the server.")
