"""Where a DICOM picture lies in the patient. This much is known without pydicom, which is an extra."""

from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

from fewmask_server.images.frames import DICOM_TYPE, Frame, make_upright

Vector = tuple[float, ...]


class Plane(NamedTuple):
    """In RAS+ millimetres."""

    origin: Vector
    """The centre of the view's first pixel."""
    across: Vector
    """From one column of the view to the next, as `down` is for rows."""
    down: Vector
    normal: Vector
    """Of the pixels as they are stored, so that slices come in the order that other programs give them."""


class Slice(NamedTuple):
    series: str
    """A digest, from which nothing of the header can be read."""
    size: tuple[int, int]
    plane: Plane | None
    has_spacing: bool
    thickness: float
    """0 where the file gives none, as for `gap`."""
    gap: float
    """From one slice to the next, as the file states it."""
    variant: tuple[str, ...]
    """What may tell apart the pictures of one place: the echo, the time point and so on."""
    moment: Vector
    """What orders them."""
    orientation: int = 1
    """Of EXIF's eight, the one that turns the stored pixels into the view."""


def with_slices(data: bytes, frames: Generator[Frame]) -> Generator[tuple[Frame, Slice | None]]:
    """A file's frames. Those that are slices of a DICOM series are turned the right way up."""
    slices: Iterator[Slice | None] | None = None
    with closing(frames):
        for frame in frames:
            if frame.media_type == DICOM_TYPE and slices is None:
                from fewmask_server.images.dicom_series import read_slices

                slices = iter(read_slices(data, upright=True))
            place = next(slices) if slices else None
            if place and place.orientation > 1:
                picture = make_upright(frame.picture, place.orientation)
                frame = replace(frame, picture=picture, size=picture.size, orientation=place.orientation)
            yield frame, place
            del frame  # Its room goes to another file as soon as the next is asked for.
