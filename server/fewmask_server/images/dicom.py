"""DICOM pixels. Nothing of the header leaves this module, in a result or in a message."""

from collections.abc import Generator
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
from fewmask_server.images.depth import Depth, show
from fewmask_server.images.frames import (
    DICOM_TYPE,
    Frame,
    check_frame_count,
    refusing_damage,
    room_for,
)
from fewmask_server.images.patients import patient_group
from fewmask_server.images.pixel_size import PixelSize, known_pixel_size
from fewmask_server.images.windowing import Pixels, apply_window

dicom_codecs.register()


def read_dicom(data: bytes, max_pixels: int) -> Generator[Frame]:
    with refusing_damage("DICOM file"):
        header = dcmread(BytesIO(data))
        if not any(name in header for name in ("PixelData", "FloatPixelData", "DoubleFloatPixelData")):
            raise BadInput("The DICOM file holds no image (a report or an index, perhaps): leave it out.")
        count = int(header.get("NumberOfFrames") or 1)
        check_frame_count(count, "split the series")
        _check_decodable(header)
        patient, study = (str(header.get(name) or "").strip() for name in ("PatientID", "StudyInstanceUID"))
        plugin = dicom_codecs.PLUGIN * dicom_codecs.is_available(header.file_meta.TransferSyntaxUID)
        rescaled_bytes = header.Columns * header.Rows * np.dtype(np.float64).itemsize
        with room_for(header.Columns, header.Rows, max_pixels, rescaled_bytes):
            for index, pixels in enumerate(iter_pixels(header, decoding_plugin=plugin)):
                values, picture, depth = _displayed(pixels, header, index)
                yield Frame(
                    picture,
                    (header.Columns, header.Rows),
                    DICOM_TYPE,
                    index=index if count > 1 else None,
                    group=patient_group(patient, study),
                    study_group=patient_group("", study),
                    values=values,
                    depth=depth,
                    pixel_size=_pixel_size(header, index),
                )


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


def _displayed(pixels: Pixels, header: Dataset, index: int) -> tuple[Pixels, Image.Image, Depth | None]:
    """The rescaled values, such as Hounsfield units, their picture and their depth."""
    if header.PhotometricInterpretation == "PALETTE COLOR":
        pixels = apply_color_lut(pixels, header)[..., :3]
    if pixels.ndim == 3:
        return pixels, *show(pixels, is_colour=True)
    rescale = for_frame(header, index, "PixelValueTransformationSequence")
    values, view = apply_modality_lut(pixels, rescale), for_frame(header, index, "FrameVOILUTSequence")
    centre, width = _first(view.get("WindowCenter")), _first(view.get("WindowWidth"))
    stated = (centre - width / 2, centre + width / 2) if centre is not None and width and width > 0 else None
    inverted = header.PhotometricInterpretation == "MONOCHROME1"
    # CT states its rescale's type only where that is not HU.
    kind = rescale.get("RescaleType") or ("HU" if header.get("Modality") == "CT" else None)
    picture, depth = show(values, stated=stated, inverted=inverted, unit="HU" if kind == "HU" else None)
    if stated and view.get("VOILUTFunction") == "SIGMOID":
        # The standard's 1 / (1 + exp(-4 x)), in a form that cannot overflow.
        grey = apply_window(
            np.tanh(2 * (values.astype(np.float32) - sum(stated) / 2) / (stated[1] - stated[0])), (-1, 1)
        )
        picture, _ = show(grey, inverted=inverted)
    elif not stated and view.get("VOILUTSequence"):
        picture, _ = show(apply_voi_lut(np.rint(values).astype(np.int32), view), inverted=inverted)
    return values, picture, depth


def _pixel_size(header: Dataset, index: int) -> PixelSize | None:
    """In the patient. `ImagerPixelSpacing` is at the detector, where things are magnified."""
    spacing = for_frame(header, index, "PixelMeasuresSequence").get("PixelSpacing")
    try:
        between_rows, between_columns = map(float, spacing)
    except (TypeError, ValueError):
        return None
    return known_pixel_size(between_columns, between_rows, "mm")


def for_frame(header: Dataset, index: int, sequence: str) -> Dataset:
    """Enhanced multi-frame files keep the rescale and the window with each frame, or in a shared group."""
    groups = [
        *header.get("PerFrameFunctionalGroupsSequence", [])[index : index + 1],
        *header.get("SharedFunctionalGroupsSequence", []),
    ]
    return next((group.get(sequence)[0] for group in groups if group.get(sequence)), header)


def _first(value: Any) -> float | None:
    value = value[0] if isinstance(value, MultiValue) else value
    return None if value in (None, "") else float(value)
