"""A volume file as the frames of a sequence."""

from collections.abc import Generator
from contextlib import closing
from io import BytesIO
from typing import IO

from fewmask_server.errors import BadInput
from fewmask_server.images.colour import to_srgb
from fewmask_server.images.depth import show, show_with_alpha
from fewmask_server.images.frames import Frame, SequenceOf, refusing_damage, room_for
from fewmask_server.images.pixel_size import known_pixel_size
from fewmask_server.images.volumes.restacking import restacked
from fewmask_server.images.volumes.volume import Volume

_NRRD, _GZIP = b"NRRD", b"\x1f\x8b"
_VALUE_BYTES = 8


def is_volume(data: bytes) -> bool:
    is_nifti = data[344:348] in (b"n+1\0", b"ni1\0") or data[4:8] in (b"n+2\0", b"ni2\0")
    return is_nifti or data.startswith((_NRRD, _GZIP))


def open_volume(file: IO[bytes]) -> Volume:
    """Reads only the header. Its libraries are loaded here, as most projects have no volumes."""
    from fewmask_server.images.volumes.nifti import open_nifti
    from fewmask_server.images.volumes.nrrd import open_nrrd

    start = file.read(len(_NRRD))
    file.seek(0)
    with refusing_damage("volume"):
        return open_nrrd(file) if start == _NRRD else open_nifti(file, is_gzipped=start.startswith(_GZIP))


def read_volume(data: bytes, max_pixels: int) -> Generator[Frame]:
    volume = open_volume(BytesIO(data))
    if volume.segments:
        raise BadInput("The file is a segmentation: import it as labels, with its volume or after it.")
    volume.check_limits(max_pixels)
    grid = volume.grid.turned(volume.upright)
    width, height, count = grid.shape
    sequence = SequenceOf("volume", tuple(map(tuple, grid.affine.tolist())) if volume.has_spacing else None)
    across, down, _ = grid.spacing.tolist()
    with (
        refusing_damage("volume"),
        room_for(width, height, max_pixels, width * height * volume.channels * _VALUE_BYTES),
        closing(restacked(volume.planes(), volume.upright)) as planes,
    ):
        for index, values in enumerate(map(volume.scaled, planes)):
            has_alpha, is_colour = volume.channels == 4, volume.channels == 3
            shown, depth = show_with_alpha(values) if has_alpha else show(values, is_colour=is_colour)
            yield Frame(
                to_srgb(shown, None)[0],
                (width, height),
                volume.media_type,
                index=index if count > 1 else None,
                sequence=sequence,
                values=values[..., :3] if volume.channels > 1 else values,
                depth=depth,
                pixel_size=known_pixel_size(across, down, "mm") if volume.has_spacing else None,
            )
