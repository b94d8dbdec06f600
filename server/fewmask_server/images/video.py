"""Every nth frame of a video."""

from collections.abc import Generator
from io import BytesIO

import av
import numpy as np
from av.video.reformatter import ColorTrc
from PIL import Image

from fewmask_server.errors import BadInput
from fewmask_server.images.depth import Depth, show
from fewmask_server.images.frames import (
    Frame,
    check_frame_count,
    check_size,
    make_upright,
    refusing_damage,
    room_for,
)
from fewmask_server.images.hdr import hlg_nits, pq_nits, tone_mapped
from fewmask_server.images.windowing import Pixels

_MEDIA_TYPES = {"mov": "video/mp4", "avi": "video/x-msvideo", "matroska": "video/x-matroska"}
# Phones store frames sideways, with a number of degrees to turn them anticlockwise.
_ORIENTATIONS = {90: 8, 180: 3, 270: 6}
_HDR_CURVES = {ColorTrc.SMPTE2084.value: pq_nits, ColorTrc.ARIB_STD_B67.value: hlg_nits}
_MATROSKA_SEGMENT = b"\x18\x53\x80\x67"
_FEWER_FRAMES = "choose a larger frame step"


def read_video(data: bytes, container: str, max_pixels: int, frame_step: int) -> Generator[Frame]:
    """The container is named, not probed: FFmpeg would also follow a playlist to other files."""
    with refusing_damage("video"), av.open(BytesIO(data), "r", format=container) as file:
        if not file.streams.video:
            raise BadInput("The file holds no video track: leave it out.")
        stream = file.streams.video[0]
        check_size(stream.codec_context.width, stream.codec_context.height, max_pixels)
        check_frame_count(stream.frames // frame_step, _FEWER_FRAMES)
        # FFmpeg takes the end of the bytes for the end of the video.
        ends = (entry.pos + entry.size for entry in stream.index_entries)
        if max(_declared_bytes(data, container), max(ends, default=0)) > len(data):
            raise EOFError
        index = -1
        for index, frame in enumerate(file.decode(stream)):
            if index % frame_step:
                continue
            check_frame_count(index // frame_step + 1, _FEWER_FRAMES)
            orientation = _ORIENTATIONS.get(frame.rotation % 360, 1)
            size = _with_square_pixels(frame, float(stream.sample_aspect_ratio or 1))
            with room_for(*size, max_pixels):
                values, shown, depth = _shown(frame)
                if shown.size != size:
                    values, shown, depth = None, shown.resize(size, Image.Resampling.BICUBIC), None
                picture = make_upright(shown, orientation)
                yield Frame(
                    picture,
                    picture.size,
                    _MEDIA_TYPES[container],
                    orientation,
                    index,
                    lossy=True,
                    values=values,
                    depth=depth,
                )
        if index < 0:
            raise EOFError


def _with_square_pixels(frame: av.VideoFrame, pixel_aspect: float) -> tuple[int, int]:
    """Anamorphic video is stored squeezed. Stretching the short side of its pixels loses nothing."""
    return round(frame.width * max(pixel_aspect, 1)), round(frame.height / min(pixel_aspect, 1))


def _shown(frame: av.VideoFrame) -> tuple[Pixels | None, Image.Image, Depth | None]:
    if curve := _HDR_CURVES.get(frame.color_trc):
        coded = np.asarray(frame.to_ndarray(format="rgb48le"), np.uint16)
        return None, Image.fromarray(tone_mapped(coded, curve)), None
    # Scientific cameras put 10 or 12 bits into 16, which would be nearly black.
    if frame.format.components[0].bits >= 16:
        deep = frame.to_ndarray(format="gray16le" if len(frame.format.components) == 1 else "rgb48le")
        return deep, *show(deep, is_colour=deep.ndim == 3)
    return None, frame.to_image(), None


def _declared_bytes(data: bytes, container: str) -> int:
    """The file's length by its own header. 0 where it gives none, as a live recording does."""
    if container == "avi":
        length = int.from_bytes(data[4:8], "little")
        return 0 if length == 0xFFFFFFFF else length
    if container != "matroska":
        return 0
    # The segment's length follows its id. Leading zeros count the number's bytes; all ones is "unknown".
    start = data.index(_MATROSKA_SEGMENT) + len(_MATROSKA_SEGMENT)
    width = 9 - data[start].bit_length()
    unknown = (1 << 7 * width) - 1
    length = int.from_bytes(data[start : start + width]) & unknown
    return 0 if length == unknown else start + width + length
