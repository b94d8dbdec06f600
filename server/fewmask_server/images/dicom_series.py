"""Reads where a DICOM file's frames lie. Nothing of the header leaves the server, also not its UIDs."""

import hashlib
import math
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from io import BytesIO
from typing import Any

import numpy as np
from pydicom import Dataset, dcmread
from pydicom.multival import MultiValue

from fewmask_server.errors import BadInput
from fewmask_server.images.dicom import for_frame
from fewmask_server.images.frames import refusing_damage
from fewmask_server.images.slices import Plane, Slice, Vector
from fewmask_server.images.volumes.grid import Grid, Turn

_SECTIONAL = {"CT", "MR", "PT"}
# Each file is a view of its own, whatever series it shares and whatever position it states.
_PROJECTIONS = {"MG", "CR", "DX", "RG", "PX", "IO", "XA", "RF", "RTIMAGE"}
# Their readers have conventions of their own for which way is up.
_SHOWN_AS_STORED = _PROJECTIONS | {"US", "OPT", "SM"}
_LPS_TO_RAS = np.array([-1.0, -1, 1])
# By whether columns and rows are then mirrored. Swapping them first adds 4.
_ORIENTATIONS = {(False, False): 1, (True, False): 2, (True, True): 3, (False, True): 4}
# Each with the functional group that holds it in an enhanced file.
_VARIANTS = (
    ("FrameContentSequence", "StackID"),
    ("MREchoSequence", "EffectiveEchoTime"),
    ("", "EchoTime"),
    ("", "EchoNumbers"),
    ("MRImageFrameTypeSequence", "FrameType"),
    ("", "ImageType"),
    ("FrameContentSequence", "TemporalPositionIndex"),
    ("", "TemporalPositionIdentifier"),
    ("MRDiffusionSequence", "DiffusionBValue"),
    ("", "AcquisitionNumber"),
)
_MOMENTS = (
    ("FrameContentSequence", "TemporalPositionIndex"),
    ("", "TemporalPositionIdentifier"),
    ("CardiacSynchronizationSequence", "NominalCardiacTriggerDelayTime"),
    ("", "TriggerTime"),
    ("", "InstanceNumber"),
)

_Lookup = Callable[[str, str], Any]


def read_slices(data: bytes, *, upright: bool) -> list[Slice | None]:
    """For each frame. None where it is no slice of anything: a radiograph, a localizer, a cine loop."""
    with refusing_damage("DICOM file"):
        header = dcmread(BytesIO(data), stop_before_pixels=True)
        count = int(header.get("NumberOfFrames") or 1)
        ids = [str(_value(header, 0, "", name) or "") for name in ("PatientID", "StudyInstanceUID")]
        series_id, modality = (_value(header, 0, "", name) for name in ("SeriesInstanceUID", "Modality"))
        is_view = modality in _PROJECTIONS or "LOCALIZER" in str(_value(header, 0, "", "ImageType"))
        if count == 1 and (is_view or not series_id):
            return [None]
        series = hashlib.sha256(repr([*ids, str(series_id)]).encode()).hexdigest()
        size, turns = (header.Columns, header.Rows), upright and modality not in _SHOWN_AS_STORED
        slices = [_slice(partial(_value, header, index), series, size, turns) for index in range(count)]
    is_stacked = all(each.plane for each in slices) or (count == 1 and modality in _SECTIONAL)
    return [each if is_stacked else None for each in slices]


def _slice(find: _Lookup, series: str, size: tuple[int, int], turns: bool) -> Slice:
    spacing = _numbers(find("PixelMeasuresSequence", "PixelSpacing"))
    has_spacing = len(spacing) == 2 and min(spacing) > 0
    plane, turn = _plane(find, size, spacing[::-1] if has_spacing else (1, 1), turns)
    thickness, gap = (
        abs(_number(find("PixelMeasuresSequence", name)))
        for name in ("SliceThickness", "SpacingBetweenSlices")
    )
    is_sideways = turn.axes[0] == 1
    return Slice(
        series,
        (size[1], size[0]) if is_sideways else size,
        plane,
        has_spacing,
        thickness,
        gap,
        variant=tuple(str(find(*tag) or "") for tag in _VARIANTS),
        moment=tuple(_number(find(*tag)) for tag in _MOMENTS),
        orientation=_ORIENTATIONS[turn.flipped[0], turn.flipped[1]] + 4 * is_sideways,
    )


def _plane(find: _Lookup, size: tuple[int, int], spacing: Vector, turns: bool) -> tuple[Plane | None, Turn]:
    origin = _numbers(find("PlanePositionSequence", "ImagePositionPatient"))
    cosines = _numbers(find("PlaneOrientationSequence", "ImageOrientationPatient"))
    if (len(origin), len(cosines)) == (3, 6):
        steps = np.reshape(cosines, (2, 3)) * np.reshape(spacing, (2, 1)) * _LPS_TO_RAS
        with suppress(BadInput):  # Anonymisers and converters write zeros.
            stored = Grid.of((*size, 1), [*steps, (0, 0, 0)], origin * _LPS_TO_RAS)
            turn = stored.upright(2) if turns else Turn()
            if turn.axes[2] != 2:  # A picture one pixel wide.
                turn = Turn()
            across, down, normal, start = map(tuple, stored.turned(turn).affine[:3].T.tolist())
            return Plane(start, across, down, normal), turn
    return None, Turn()


def _value(header: Dataset, index: int, group: str, name: str) -> Any:
    """None also for what cannot be parsed, which must not cost the file its pixels."""
    with suppress(ValueError, TypeError, OverflowError):
        return (for_frame(header, index, group) if group else header).get(name)
    return None


def _numbers(value: Any) -> Vector:
    with suppress(ValueError, TypeError):
        numbers = tuple(map(float, value if isinstance(value, (MultiValue, list)) else [value]))
        if all(math.isfinite(number) and abs(number) < 1e12 for number in numbers):
            return numbers
    return ()


def _number(value: Any) -> float:
    return (*_numbers(value), 0.0)[0]
