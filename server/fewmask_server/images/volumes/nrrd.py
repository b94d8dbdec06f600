"""NRRD headers. pynrrd only parses them: its reader would open whichever file a header names."""

import math
import re
from bz2 import BZ2File
from functools import partial
from gzip import GzipFile
from io import SEEK_END, BytesIO
from itertools import count, takewhile
from typing import IO, Any

import nrrd
import numpy as np

from fewmask_server.errors import BadInput, TooLarge
from fewmask_server.images.frames import NRRD_TYPE
from fewmask_server.images.volumes.grid import Grid
from fewmask_server.images.volumes.volume import Segment, Stream, Volume, skipping, spatial_shape

MAX_HEADER_BYTES = 1_000_000

_DETACHED = re.compile(r"data ?file\s*:", re.IGNORECASE)
_TO_RAS = {
    **dict.fromkeys(("right-anterior-superior", "ras"), (1, 1, 1)),
    **dict.fromkeys(("left-anterior-superior", "las"), (-1, 1, 1)),
}
# Also what ITK and 3D Slicer take a space with no anatomy for.
_LPS_TO_RAS = (-1, -1, 1)
_MILLIMETRES = {"m": 1e3, "cm": 10.0, "nm": 1e-6} | dict.fromkeys(
    ("um", "\u00b5m", "\u03bcm", "micron", "microns"), 1e-3
)
_SPATIAL_KINDS = ("domain", "space", "???", "none")
_COLOUR_KINDS = ("rgb-color", "rgba-color", "3-color", "4-color")
_TEXT = ("ascii", "text", "txt")


def open_nrrd(file: IO[bytes]) -> Volume:
    header = _read_header(file)
    sizes, segments, dtype = header["sizes"].tolist(), _segments(header), _dtype(header)
    kinds = [kind.lower() for kind in header.get("kinds", ["domain"] * len(sizes))]
    steps = np.array(header.get("space directions", np.zeros((len(sizes), 0))), float)
    spatial = [
        axis for axis, kind in enumerate(kinds) if kind in _SPATIAL_KINDS and not np.isnan(steps[axis]).any()
    ]
    # ITK calls every voxel's list of values a vector, also a photo's colours.
    is_colour = kinds[0] in _COLOUR_KINDS or (kinds[0] == "vector" and dtype == np.uint8)
    has_channels = 0 not in spatial and sizes[0] > 0 and (segments or (is_colour and sizes[0] in (3, 4)))
    others = [size for axis, size in enumerate(sizes) if axis not in spatial and (axis or not has_channels)]
    shape = spatial_shape([*(sizes[axis] for axis in spatial), *[1] * (3 - len(spatial)), *others])
    channels, axes = sizes[0] if has_channels else 1, spatial[:3]
    spacing = np.array(header.get("spacings", [math.nan] * len(sizes)))[axes]
    is_placed = "space directions" in header
    has_spacing = is_placed or bool(np.isfinite(spacing).all() and spacing.all())
    if is_placed:
        grid = _placed(shape, steps[axes], header)
    else:
        spacing = np.abs(spacing) * _unit(header, "units") if has_spacing else spacing[:0]
        grid = Grid.as_stored(shape, [*spacing, 1, 1, 1][:3])
    voxels = partial(_open_voxels, file, header, dtype, math.prod(sizes) * dtype.itemsize)
    return Volume(
        NRRD_TYPE,
        grid,
        dtype,
        voxels,
        channels,
        is_placed,
        has_spacing,
        segments=segments,
        says_labels=bool(segments),
    )


def _read_header(file: IO[bytes]) -> dict[str, Any]:
    lines, left = [], MAX_HEADER_BYTES
    while (line := file.readline(left)).strip():
        lines.append(line.decode(errors="replace"))
        if not (left := left - len(line)):
            raise TooLarge(f"The NRRD header is over {MAX_HEADER_BYTES / 1e6:g} MB: save it without extras.")
    if any(map(_DETACHED.match, map(str.lstrip, lines))):
        raise BadInput("The file is a header whose voxels are in another file: save both as one .nrrd file.")
    return dict(nrrd.read_header(lines))


def _dtype(header: dict[str, Any]) -> np.dtype[Any]:
    """pynrrd gives it out only with data, so it is given one voxel."""
    sample = {"type": header["type"], "encoding": "raw", "dimension": 1, "sizes": np.array([1])}
    endian = header.get("endian", "little") if header["encoding"].lower() in _TEXT else header.get("endian")
    dtype: np.dtype[Any] = nrrd.read_data(sample | {"endian": endian}, BytesIO(bytes(8))).dtype
    return dtype.newbyteorder("=") if header["encoding"].lower() in _TEXT else dtype


def _unit(header: dict[str, Any], field: str) -> float:
    return next((_MILLIMETRES[unit] for unit in header.get(field, ()) if unit in _MILLIMETRES), 1.0)


def _placed(shape: tuple[int, ...], steps: np.ndarray[Any, Any], header: dict[str, Any]) -> Grid:
    """A picture's space may have two dimensions, and that of one time point four."""
    signs = _TO_RAS.get(header.get("space", "").lower().removesuffix("-time").removesuffix("t"), _LPS_TO_RAS)
    rows, origin = np.zeros((4, 3)), np.nan_to_num(header.get("space origin", [])[:3])
    rows[: len(steps), : steps.shape[1]], rows[3, : len(origin)] = steps[:, :3], origin
    rows *= np.multiply(signs, _unit(header, "space units"))
    return Grid.of(shape, rows[:3], rows[3])


def _segments(header: dict[str, Any]) -> list[Segment]:
    """Before version 4.11, 3D Slicer gave each segment a layer of its own, and wrote no layer or value."""
    return [
        Segment(
            header.get(f"Segment{number}_Name", ""),
            int(
                header.get(f"Segment{number}_Layer", 0 if f"Segment{number}_LabelValue" in header else number)
            ),
            int(header.get(f"Segment{number}_LabelValue", 1)),
        )
        for number in takewhile(lambda n: f"Segment{n}_Name" in header or f"Segment{n}_ID" in header, count())
    ]


def _open_voxels(file: IO[bytes], header: dict[str, Any], dtype: np.dtype[Any], size: int) -> Stream:
    encoding, skipped = header["encoding"].lower(), header.get("byte skip", header.get("byteskip", 0))
    for _ in range(header.get("line skip", header.get("lineskip", 0))):
        if not file.readline():
            raise EOFError
    if encoding in ("gzip", "gz"):
        return skipping(GzipFile(fileobj=file, mode="rb"), skipped)
    if encoding in ("bzip2", "bz2"):
        return skipping(BZ2File(file), skipped)
    if encoding in _TEXT:
        return BytesIO(np.fromstring(skipping(file, skipped).read(), dtype, sep=" ").tobytes())
    if encoding != "raw":
        raise BadInput("The NRRD file has a rare encoding: save it as raw or gzip.")
    if skipped == -1:  # The voxels are the file's last bytes.
        start = file.tell()
        file.seek(max(file.seek(0, SEEK_END) - size, start))
        return file
    return skipping(file, skipped)
