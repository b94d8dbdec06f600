"""A sequence's planes as one NIfTI or TIFF file, in the voxel order of the file that it came as."""

import zlib
from collections.abc import Iterator
from gzip import GzipFile
from io import SEEK_END
from typing import IO, Any

import numpy as np

from fewmask_server.exchange.stacks import Stack
from fewmask_server.images.volumes.grid import Affine, Grid
from fewmask_server.images.volumes.restacking import restacked
from fewmask_server.images.windowing import Pixels

# All that says where the voxels lie, and nothing else. Programs differ in which of these they go by.
_GEOMETRY = (
    *("dim", "dim_info", "pixdim", "xyzt_units", "qform_code", "sform_code", "srow_x", "srow_y", "srow_z"),
    *("quatern_b", "quatern_c", "quatern_d", "qoffset_x", "qoffset_y", "qoffset_z"),
)
_LONGEST_NIFTI_1_SIDE = 32767
_LARGEST_PLAIN_TIFF = 2**31


class Planes:
    """Given in any order, and kept compressed in a file that others may share. The rest are 0."""

    def __init__(self, stack: Stack, scratch: IO[bytes]) -> None:
        self.stack, self._scratch = stack, scratch
        self._kept: dict[int, tuple[int, int, np.dtype[Any]]] = {}
        self.channels: tuple[int, ...] = ()

    def add(self, position: int, plane: Pixels) -> None:
        """(H, W) or (H, W, C), as the frame is shown."""
        start = self._scratch.seek(0, SEEK_END)
        self._kept[position] = start, self._scratch.write(zlib.compress(plane.tobytes(), 1)), plane.dtype
        self.channels = max(self.channels, plane.shape[2:] if plane[0, 0].size > 1 else ())

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.result_type(*{dtype for _, _, dtype in self._kept.values()} or [np.uint8])

    def as_stored(self) -> Iterator[Pixels]:
        return restacked(self._as_shown(), self.stack.to_stored)

    def _as_shown(self) -> Iterator[Pixels]:
        width, height, count = self.stack.grid.shape
        blank = np.zeros((height, width, *self.channels), self.dtype)
        for position in range(count):
            if position not in self._kept:
                yield blank
                continue
            start, size, dtype = self._kept[position]
            self._scratch.seek(start)
            plane = np.frombuffer(zlib.decompress(self._scratch.read(size)), dtype)
            plane = plane.reshape(height, width, *[-1] * len(self.channels))  # A folder may mix grey in.
            yield np.broadcast_to(plane.astype(blank.dtype, copy=False), blank.shape)


def write_nifti(file: IO[bytes], planes: Planes, *, as_labels: bool) -> None:
    """A `.nii.gz` that lies on the sequence's source. Its header is new, and holds no text."""
    from nibabel.nifti1 import Nifti1Header
    from nibabel.nifti2 import Nifti2Header

    stack = planes.stack
    grid, source = stack.grid.turned(stack.to_stored), stack.source.nifti_header if stack.source else None
    if source is not None:
        header = type(source)()
        for field in _GEOMETRY:
            header[field] = source[field]
    else:
        header = Nifti2Header() if max(grid.shape) > _LONGEST_NIFTI_1_SIDE else Nifti1Header()
        header.set_data_shape(grid.shape)
        header.set_sform(grid.affine, "scanner")
        header.set_qform(_without_shear(grid), "scanner")
        header.set_xyzt_units("mm")
        header.set_dim_info(slice=stack.to_stored.axes.index(2))
    header.set_data_dtype("RGB" if planes.channels else planes.dtype)
    header.set_slope_inter(1, 0)
    header.set_intent("label" if as_labels else "none")
    with GzipFile("", "wb", 6 if as_labels else 1, file, mtime=0) as zipped:
        header.write_to(zipped)
        for plane in planes.as_stored():
            zipped.write(plane.astype(np.uint8).data if planes.channels else plane.data)


def _without_shear(grid: Grid) -> Affine:
    """A qform cannot hold a gantry's tilt. ITK then goes by it, and reads such a series with square axes."""
    affine, normal = grid.affine.copy(), np.cross(*grid.affine[:3, :2].T)
    affine[:3, 2] = normal / np.linalg.norm(normal) * np.copysign(grid.spacing[2], normal @ affine[:3, 2])
    return affine


def write_tiff(file: IO[bytes], planes: Planes, *, as_labels: bool) -> None:
    """A page a plane. ImageJ's description, which gives the spacing, knows only some types."""
    import tifffile  # Here, as other exports would wait a quarter of a second for it.

    stack, dtype = planes.stack, planes.dtype
    grid = (stack.sized_grid or stack.grid).turned(stack.to_stored)
    shape = (*grid.shape[::-1], *planes.channels)
    is_colour = planes.channels == (3,) and dtype == np.uint8
    is_big = not as_labels and np.prod(shape) * dtype.itemsize > _LARGEST_PLAIN_TIFF
    for_imagej = dtype.char in "BHhf" and (is_colour or not planes.channels) and not is_big
    described: dict[str, object] = {
        "axes": ("TYX" if stack.kind == "video" else "ZYX") + "S" * len(shape[3:])
    }
    across, down, deep = grid.spacing.tolist()
    if stack.sized_grid:
        described |= {"spacing": deep, "unit": "mm"}
    tifffile.imwrite(
        file,
        planes.as_stored(),
        shape=shape,
        dtype=dtype,
        imagej=for_imagej,
        bigtiff=bool(is_big),
        photometric="rgb" if is_colour else "minisblack",
        planarconfig="contig" if planes.channels else None,
        resolution=(1 / across, 1 / down),
        metadata=described,
        compression="zlib",
        compressionargs={"level": 1},
    )
