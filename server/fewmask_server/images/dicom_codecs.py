"""A pydicom plugin for lossless JPEG, 12-bit JPEG and JPEG-LS, which archives use and Pillow lacks."""

from typing import Any

import imagecodecs
from pydicom import uid
from pydicom.pixels.decoders.base import DecodeRunner, get_decoder

PLUGIN = "imagecodecs"
# pydicom looks for this name, `is_available` and the function given to `add_plugin`.
DECODER_DEPENDENCIES = dict.fromkeys(
    (uid.JPEGExtended12Bit, uid.JPEGLossless, uid.JPEGLosslessSV1, *uid.JPEGLSTransferSyntaxes), (PLUGIN,)
)


def is_available(syntax: str) -> bool:
    return syntax in DECODER_DEPENDENCIES


def decode_frame(source: bytes, runner: DecodeRunner) -> bytes:
    """The samples as they are coded: pydicom converts the colours by the header."""
    # With a place for the output, a stream larger than the header says is refused before it is decoded.
    options: dict[str, Any] = {"out": bytearray(int(runner.frame_length()))}
    if runner.transfer_syntax in uid.JPEGLSTransferSyntaxes:
        pixels = imagecodecs.jpegls_decode(source, **options)
    else:
        if runner.samples_per_pixel == 3:
            options |= {"colorspace": "RGB", "outcolorspace": "RGB"}
        pixels = imagecodecs.jpeg8_decode(source, **options)
    runner.set_option("planar_configuration", 0)
    runner.set_option("bits_allocated", 8 * pixels.itemsize)
    return pixels.tobytes()


def register() -> None:
    for syntax in DECODER_DEPENDENCIES:
        get_decoder(syntax).add_plugin(PLUGIN, (__name__, decode_frame.__name__))
