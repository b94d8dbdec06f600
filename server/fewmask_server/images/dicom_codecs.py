"""A pydicom plugin for the compressions that archives use, and that Pillow reads badly or not at all."""

from typing import Any

import imagecodecs
from pydicom import uid
from pydicom.pixels.decoders.base import DecodeRunner, get_decoder

PLUGIN = "imagecodecs"
_JPEG = (uid.JPEGExtended12Bit, uid.JPEGLossless, uid.JPEGLosslessSV1)
_JPEG_2000 = (uid.JPEG2000Lossless, uid.JPEG2000, uid.HTJ2KLossless, uid.HTJ2KLosslessRPCL, uid.HTJ2K)
# pydicom looks for this name, `is_available` and the function given to `add_plugin`.
DECODER_DEPENDENCIES = dict.fromkeys((*_JPEG, *uid.JPEGLSTransferSyntaxes, *_JPEG_2000), (PLUGIN,))


def is_available(syntax: str) -> bool:
    return syntax in DECODER_DEPENDENCIES


def decode_frame(source: bytes, runner: DecodeRunner) -> bytearray:
    """The samples as they are coded: pydicom converts the colours by the header."""
    # With a place for the output, a stream larger than the header says is refused before it is decoded.
    options: dict[str, Any] = {"out": bytearray(int(runner.frame_length()))}
    if runner.transfer_syntax in uid.JPEGLSTransferSyntaxes:
        pixels = imagecodecs.jpegls_decode(source, **options)
    elif runner.transfer_syntax in _JPEG_2000:
        pixels = imagecodecs.jpeg2k_decode(source, planar=False, **options)
        if runner.photometric_interpretation in ("YBR_ICT", "YBR_RCT"):
            runner.set_option("photometric_interpretation", "RGB")
    else:
        if runner.samples_per_pixel == 3:
            options |= {"colorspace": "RGB", "outcolorspace": "RGB"}
        pixels = imagecodecs.jpeg8_decode(source, **options)
    runner.set_option("planar_configuration", 0)
    runner.set_option("bits_allocated", 8 * pixels.itemsize)
    # pydicom mends the values in place where the stream's sign is not the header's.
    return bytearray(pixels.tobytes())


def register() -> None:
    for syntax in DECODER_DEPENDENCIES:
        get_decoder(syntax).add_plugin(PLUGIN, (__name__, decode_frame.__name__))
