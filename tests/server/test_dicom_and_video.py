from pathlib import Path

import numpy as np
import pytest
from pydicom import Dataset, uid
from pydicom.data import get_testdata_file

from fewmask_server.errors import BadInput
from fewmask_server.images.decoding import decode_frames
from tests.support.media import PATIENT_ID, dicom, video

RAMP = np.tile(np.arange(0, 4096, 64, dtype=np.uint16), (8, 1))


def frames_of(data, step=1):
    return list(decode_frames(data, 1_000_000, step))


def first_row(data, frame=0):
    return np.asarray(frames_of(data)[frame].picture)[0]


@pytest.mark.parametrize("compression", [None, uid.RLELossless])
def test_monochrome1_is_shown_inverted(compression):
    usual = first_row(dicom(RAMP, compression=compression))
    assert (usual[0], usual[-1]) == (0, 255)
    assert np.array_equal(first_row(dicom(RAMP, "MONOCHROME1", compression=compression)), 255 - usual)


def test_the_stored_window_applies_to_rescaled_values():
    data = dicom(RAMP, RescaleSlope=2, RescaleIntercept=-1024, WindowCenter=[0, 900], WindowWidth=[512, 90])
    assert first_row(data)[[6, 8, 10]].tolist() == [0, 128, 255]


def test_a_negative_slope_turns_the_values_round():
    assert first_row(dicom(RAMP, RescaleSlope=-1, RescaleIntercept=0))[[0, -1]].tolist() == [255, 0]


def test_each_frame_has_its_own_window():
    def windowed(centre):
        group, window = Dataset(), Dataset()
        window.WindowCenter, window.WindowWidth = centre, 256
        group.FrameVOILUTSequence = [window]
        return group

    data = dicom(np.stack([RAMP, RAMP]), PerFrameFunctionalGroupsSequence=[windowed(640), windowed(1280)])
    assert [frame.index for frame in frames_of(data)] == [0, 1]
    assert (first_row(data, 0)[10], first_row(data, 1)[20]) == (128, 128)


def test_colour_dicom():
    pixels = np.random.default_rng(0).integers(0, 256, (8, 8, 3), np.uint8)
    assert np.array_equal(frames_of(dicom(pixels, "RGB"))[0].picture, pixels)


@pytest.mark.parametrize(
    ("compressed", "plain"),
    [
        ("MR_small_jpeg_ls_lossless", "MR_small"),
        ("MR_small_jp2klossless", "MR_small"),
        ("SC_rgb_jpeg_gdcm", "SC_rgb_rle"),
    ],
)
def test_lossless_compressions_give_the_same_picture(compressed, plain):
    first, second = (
        frames_of(Path(get_testdata_file(f"{name}.dcm", download=False)).read_bytes())[0].picture
        for name in (compressed, plain)
    )
    assert np.array_equal(first, second)


def test_a_patient_is_a_group_that_does_not_name_them():
    first, second, other = (
        frames_of(data)[0].group for data in (dicom(RAMP), dicom(RAMP // 2), dicom(RAMP, PatientID="other"))
    )
    assert first == second != other
    assert PATIENT_ID not in first


def test_dicom_cut_short_is_refused():
    with pytest.raises(BadInput, match="cut short"):
        frames_of(dicom(RAMP)[:-100])


@pytest.mark.parametrize(("name", "codec"), [("a.mp4", "mpeg4"), ("a.avi", "mpeg4"), ("a.mkv", "ffv1")])
def test_every_nth_frame_is_taken(tmp_path, name, codec):
    frames = frames_of(video(tmp_path / name, 12, codec=codec), step=5)
    assert [frame.index for frame in frames] == [0, 5, 10]
    assert [frame.picture.getpixel((50, 40))[1] for frame in frames] == pytest.approx([0, 50, 100], abs=4)


@pytest.mark.parametrize(("rotation", "corner"), [(90, (-4, 4)), (180, (-4, -4)), (-90, (4, -4))])
def test_phone_video_is_turned_upright(tmp_path, rotation, corner):
    (frame,) = frames_of(video(tmp_path / "a.mp4", 1, rotation=rotation))
    assert frame.size == ((64, 48) if rotation == 180 else (48, 64))
    assert np.asarray(frame.picture)[corner][0] > 200


@pytest.mark.parametrize(
    ("name", "options"), [("a.mp4", {}), ("a.mp4", {"movflags": "faststart"}), ("a.avi", {}), ("a.mkv", {})]
)
def test_video_cut_short_is_refused(tmp_path, name, options):
    data = video(tmp_path / name, 25, **options)
    with pytest.raises(BadInput, match="cut short"):
        frames_of(data[: -len(data) // 6])
