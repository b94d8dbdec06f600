"""Any 8-bit Pillow mode, with or without a colour profile, to opaque sRGB."""

from functools import lru_cache
from io import BytesIO

import numpy as np
from PIL import Image, ImageCms

_GREY_MODES = ("1", "L", "LA")
_BEHIND_TRANSPARENCY = "white"
# The many sRGB profiles in circulation differ from each other by a level or two.
_SAME_COLOUR_LEVELS = 3


def to_srgb(picture: Image.Image, profile: bytes | None) -> tuple[Image.Image, bool]:
    """The picture in mode RGB or L, and whether a browser would show the source the same."""
    alpha = _alpha(picture)
    if picture.mode != "CMYK":
        picture = _in_mode(picture, "L" if picture.mode in _GREY_MODES else "RGB")
    unchanged = picture.mode != "CMYK" and alpha is None
    if profile:
        try:
            transform = _transform(profile, picture.mode)
        except (OSError, ImageCms.PyCMSError):
            # Viewers pass over a broken profile too, but they disagree on what is broken.
            unchanged = False
        else:
            if transform is not None:
                picture, unchanged = transform.apply(picture), False
    if picture.mode == "CMYK":
        picture = picture.convert("RGB")
    if alpha is not None:
        picture = Image.composite(picture, Image.new(picture.mode, picture.size, _BEHIND_TRANSPARENCY), alpha)
    return picture, unchanged


def _in_mode(picture: Image.Image, mode: str) -> Image.Image:
    if picture.mode == "P" and picture.has_transparency_data:
        picture = picture.convert("RGBA")
    return picture if picture.mode == mode else picture.convert(mode)


def _alpha(picture: Image.Image) -> Image.Image | None:
    """None where every pixel is opaque."""
    if not picture.has_transparency_data:
        return None
    alpha = (picture if picture.mode in ("RGBA", "LA") else picture.convert("RGBA")).getchannel("A")
    return None if alpha.getextrema() == (255, 255) else alpha


@lru_cache(maxsize=8)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None where the profile is sRGB in effect, whatever it calls itself."""
    source = ImageCms.ImageCmsProfile(BytesIO(profile))
    transform = ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), mode, "RGB")
    if mode == "CMYK":
        return transform
    levels = np.arange(0, 256, 15, dtype=np.uint8)
    probe = Image.fromarray(np.stack(np.meshgrid(levels, levels, levels), -1).reshape(1, -1, 3)).convert(mode)
    shift = np.asarray(transform.apply(probe), np.int16) - np.asarray(probe.convert("RGB"))
    return None if np.abs(shift).max() <= _SAME_COLOUR_LEVELS else transform
