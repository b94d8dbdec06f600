"""Every ordinary way of saving one picture gives that picture."""

import struct
import zlib
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import cv2
import numpy as np
import pytest
import tifffile
from PIL import ExifTags, Image, ImageCms, PngImagePlugin

from fewmask_server.errors import BadInput, TooLarge
from fewmask_server.images.budget import MemoryBudget
from fewmask_server.images.decoding import decode_frames, decode_pixels, open_picture
from tests.support.media import HEIC
from tests.support.pictures import encoded, gradient, noise

LIMIT = 200_000_000
LOSSLESS = {"PNG": {}, "WEBP": {"lossless": True}, "BMP": {}, "TIFF": {}}
# What a camera stores for a scene, by the table in the EXIF standard.
AS_STORED = {
    1: lambda scene: scene,
    2: lambda scene: scene[:, ::-1],
    3: lambda scene: scene[::-1, ::-1],
    4: lambda scene: scene[::-1],
    5: lambda scene: scene.swapaxes(0, 1),
    6: lambda scene: np.rot90(scene),
    7: lambda scene: scene[::-1, ::-1].swapaxes(0, 1),
    8: lambda scene: np.rot90(scene, -1),
}


SCENE = gradient()
GREY = SCENE[..., 0]


def tiff(pixels, **options):
    buffer = BytesIO()
    tifffile.imwrite(buffer, pixels, **options)
    return buffer.getvalue()


def only_frame(data, **options):
    (frame,) = decode_frames(data, LIMIT, **options)
    return frame


def error_against(data, expected):
    pixels = decode_pixels(data, LIMIT)
    expected = expected if expected.ndim == 3 else np.dstack([expected] * 3)
    assert pixels.shape == expected.shape
    return np.abs(pixels.astype(int) - expected).mean()


