"""Small NIfTI and NRRD files, written by their own libraries."""

import gzip
from io import BytesIO
from itertools import permutations, product

import nibabel as nib
import nrrd
import numpy as np
from scipy.spatial.transform import Rotation

ORIENTATIONS = [
    np.column_stack([axes, signs]) for axes in permutations(range(3)) for signs in product((1, -1), repeat=3)
]
TO_LPS = np.diag([-1, -1, 1, 1])


def axial(spacing=(0.5, 0.8, 3), origin=(31.5, -20.25, 100), degrees=(0, 0, 0)):
    """The affine of a volume whose [i, j, k] are the columns, rows and slices that a radiologist sees."""
    rotation = Rotation.from_euler("xyz", degrees, degrees=True).as_matrix()
    return nib.affines.from_matvec(rotation @ np.diag(np.multiply(spacing, (-1, -1, 1))), origin)


def scan(shape=(20, 16, 6), seed=0):
    return np.random.default_rng(seed).integers(-1000, 2000, shape).astype(np.int16)


def reordered(voxels, affine, orientation):
    """The same volume, stored in another order."""
    moved = affine @ nib.orientations.inv_ornt_aff(orientation, voxels.shape)
    return nib.orientations.apply_orientation(voxels, orientation), moved


def nifti(voxels, affine, *, kind=nib.Nifti1Image, endianness="<", zipped=True, **fields):
    """`fields` are written over what nibabel chose."""
    image = kind(voxels, affine, kind.header_class(endianness=endianness), dtype=voxels.dtype)
    data = image.to_bytes()
    header = kind.header_class(data[: kind.header_class.sizeof_hdr])
    for name, value in fields.items():
        header[name] = value
    data = header.binaryblock + data[header.sizeof_hdr :]
    return gzip.compress(data, 1, mtime=0) if zipped else data


def nrrd_file(voxels, affine=None, **header):
    """An axis more than the affine has is the first."""
    if affine is not None:
        lps, extra = TO_LPS @ affine, [[np.nan] * 3] * (voxels.ndim - 3)
        directions = np.array([*extra, *lps[:3, :3].T])
        placed = {
            "space": "left-posterior-superior",
            "space directions": directions,
            "space origin": lps[:3, 3],
        }
        header = placed | header
    nrrd.write(file := BytesIO(), voxels, header, compression_level=1)
    return file.getvalue()


def loaded(data):
    data = gzip.decompress(data)
    return (nib.Nifti2Image if data[4:7] == b"n+2" else nib.Nifti1Image).from_bytes(data)
