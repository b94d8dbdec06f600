"""Opens a mask within the limits on uploads, and tells masks from photos."""

from enum import IntEnum

import numpy as np
from PIL import ExifTags

from fewmask_ml.mask_files.levels import CONTRAST, MaskPixels
from fewmask_ml.mask_files.pixels import is_lossy, mask_pixels
from fewmask_ml.mask_files.values import WHITE
from fewmask_server.images.decoding import open_picture
from fewmask_server.images.frames import make_upright, refusing_damage


class Look(IntEnum):
    """How much a picture looks like a mask."""

    PHOTO = 0
    FLAT = 1
    """Flat colours on black, or all black. Drawings and stains are so too."""
    MASK = 2
    """White on black, or class numbers."""


def read_mask(data: bytes, max_pixels: int, *, as_stored: bool = False) -> MaskPixels:
    """With `as_stored`, every value is taken as it is."""
    picture = open_picture(data, max_pixels)
    lossy = is_lossy(picture, data)
    if picture.format != "TIFF" and "exif" in picture.info:
        with refusing_damage("mask"):
            picture = make_upright(picture, picture.getexif().get(ExifTags.Base.Orientation, 1))
    return mask_pixels(picture, lossy=lossy, as_stored=as_stored)


def look_of(data: bytes, max_pixels: int) -> Look:
    """Raises for what cannot be a mask at all."""
    pixels, values, *_ = read_mask(data, max_pixels)
    if values[0] != 0 and values[-1] >= CONTRAST and len(values) > 1:
        return Look.PHOTO
    if len(values) == 1:
        return Look.FLAT if values[0] in (0, 1) else Look.PHOTO
    if np.count_nonzero(pixels[:, 1:] != pixels[:, :-1]) >= 0.25 * pixels.size:
        return Look.PHOTO
    return Look.MASK if all(value < CONTRAST or value in WHITE for value in values) else Look.FLAT