def exif_of(orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    return exif


@pytest.mark.parametrize("kind", LOSSLESS)
def test_lossless_formats_are_exact(kind):
    assert error_against(encoded(SCENE, kind, **LOSSLESS[kind]), SCENE) == 0


@pytest.mark.parametrize("orientation", AS_STORED)
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "AVIF", "TIFF", "16-bit TIFF"])
def test_every_orientation_comes_out_upright_and_is_recorded(kind, orientation):
    stored = np.ascontiguousarray(AS_STORED[orientation](SCENE))
    if kind == "16-bit TIFF":
        data = tiff(stored.astype(np.uint16) * 257, extratags=[(274, "H", 1, orientation)])
    else:
        data = encoded(stored, kind, exif=exif_of(orientation), **LOSSLESS.get(kind, {"quality": 98}))
    assert error_against(data, SCENE) < 2
    if kind == "16-bit TIFF":
        assert np.array_equal(only_frame(data).raw().values // 257, SCENE)
    frame = only_frame(data, reduce_to=4)
    assert (frame.orientation, frame.size) == (orientation, (80, 48))
    assert frame.is_original == (orientation == 1 and kind in ("JPEG", "PNG"))


@pytest.mark.parametrize("exif", [exif_of(0), exif_of(9), b"Exif\0\0garbage"])
@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
def test_nonsense_metadata_is_passed_over(kind, exif):
    assert error_against(encoded(SCENE, kind, exif=exif), SCENE) < 3


@pytest.mark.parametrize("mode", ["1", "L", "P"])
@pytest.mark.parametrize("kind", ["PNG", "BMP", "TIFF"])
def test_grey_and_palette(kind, mode):
    picture = Image.fromarray(SCENE).convert(mode)
    assert error_against(encoded(picture, kind), np.asarray(picture.convert("RGB"))) == 0


@pytest.mark.parametrize("kind", ["JPEG", "TIFF"])
def test_cmyk(kind):
    data = encoded(Image.fromarray(SCENE).convert("CMYK"), kind)
    assert error_against(data, SCENE) < 3
    assert not only_frame(data).is_original


@pytest.mark.parametrize(("kind", "mode"), [("PNG", "RGBA"), ("PNG", "LA"), ("TIFF", "RGBA"), ("TIFF", "LA")])
def test_what_is_under_transparency_stays_hidden(kind, mode):
    alpha = np.where(np.arange(80) < 40, 0, 255).astype(np.uint8) * np.ones((48, 1), np.uint8)
    colour = SCENE if mode == "RGBA" else GREY[..., None]
    expected = np.where(alpha[..., None] == 0, 255, colour) * np.ones(3, int)
    data = encoded(np.dstack([colour, alpha]), kind)
    assert error_against(data, expected) == 0
    assert not only_frame(data).is_original


def test_a_transparent_palette_entry_is_hidden():
    picture = Image.fromarray((GREY > 127).astype(np.uint8), "P")
    picture.putpalette([9, 9, 9, 200, 0, 0])
    pixels = decode_pixels(encoded(picture, "PNG", transparency=0), LIMIT)
    assert (pixels[0, 0].tolist(), pixels[0, -1].tolist()) == ([255, 255, 255], [200, 0, 0])


def srgb_profile():
    return ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF"])
def test_a_profile_is_applied_whatever_it_calls_itself(kind):
    red_and_blue_swapped = srgb_profile().replace(b"rXYZ", b"tXYZ").replace(b"bXYZ", b"rXYZ")
    red_and_blue_swapped = red_and_blue_swapped.replace(b"tXYZ", b"bXYZ")
    data = encoded(SCENE[..., ::-1].copy(), kind, icc_profile=red_and_blue_swapped, **LOSSLESS.get(kind, {}))
    assert error_against(data, SCENE) < 3
    assert only_frame(data, reduce_to=4).picture.size == (80, 48)


def test_only_files_that_a_browser_shows_the_same_are_their_own_view():
    linear = PngImagePlugin.PngInfo()
    linear.add(b"gAMA", struct.pack(">I", 100_000))
    animation = {"save_all": True, "append_images": [Image.fromarray(255 - SCENE)]}
    assert only_frame(encoded(SCENE, "JPEG", icc_profile=srgb_profile())).is_original
    assert only_frame(encoded(SCENE, "MPO", **animation)).media_type == "image/jpeg"
    assert only_frame(encoded(Image.fromarray(SCENE).convert("RGBA"), "PNG")).is_original
    for options in ({"pnginfo": linear}, animation, {"icc_profile": b"broken"}):
        data = encoded(SCENE, "PNG", **options)
        assert not only_frame(data).is_original
        assert error_against(data, SCENE) == 0


DEEP = {
    "16-bit": lambda pixels: pixels.astype(np.uint16) * 257,
    "12-bit": lambda pixels: pixels.astype(np.uint16) * 16,
    "narrow band": lambda pixels: pixels.astype(np.uint16) + 30_000,
    "signed": lambda pixels: pixels.astype(np.int16) * 8 - 1000,
    "32-bit": lambda pixels: pixels.astype(np.uint32) * 100_000,
    "float 0..1": lambda pixels: pixels.astype(np.float32) / 255,
    "half float": lambda pixels: pixels.astype(np.float16) / 255,
    "double": lambda pixels: pixels * 1e-6 - 3,
}


@pytest.mark.parametrize("pixels", [GREY, SCENE], ids=["grey", "colour"])
@pytest.mark.parametrize("depth", DEEP)
@pytest.mark.parametrize("compression", [None, "lzw"])
def test_deep_tiff_is_windowed(pixels, depth, compression):
    photometric = "rgb" if pixels.ndim == 3 else "minisblack"
    assert (
        error_against(tiff(DEEP[depth](pixels), compression=compression, photometric=photometric), pixels) < 1
    )


@pytest.mark.parametrize("pixels", [GREY, SCENE], ids=["grey", "colour"])
@pytest.mark.parametrize("depth", ["16-bit", "12-bit", "narrow band"])
def test_deep_png_is_windowed(pixels, depth):
    in_opencv_order = pixels[..., ::-1] if pixels.ndim == 3 else pixels
    assert error_against(cv2.imencode(".png", DEEP[depth](in_opencv_order))[1].tobytes(), pixels) < 1


def test_unusual_tiff_layouts():
    deep = DEEP["12-bit"](SCENE)
    assert (
        error_against(tiff(np.moveaxis(deep, -1, 0), photometric="rgb", planarconfig="separate"), SCENE) < 1
    )
    assert error_against(tiff(deep[..., 0], bitspersample=12), GREY) < 1
    assert error_against(tiff(deep[..., 0], photometric="miniswhite", byteorder=">"), 255 - GREY) < 1
    assert error_against(tiff(deep, tile=(16, 16), bigtiff=True, photometric="rgb"), SCENE) < 1


@pytest.mark.parametrize("pixels", [GREY, SCENE], ids=["grey", "colour"])
@pytest.mark.parametrize("compression", ["webp", "jpeg2000", "lerc", "zstd", "jpegxl", "jpeg"])
def test_tiff_compressions(pixels, compression):
    pixels = SCENE if compression == "webp" else pixels  # It has no grey.
    assert error_against(tiff(pixels, compression=compression), pixels) < 2


STACK = np.random.default_rng(0).integers(0, 256, (3, 2, 8, 10), np.uint8)


@pytest.mark.parametrize(
    "data",
    [
        tiff(STACK, imagej=True, metadata={"axes": "ZCYX"}),
        tiff(STACK, imagej=True, truncate=True, metadata={"axes": "TCYX"}),
        tiff(STACK * np.uint16(257), imagej=True, truncate=True, byteorder=">", metadata={"axes": "TCYX"}),
        tiff(STACK, ome=True, metadata={"axes": "TCYX"}),
        tiff(STACK.swapaxes(0, 1), ome=True, photometric="minisblack", metadata={"axes": "CZYX"}),
        tiff(STACK.swapaxes(0, 1), photometric="minisblack", metadata={"axes": "CZYX"}),
        tiff(STACK, truncate=True, metadata={"axes": "ZCYX"}),
    ],
    ids=["ImageJ", "one directory", "big-endian", "OME", "OME by channel", "tifffile", "tifffile short"],
)
def test_a_stacks_channels_are_one_image(data):
    frames = list(decode_frames(data, LIMIT))
    assert [frame.index for frame in frames] == [0, 1, 2]
    for frame, channels in zip(frames, STACK, strict=True):
        assert np.array_equal(frame.picture, np.dstack([*channels, channels[0] * 0]))
    with pytest.raises(BadInput, match="cut short"):
        list(decode_frames(data[: len(data) // 2], LIMIT))


def test_a_faint_channel_and_a_fourth_are_seen():
    channels = np.zeros((4, 48, 80), np.uint16)
    channels[0, :, :9], channels[1, :, 20:29], channels[3, :, 40:49] = 60_000, 90, 500
    shown = decode_pixels(tiff(channels, imagej=True, metadata={"axes": "CYX"}), LIMIT)
    assert shown[0, ::20].tolist() == [[233, 0, 0], [0, 255, 0], [255, 255, 255], [0, 0, 0]]


def test_a_plane_that_kept_its_stacks_description_is_one_image():
    data = tiff(GREY, description="ImageJ=1.54f\nimages=6\nchannels=2\nslices=3", metadata=None)
    assert error_against(data, GREY) == 0


@pytest.mark.parametrize(
    ("options", "size"),
    [
        ({"imagej": True, "resolution": (4, 2), "metadata": {"unit": "um"}}, (0.25, 0.5, "um")),
        ({"ome": True, "metadata": {"PhysicalSizeX": 0.25, "PhysicalSizeY": 0.5}}, (0.25, 0.5, "um")),
        ({"imagej": True, "resolution": (300, 300), "metadata": {"unit": "inch"}}, None),
        ({"resolution": (72, 72)}, None),
    ],
)
def test_only_a_calibrated_tiff_has_a_pixel_size(options, size):
    assert only_frame(tiff(GREY, **options)).pixel_size == size


def test_huge_files_take_turns_and_small_ones_pass():
    budget, order = MemoryBudget(1000), []

    def decode(name, needed):
        with budget.holding(needed):
            order.append(name)

    with ThreadPoolExecutor() as pool, budget.holding(5000):
        pool.submit(decode, "second huge", 800)
        pool.submit(decode, "small", 100).result()
        decode("the holder's own", 800)
    assert order == ["small", "the holder's own", "second huge"]


def test_outliers_and_missing_values_do_not_set_the_window():
    pixels = np.tile(GREY, (4, 1)).astype(np.float32) * 3 + 1000
    pixels[0, :4] = [np.nan, np.inf, -3.4e38, 1e9]
    assert error_against(tiff(pixels), np.tile(GREY, (4, 1))) < 1


@pytest.mark.parametrize("value", [0.0, 0.5, 700.0, -2.0, np.nan])
def test_a_flat_float_image_stays_flat(value):
    assert np.ptp(decode_pixels(tiff(np.full((5, 5), value, np.float32)), LIMIT)) == 0


def test_a_stack_gives_each_page_and_no_preview():
    buffer = BytesIO()
    with tifffile.TiffWriter(buffer) as file:
        file.write(GREY)
        file.write(GREY[::4, ::4], subfiletype=1)
        file.write(255 - GREY)
    frames = [
        (frame.index, np.asarray(frame.picture)[0, 0]) for frame in decode_frames(buffer.getvalue(), LIMIT)
    ]
    assert frames == [(0, 0), (1, 255)]
    with pytest.raises(BadInput, match="one frame"):
        decode_pixels(buffer.getvalue(), LIMIT)


NOISE = noise(0, 64, 64)
WHOLE_FILES = {
    **{kind: encoded(NOISE, kind, **options) for kind, options in LOSSLESS.items()},
    "JPEG": encoded(NOISE, "JPEG"),
    "GIF": encoded(NOISE, "GIF"),
    "AVIF": encoded(NOISE, "AVIF"),
    "HEIC": HEIC,
    "progressive JPEG": encoded(NOISE, "JPEG", progressive=True),
    "16-bit PNG": cv2.imencode(".png", DEEP["16-bit"](NOISE))[1].tobytes(),
    "16-bit TIFF": tiff(DEEP["16-bit"](NOISE), compression="lzw", rowsperstrip=8),
    "TIFF stack": tiff(NOISE.reshape(6, 32, 64), photometric="minisblack"),
}


@pytest.mark.parametrize("kept", [0, 0.002, 0.3, 0.9])
@pytest.mark.parametrize("kind", WHOLE_FILES)
def test_a_file_cut_short_is_refused(kind, kept):
    data = WHOLE_FILES[kind]
    with pytest.raises(BadInput):
        list(decode_frames(data[: int(len(data) * kept)], LIMIT, reduce_to=4))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", WHOLE_FILES)
def test_damaged_bytes_never_raise_anything_but_a_refusal(kind):
    random = np.random.default_rng(1)
    refusals = 0
    for _ in range(40):
        data = np.frombuffer(WHOLE_FILES[kind], np.uint8).copy()
        data[random.integers(0, 200, 6)] = random.integers(0, 256, 6)
        try:
            list(decode_frames(data.tobytes(), 1_000_000))
        except (BadInput, TooLarge):
            refusals += 1
    assert refusals


@pytest.mark.parametrize("data", [b"<svg/>", encoded(SCENE, "PPM"), b"%!PS-Adobe-3.0 EPSF-3.0"])
def test_other_formats_are_refused_by_name(data):
    with pytest.raises(BadInput, match="JPEG, PNG"):
        decode_pixels(data, LIMIT)


def test_the_pixel_limit_is_checked_on_the_header():
    header = b"IHDR" + struct.pack(">IIBBBBB", 90_000, 90_000, 8, 0, 0, 0, 0)
    data = encoded(GREY, "PNG")
    with pytest.raises(TooLarge, match=r"90000 x 90000.*200 megapixels"):
        decode_pixels(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:], LIMIT)
    with pytest.raises(TooLarge):
        decode_pixels(tiff(DEEP["16-bit"](GREY)), GREY.size - 1)


def test_a_mask_keeps_its_own_values():
    ids = GREY.astype(np.uint16) * 200
    assert np.array_equal(open_picture(encoded(ids, "PNG"), LIMIT), ids)
