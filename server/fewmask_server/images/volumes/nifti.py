"""NIfTI-1 and NIfTI-2 headers. Only their numbers are used."""

from functools import partial
from gzip import GzipFile
from typing import IO

import numpy as np
from nibabel.nifti1 import Nifti1Header
from nibabel.nifti2 import Nifti2Header

from fewmask_server.errors import BadInput
from fewmask_server.images.frames import NIFTI_TYPE
from fewmask_server.images.volumes.grid import Grid
from fewmask_server.images.volumes.volume import Stream, Volume, skipping, spatial_shape

# By the unit's code: metres and micrometres. Every tool takes a file with no unit to be in millimetres.
_MILLIMETRES = {1: 1000.0, 3: 0.001}
_LABEL_INTENTS = (1002, 1003)
_NO_NIFTI = "The file is compressed, and is no NIfTI volume: unpack it first."


def open_nifti(file: IO[bytes], *, is_gzipped: bool) -> Volume:
    stream: Stream = GzipFile(fileobj=file, mode="rb") if is_gzipped else file
    header = _read_header(stream)
    shape = spatial_shape([int(size) for size in header.get_data_shape()])
    dtype, channels = header.get_data_dtype(), 1
    if colours := dtype.names:
        dtype, channels = np.dtype(np.uint8), len(colours)
    if dtype.kind not in "iuf" or dtype.itemsize > 8:
        raise BadInput("The volume's values are complex, or of a rare type: save their magnitude as floats.")
    unit = _MILLIMETRES.get(int(header["xyzt_units"]) % 8, 1.0)
    is_placed = bool(header["sform_code"] or header["qform_code"])
    if is_placed:
        affine = header.get_best_affine() * unit
        grid = Grid.of(shape, affine[:3, :3].T, affine[:3, 3])
    else:
        grid = Grid.as_stored(shape, header["pixdim"][1:4] * unit)
    slope, intercept = header.get_slope_inter()
    offset = max(header.get_data_offset(), header.single_vox_offset)
    return Volume(
        NIFTI_TYPE,
        grid,
        dtype,
        partial(skipping, stream, offset - header.sizeof_hdr),
        channels,
        is_placed,
        slice_axis=header.get_dim_info()[2],
        scale=(1, 0) if slope is None or channels > 1 else (slope, intercept),
        says_labels=header["intent_code"] in _LABEL_INTENTS,
        nifti_header=header,
    )


def _read_header(stream: Stream) -> Nifti1Header:
    """Without its extensions, which are text of any length."""
    block = stream.read(Nifti1Header.sizeof_hdr)
    kind = Nifti1Header
    if block[4:7] in (b"n+2", b"ni2"):
        kind, block = Nifti2Header, block + stream.read(Nifti2Header.sizeof_hdr - len(block))
    elif len(block) == kind.sizeof_hdr and not kind.may_contain_header(block):
        raise BadInput(_NO_NIFTI)
    header: Nifti1Header = kind(block)  # type: ignore[no-untyped-call]
    if header["magic"] != kind.single_magic:
        raise BadInput("The file is a header whose voxels are in another file: save both as one .nii file.")
    return header
