"""Small DICOM files, videos and a HEIC photo."""

from base64 import b64decode
from io import BytesIO

import av
import numpy as np
from pydicom import Dataset, uid

PATIENT_NAME, PATIENT_ID = "Private^Name", "record-4711"
SERIES_UID = "1.2.840.4711"
# `gradient()` stored on its side, with the description "private note". Our HEIC library cannot write.
HEIC = b64decode(
    "AAAAHGZ0eXBoZWljAAAAAG1pZjFoZWljbWlhZgAAAchtZXRhAAAAAAAAACFoZGxyAAAAAAAAAABwaWN0AAAAAAAAAAAAAAAAAAAAADRp"
    "bG9jAAAAAERAAAIAAQAAAAAB7AABAAAAAAAAAK4AAgAAAAACmgABAAAAAAAAAD4AAAA4aWluZgAAAAAAAgAAABVpbmZlAgAAAAABAABo"
    "dmMxAAAAABVpbmZlAgAAAQACAABFeGlmAAAAAA5waXRtAAAAAAABAAABB2lwcnAAAADmaXBjbwAAAHZodmNDAQNwAAAAkAAAAAAAHvAA"
    "/P34+AAADwNgAAEAGEABDAH//wNwAAADAJAAAAMAAAMAHroCQGEAAQAqQgEBA3AAAAMAkAAAAwAAAwAeoCCBRZbq5Ka5uAhoMCAAAAMD"
    "IAAAAwAhYgABAAZEAcFzwIkAAAATY29scm5jbHgAAQANAAaAAAAAFGlzcGUAAAAAAAAAQAAAAFAAAAAoY2xhcAAAADAAAAABAAAAUAAA"
    "AAH////wAAAAAgAAAAAAAAACAAAAEHBpeGkAAAAAAwgICAAAAAlpcm90AwAAABlpcG1hAAAAAAAAAAEAAQaBAgMFhIYAAAAaaXJlZgAA"
    "AAAAAAAOY2RzYwACAAEAAQAAAPRtZGF0AAAAqigBrwngPglnZz2YopHKz1foM4cs03rAF3lWoYkSUhFGJzZFRaU7mS5JyFvDeIoShK5R"
    "OvRWFCen7GV7Yq+amhnoQgay8kz7kaQWrjz++VYn3/RL4nVaieweTUHqRj6gOB71lW/NVew/M2zqG7kdlyfvSbrD0EaC3P2Qm7QqBPl/"
    "kWKoMu7o8OvdfpJHqGAiLHa5EohoTF0WinguaYmSqaR8jO4NEbeh/zfmAAAABkV4aWYAAE1NACoAAAAIAAIBDgACAAAADQAAACYBEgAD"
    "AAAAAQAGAAAAAAAAcHJpdmF0ZSBub3RlAAA="
)


def dicom(pixels, photometric="MONOCHROME2", *, compression=None, **header):
    dataset = Dataset()
    dataset.SOPClassUID = uid.SecondaryCaptureImageStorage
    dataset.PatientName, dataset.PatientID = PATIENT_NAME, PATIENT_ID
    dataset.set_pixel_data(pixels, photometric, pixels.itemsize * 8)
    dataset.update(header)
    if compression:
        dataset.compress(compression)
    buffer = BytesIO()
    dataset.save_as(buffer, enforce_file_format=True)
    return buffer.getvalue()


def video(path, frames, *, codec="mpeg4", rotation=0, **options):
    """Of RGB arrays; or of that many frames of 64 x 48, the nth of grey 10 n with a red top left corner."""
    if isinstance(frames, int):
        frames = np.ones((48, 64, 3), np.uint8) * np.arange(0, 10 * frames, 10, np.uint8).reshape(-1, 1, 1, 1)
        frames[:, :16, :16] = (255, 0, 0)
    with av.open(path, "w", options=options) as file:
        stream = file.add_stream(codec, rate=10, width=frames[0].shape[1], height=frames[0].shape[0])
        if rotation:
            stream.set_display_rotation(rotation)
        for pixels in frames:
            file.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, format="rgb24")))
        file.mux(stream.encode())
    return path.read_bytes()


AXIAL, SAGITTAL = (1, 0, 0, 0, 1, 0), (0, 1, 0, 0, 0, -1)


def dicom_slice(origin, cosines=AXIAL, *, pixels=None, **header):
    """Of a CT series, 12 x 8 pixels of 0.5 x 0.8 mm unless they are given. Each origin gives other values."""
    if pixels is None:
        pixels = np.arange(96, dtype=np.int16).reshape(8, 12) + round(sum(origin))
    geometry = {
        "ImagePositionPatient": [f"{value:.3f}" for value in origin],
        "ImageOrientationPatient": [f"{value:.6f}" for value in cosines],
        "PixelSpacing": [0.8, 0.5],
    }
    named = {"Modality": "CT", "SeriesInstanceUID": SERIES_UID, "SeriesDescription": "Private liver"}
    return dicom(pixels, **geometry | named | header)


def enhanced_dicom(places):
    """One file of sagittal slices, each so many millimetres to the patient's left."""

    def group(sequence, **values):
        inner, outer = Dataset(), Dataset()
        inner.update(values)
        outer.update({sequence: [inner]})
        return outer

    shared = group("PlaneOrientationSequence", ImageOrientationPatient=list(SAGITTAL))
    shared.update(group("PixelMeasuresSequence", PixelSpacing=[1, 1]))
    frames = [group("PlanePositionSequence", ImagePositionPatient=[x, 0, 0]) for x in places]
    pixels = np.zeros((len(places), 8, 12), np.int16)
    return dicom(pixels, SharedFunctionalGroupsSequence=[shared], PerFrameFunctionalGroupsSequence=frames)
