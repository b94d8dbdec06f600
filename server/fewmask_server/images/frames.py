"""What every reader yields, and the checks that they share."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from PIL import Image

from fewmask_server.errors import BadInput, TooLarge
from fewmask_server.images.budget import MemoryBudget
from fewmask_server.images.depth import Depth
from fewmask_server.images.kinds import SequenceKind
from fewmask_server.images.pixel_size import PixelSize
from fewmask_server.images.windowing import Pixels

MAX_FRAMES = 20_000
DICOM_TYPE, NIFTI_TYPE, NRRD_TYPE = "application/dicom", "application/x-nifti", "application/x-nrrd"
VOLUME_TYPES = (NIFTI_TYPE, NRRD_TYPE)
TIFF_TYPE = "image/tiff"

_DECODING = MemoryBudget(1_000_000_000)
_PILLOW_BYTES_A_PIXEL = 4

_TRANSPOSITIONS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
# For orientations 1 to 4, and for 5 to 8 once rows and columns are swapped.
_FLIPPED_AXES = ((), (1,), (0, 1), (0,))


class SequenceOf(NamedTuple):
    """What a file's frames are together."""

    kind: SequenceKind
    affine: tuple[tuple[float, ...], ...] | None = None
    """4 x 4, from (view column, view row, `Frame.index`) to RAS+ millimetres."""


class RawImage(NamedTuple):
    """The values that an instrument recorded, of which a view is only a picture."""

    values: Pixels
    """Upright, (H, W) or (H, W, C), in the file's own type and range."""
    pixel_size: PixelSize | None


@dataclass(frozen=True)
class Frame:
    """One picture of a file: upright, sRGB, 8-bit."""

    picture: Image.Image
    """Mode RGB or L. Smaller than `size` only when the caller allowed it and `is_original` holds."""
    size: tuple[int, int]
    media_type: str
    """Of the file that it came from."""
    orientation: int = 1
    """The EXIF orientation (1 to 8) that was applied."""
    index: int | None = None
    """Its place in a video or stack; None where the file holds one picture."""
    sequence: SequenceOf | None = None
    """The same for each frame of a file. Left out, frames with an index are a video or a stack."""
    is_original: bool = False
    """A browser shows the file's own bytes as exactly these pixels."""
    lossy: bool = False
    group: str | None = None
    study_group: str | None = None
    """For DICOM, the group that it would have with no patient id."""
    values: Pixels | None = None
    """What was measured, (H, W) or (H, W, C), where `picture` only shows it. Not turned upright."""
    depth: Depth | None = None
    """As `depth.show(values)` gives it, with the picture. The values are then kept, for other windows."""
    pixel_size: PixelSize | None = None
    """Of the pixels of `values`, where the file is calibrated."""

    def raw(self) -> RawImage:
        size, is_sideways = self.pixel_size, self.orientation > 4
        if size and is_sideways:
            size = size._replace(width=size.height, height=size.width)
        if self.values is None:
            return RawImage(np.asarray(self.picture), size)
        values = self.values.swapaxes(0, 1) if is_sideways else self.values
        return RawImage(np.flip(values, _FLIPPED_AXES[(self.orientation - 1) % 4]), size)


def make_upright(picture: Image.Image, orientation: int) -> Image.Image:
    """Turn pixels as they are stored into pixels as they are shown."""
    transposition = _TRANSPOSITIONS.get(orientation)
    return picture if transposition is None else picture.transpose(transposition)


def known_orientation(tag: object) -> int:
    """Cameras also write 0 and other nonsense, which viewers take as upright."""
    return int(tag) if isinstance(tag, int) and tag in _TRANSPOSITIONS else 1


def check_size(width: int, height: int, max_pixels: int) -> None:
    """Called on a header, before any memory is spent on pixels."""
    if width < 1 or height < 1:
        raise BadInput("The image has no pixels: save it again from its source.")
    if width * height > max_pixels:
        raise TooLarge(
            f"The image is {width} x {height} pixels, over the limit of {max_pixels / 1e6:g} megapixels:"
            " cut it into tiles or scale it down."
        )


@contextmanager
def room_for(width: int, height: int, max_pixels: int, more_bytes: int = 0) -> Iterator[None]:
    """Checks a frame's size, and waits until the process can afford it. A reader yields from inside."""
    check_size(width, height, max_pixels)
    with _DECODING.holding(width * height * _PILLOW_BYTES_A_PIXEL + more_bytes):
        yield


def check_frame_count(count: int, cure: str) -> None:
    if count > MAX_FRAMES:
        raise TooLarge(f"The file would make more than {MAX_FRAMES:,} images: {cure}.")


@contextmanager
def refusing_damage(kind: str) -> Iterator[None]:
    """Turn a decoder's failure into a refusal of that one file.

    Decoders raise nearly every kind of exception on damaged bytes. Their messages are left out, because
    they may quote a header.
    """
    try:
        yield
    except (BadInput, TooLarge):
        raise
    except MemoryError as error:
        raise TooLarge(f"The {kind} needs more memory than the server has: scale it down.") from error
    except Exception as error:
        raise BadInput(
            f"The {kind} is damaged or cut short: copy or save it again from its source."
        ) from error


def reduced(picture: Image.Image, longest_side: int) -> Image.Image:
    scale = longest_side / max(picture.size)
    if scale >= 1:
        return picture
    size = max(1, round(picture.width * scale)), max(1, round(picture.height * scale))
    return picture.resize(size, Image.Resampling.BICUBIC, reducing_gap=2)
