"""JPEG, PNG, WebP, BMP, GIF, AVIF and HEIC, and Pillow's side of TIFF."""

from collections.abc import Generator
from contextlib import ExitStack
from io import BytesIO

from pi_heif import register_heif_opener
from PIL import ExifTags, Image, UnidentifiedImageError

from fewmask_server.errors import BadInput
from fewmask_server.images.colour import to_srgb
from fewmask_server.images.depth import Depth, show, show_with_alpha
from fewmask_server.images.frames import (
    Frame,
    check_size,
    known_orientation,
    make_upright,
    refusing_damage,
    room_for,
)
from fewmask_server.images.windowing import Pixels

# check_size enforces the configured limit. Pillow's own is lower, and only warns at first.
Image.MAX_IMAGE_PIXELS = None
register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)

# Naming them keeps Pillow's other plugins, some of which start programs, away from uploads.
_FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "GIF", "TIFF", "AVIF", "HEIF")
_PHOTO_FORMATS = ("JPEG", "AVIF", "HEIF")
_PNG_BIT_DEPTH_AT = 24
_SRGB_GAMMA = 1 / 2.2


def open_header(data: bytes, max_pixels: int) -> Image.Image:
    """A picture whose size is within the limit and whose pixels are not yet decoded."""
    with refusing_damage("image"):
        try:
            picture = Image.open(BytesIO(data), formats=_FORMATS)
        except UnidentifiedImageError as error:
            raise BadInput(
                "The file is not a readable JPEG, PNG, WebP, BMP, GIF, TIFF, AVIF or HEIC image: save it as"
                " one of these."
            ) from error
    check_size(*picture.size, max_pixels)
    return picture


def read_still(data: bytes, max_pixels: int, *, reduce_to: int | None = None) -> Generator[Frame]:
    """`reduce_to` lets a JPEG that is its own view be decoded as small as that many pixels a side."""
    source = open_header(data, max_pixels)
    # Phones write MPO: a JPEG with further pictures after its end.
    kind = "JPEG" if source.format == "MPO" else str(source.format)
    with refusing_damage("image"), ExitStack() as stack:
        size, profile = source.size, source.info.get("icc_profile")
        is_plain_jpeg = kind == "JPEG" and _orientation(source) == 1
        if reduce_to and is_plain_jpeg and to_srgb(Image.new(source.mode, (1, 1)), profile)[1]:
            # The whole stream is still read, so a file that is cut short is still noticed.
            source.draft(None, (reduce_to, reduce_to))
        # A progressive JPEG's decoder holds all of it, however small the result.
        stack.enter_context(room_for(*(size if source.info.get("progressive") else source.size), max_pixels))
        source.load()
        orientation, values, depth = _orientation(source), None, None
        may_be_view = is_plain_jpeg or (kind == "PNG" and orientation == 1 and _is_plain_png(source))
        if kind == "PNG" and data[_PNG_BIT_DEPTH_AT] == 16:
            source.close()
            values, shown, depth = _read_deep_png(data)
        picture, unchanged = to_srgb(source if values is None else shown, profile)
        picture = make_upright(picture, orientation)
        is_original = may_be_view and unchanged and values is None
        yield Frame(
            picture,
            size if is_original else picture.size,
            f"image/{kind.lower()}",
            orientation,
            is_original=is_original,
            lossy=kind in _PHOTO_FORMATS,
            values=values,
            depth=depth,
        )


def _orientation(picture: Image.Image) -> int:
    try:
        return known_orientation(picture.getexif().get(ExifTags.Base.Orientation))
    except SyntaxError:
        return 1  # Broken metadata, which viewers pass over; the pixels may be fine.


def _is_plain_png(picture: Image.Image) -> bool:
    """A browser would play an animation and apply a gamma, where the models would see neither."""
    gamma = picture.info.get("gamma", _SRGB_GAMMA)
    return not getattr(picture, "is_animated", False) and abs(gamma - _SRGB_GAMMA) < 0.01


def _read_deep_png(data: bytes) -> tuple[Pixels, Image.Image, Depth | None]:
    """Pillow keeps only the high byte of 16-bit colour, which leaves a 12-bit image nearly black."""
    import imagecodecs

    pixels = imagecodecs.png_decode(data)
    if pixels.ndim == 3 and pixels.shape[2] in (2, 4):
        return pixels[..., :-1], *show_with_alpha(pixels)
    return pixels, *show(pixels, is_colour=pixels.ndim == 3)
