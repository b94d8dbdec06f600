"""Small DICOM files and videos."""

from io import BytesIO

import av
import numpy as np
from pydicom import Dataset, uid

PATIENT_NAME, PATIENT_ID = "Private^Name", "record-4711"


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


def video(path, count, *, codec="mpeg4", rotation=0, **options):
    """Frame n is 64 x 48, of grey level 10 n, with a red top left corner."""
    with av.open(path, "w", options=options) as file:
        stream = file.add_stream(codec, rate=10, width=64, height=48)
        if rotation:
            stream.set_display_rotation(rotation)
        for index in range(count):
            pixels = np.full((48, 64, 3), 10 * index, np.uint8)
            pixels[:16, :16] = (255, 0, 0)
            file.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, format="rgb24")))
        file.mux(stream.encode())
    return path.read_bytes()
