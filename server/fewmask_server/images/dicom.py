"""DICOM pixels. Nothing of the header leaves this module, in a result or in a message."""

import hashlib
from collections.abc import Iterator
from io import BytesIO
from typing import Any

import numpy as np
from PIL import Image
from pydicom import Dataset, dcmread
from pydicom.multival import MultiValue
from pydicom.pixels.decoders.base import get_decoder
from pydicom.pixels.processing import apply_color_lut, apply_modality_lut, apply_voi_lut
from pydicom.pixels.utils import iter_pixels

from fewmask_server.errors import BadInput
from fewmask_server.images import dicom_codecs
from fewmask_server.images.frames import DICOM_TYPE, Frame, check_frame_count, check_size, refusing_damage
from fewmask_server.images.windowing import Pixels, Window, apply_window, to_eight_bits

dicom_codecs.register()


def read_dicom(data: bytes, max_pixels: int) -> Iterator[Frame]:
    with refusing_damage("DICOM file"):
        header = dcmread(BytesIO(data))
        if not any(name in header for name in ("PixelData", "FloatPixelData", "DoubleFloatPixelData")):
            raise BadInput("The DICOM file holds no image (a report or an index, perhaps): leave it out.")
        check_size(header.Columns, header.Rows, max_pixels)
        count = int(header.get("NumberOfFrames") or 1)
        check_frame_count(count, "split the series")
        _check_decodable(header)
        group = _patient_group(header)
        for index, pixels in enumerate(iter_pixels(header)):
            picture = Image.fromarray(_displayed(pixels, header, index))
            yield Frame(picture, picture.size, DICOM_TYPE, index=index if count > 1 else None, group=group)


def _check_decodable(header: Dataset) -> None:
    syntax = header.file_meta.TransferSyntaxUID
    try:
        is_decodable = get_decoder(syntax).is_available
    except NotImplementedError:
        is_decodable = False
    if not is_decodable:
        raise BadInput(
            "The DICOM file's compression (video, perhaps) is not supported: save it uncompressed."
        )


def _patient_group(header: Dataset) -> str | None:
    """Keeps a patient's images on one side of the held-out split.

    Record numbers are few enough to be found from a whole hash by trying them all. Sixteen bits are shared
    by many, and two patients in one group do the split no harm.
    """
    patient = str(header.get("PatientID") or "").strip()
    return f"patients-{hashlib.sha256(patient.encode()).hexdigest()[:4]}" if patient else None


def _displayed(pixels: Pixels, header: Dataset, index: int) -> Pixels:
    if header.PhotometricInterpretation == "PALETTE COLOR":
        pixels = apply_color_lut(pixels, header)[..., :3]
    if pixels.ndim == 3:
        return to_eight_bits(pixels, has_alpha=False)
    values = apply_modality_lut(pixels, _for_frame(header, index, "PixelValueTransformationSequence"))
    view = _for_frame(header, index, "FrameVOILUTSequence")
    window = _stored_window(view)
    if window is None and view.get("VOILUTSequence"):
        values = apply_voi_lut(np.rint(values).astype(np.int32), view)
    grey = apply_window(values, window) if window else to_eight_bits(values, has_alpha=False)
    return 255 - grey if header.PhotometricInterpretation == "MONOCHROME1" else grey


def _for_frame(header: Dataset, index: int, sequence: str) -> Dataset:
    """Enhanced multi-frame files keep the rescale and the window with each frame, or in a shared group."""
    groups = [
        *header.get("PerFrameFunctionalGroupsSequence", [])[index : index + 1],
        *header.get("SharedFunctionalGroupsSequence", []),
    ]
    return next((group.get(sequence)[0] for group in groups if group.get(sequence)), header)


def _stored_window(view: Dataset) -> Window | None:
    centre, width = _first(view.get("WindowCenter")), _first(view.get("WindowWidth"))
    if centre is None or width is None or width <= 0:
        return None
    return centre - width / 2, centre + width / 2


def _first(value: Any) -> float | None:
    value = value[0] if isinstance(value, MultiValue) else value
    return None if value in (None, "") else float(value)
