"""Every nth frame of a video."""

from collections.abc import Iterator
from io import BytesIO

import av

from fewmask_server.errors import BadInput
from fewmask_server.images.frames import Frame, check_frame_count, check_size, make_upright, refusing_damage

_MEDIA_TYPES = {"mov": "video/mp4", "avi": "video/x-msvideo", "matroska": "video/x-matroska"}
# Phones store frames sideways, with a number of degrees to turn them anticlockwise.
_ORIENTATIONS = {90: 8, 180: 3, 270: 6}
_MATROSKA_SEGMENT = b"\x18\x53\x80\x67"
_FEWER_FRAMES = "choose a larger frame step"


def read_video(data: bytes, container: str, max_pixels: int, frame_step: int) -> Iterator[Frame]:
    """The container is named, not probed: FFmpeg would also follow a playlist to other files."""
    with refusing_damage("video"), av.open(BytesIO(data), "r", format=container) as file:
        if not file.streams.video:
            raise BadInput("The file holds no video track: leave it out.")
        stream = file.streams.video[0]
        check_size(stream.width, stream.height, max_pixels)
        check_frame_count(stream.frames // frame_step, _FEWER_FRAMES)
        # FFmpeg takes the end of the bytes for the end of the video.
        ends = (entry.pos + entry.size for entry in stream.index_entries)
        if max(_declared_bytes(data, container), max(ends, default=0)) > len(data):
            raise EOFError
        index = -1
        for index, frame in enumerate(file.decode(stream)):
            if index % frame_step:
                continue
            check_size(frame.width, frame.height, max_pixels)
            check_frame_count(index // frame_step + 1, _FEWER_FRAMES)
            orientation = _ORIENTATIONS.get(frame.rotation % 360, 1)
            picture = make_upright(frame.to_image(), orientation)
            yield Frame(picture, picture.size, _MEDIA_TYPES[container], orientation, index, lossy=True)
        if index < 0:
            raise EOFError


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
