"""A volume file whose header has been read, and its voxels a plane at a time."""

import math
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from io import BufferedIOBase
from typing import IO, TYPE_CHECKING, Any, NamedTuple

import numpy as np

from fewmask_server.errors import BadInput, TooLarge
from fewmask_server.images.frames import check_frame_count, check_size
from fewmask_server.images.volumes.grid import Grid, Turn
from fewmask_server.images.windowing import Pixels

if TYPE_CHECKING:
    from nibabel.nifti1 import Nifti1Header

MAX_VOLUME_BYTES = 4_000_000_000
MAX_SKIPPED_BYTES = 64_000_000
Stream = IO[bytes] | BufferedIOBase


class Segment(NamedTuple):
    """One structure of a 3D Slicer segmentation."""

    name: str
    layer: int
    value: int


@dataclass(frozen=True)
class Volume:
    media_type: str
    grid: Grid
    dtype: np.dtype[Any]
    open_voxels: Callable[[], Stream]
    """At the first voxel. It can be called once."""
    channels: int = 1
    """Values that each voxel has side by side: its colours, or a segmentation's layers."""
    is_placed: bool = True
    """Whether the file says where it lies."""
    has_spacing: bool = True
    slice_axis: int | None = None
    scale: tuple[float, float] = (1, 0)
    """Slope and intercept."""
    segments: Sequence[Segment] = ()
    says_labels: bool = False
    nifti_header: "Nifti1Header | None" = None

    @property
    def upright(self) -> Turn:
        """From its own axes to those of its sequence."""
        return self.grid.upright(self.slice_axis)

    def check_limits(self, max_pixels: int) -> None:
        shape = self.grid.shape
        if (size := math.prod(shape) * self.channels * self.dtype.itemsize) > MAX_VOLUME_BYTES:
            raise TooLarge(
                f"The volume unpacks to {size / 1e9:,.1f} GB, over the limit of {MAX_VOLUME_BYTES / 1e9:g}"
                " GB: crop it or split it."
            )
        width, height, slices = self.grid.turned(self.upright).shape
        check_frame_count(max(slices, shape[2]), "split the volume")
        check_size(width, height, max_pixels)
        check_size(shape[0], shape[1], max_pixels)

    def planes(self) -> Generator[Pixels]:
        """Each [j, i], or [j, i, channel], as it is stored. See `scaled`."""
        width, height, count = self.grid.shape
        shape = (height, width, self.channels) if self.channels > 1 else (height, width)
        stream = self.open_voxels()
        for _ in range(count):
            stored = np.frombuffer(stream.read(math.prod(shape) * self.dtype.itemsize), self.dtype)
            yield stored.reshape(shape).astype(self.dtype.newbyteorder("="), copy=False)
        stream.read(1)  # A compressed file's checksum is compared at its end.

    def scaled(self, plane: Pixels) -> Pixels:
        """What was measured, such as Hounsfield units."""
        slope, intercept = self.scale
        if (slope, intercept) == (1, 0):
            return plane
        return np.asarray(plane.astype(np.result_type(plane, np.float32)) * slope + intercept)


def spatial_shape(sizes: Sequence[int]) -> tuple[int, ...]:
    """Three sizes, from a file that may have fewer or more."""
    if min(sizes, default=0) < 1:
        raise BadInput("The volume has no voxels: save it again from its source.")
    if (count := math.prod(sizes[3:])) > 1:
        raise BadInput(
            f"The file has four dimensions: {count:,} time points or channels of a volume. Save each that is"
            " to be labelled as a file of its own."
        )
    return (*sizes, 1, 1)[:3]


def skipping(stream: Stream, count: int) -> Stream:
    """Past what lies before the voxels, which a compressed file has to unpack."""
    if not 0 <= count <= MAX_SKIPPED_BYTES:
        raise TooLarge(f"The volume's header is over {MAX_SKIPPED_BYTES / 1e6:g} MB: save it without extras.")
    stream.read(count)
    return stream
