from fractions import Fraction
from io import BytesIO
from pathlib import Path

import av
import imagecodecs
import numpy as np
import pytest
from pydicom import Dataset, dcmread, uid
from pydicom.data import get_testdata_file
from pydicom.encaps import encapsulate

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


def test_a_sigmoid_window_follows_the_standards_curve():
    data = dicom(RAMP, WindowCenter=2048, WindowWidth=1024, VOILUTFunction="SIGMOID")
    assert first_row(data) == pytest.approx(255 / (1 + np.exp(-4 * (RAMP[0] - 2048.0) / 1024)), abs=0.51)


@pytest.mark.parametrize("header_is_signed", [True, False])
def test_jpeg_2000_takes_its_sign_from_the_header(header_is_signed):
    stored = RAMP.astype(np.int16) - 2048 * header_is_signed
    # The same twelve bits, coded with the other sign.
    coded = (stored & 0xFFF).astype(np.uint16) if header_is_signed else stored << 4 >> 4
    stream = imagecodecs.jpeg2k_encode(coded, codecformat="j2k", bitspersample=12, reversible=True)
    dataset = dcmread(BytesIO(dicom(RAMP, BitsStored=12, HighBit=11, PixelRepresentation=+header_is_signed)))
    dataset.PixelData, dataset.file_meta.TransferSyntaxUID = encapsulate([stream]), uid.JPEG2000Lossless
    dataset.save_as(file := BytesIO())
    assert np.array_equal(frames_of(file.getvalue())[0].values, stored)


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


@pytest.mark.parametrize("patient", ["", "ANONYMOUS", "anonymized", "000000", "Anon_0", "N/A", "xxx"])
def test_studies_stand_in_for_an_id_that_names_nobody(patient):
    first, again, other = (
        frames_of(dicom(RAMP, PatientID=patient, StudyInstanceUID=study))[0].group
        for study in ("1.2.3", "1.2.3", "1.2.4")
    )
    assert first == again != other


@pytest.mark.parametrize("patient", ["ANON-0017", "patient 1", "A", "10"])
def test_a_real_id_joins_a_patients_studies(patient):
    files = (dicom(RAMP, PatientID=patient, StudyInstanceUID=study) for study in ("1.2.3", "1.2.4"))
    assert len({frames_of(data)[0].group for data in files}) == 1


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


def one_frame_video(pixels, stored_as, **tags):
    with av.open(data := BytesIO(), "w", format="matroska") as file:
        stream = file.add_stream("ffv1", rate=10, width=pixels.shape[1], height=pixels.shape[0])
        for name, value in {"pix_fmt": stored_as, **tags}.items():
            setattr(stream.codec_context, name, value)
        frame = av.VideoFrame.from_ndarray(pixels, format="rgb48le" if pixels.ndim == 3 else "gray16le")
        file.mux([*stream.encode(frame), *stream.encode()])
    return data.getvalue()


@pytest.mark.parametrize(("aspect", "size"), [(Fraction(3, 2), (96, 8)), (Fraction(1, 2), (64, 16))])
def test_anamorphic_video_gets_square_pixels(aspect, size):
    assert frames_of(one_frame_video(RAMP, "gray", sample_aspect_ratio=aspect))[0].size == size


@pytest.mark.parametrize(
    ("pixels", "stored_as"), [(RAMP, "gray16le"), (RAMP * 16 + RAMP // 4, "yuv420p12le")]
)
def test_twelve_bit_video_fills_the_range(pixels, stored_as):
    row = first_row(one_frame_video(pixels, stored_as)).reshape(64, -1)[:, 0]
    assert row == pytest.approx(np.linspace(0, 255, 64), abs=5)


@pytest.mark.parametrize(("curve", "grey_card", "white_paper"), [(16, 0.38, 0.58), (18, 0.38, 0.75)])
def test_hdr_video_is_tone_mapped(curve, grey_card, white_paper):
    """The signal levels are those of ITU-R BT.2408, for PQ and for HLG."""
    signal = np.array([0, grey_card, white_paper, white_paper + 0.1]).repeat(8) * np.ones((8, 1))
    data = one_frame_video((signal * 65535).astype(np.uint16), "yuv444p10le", color_trc=curve)
    black, grey, white, highlight = first_row(data)[4::8, 1].tolist()
    assert black == 0 and 95 < grey < 125 and 215 < white < highlight - 5


@pytest.mark.parametrize(
    ("name", "options"), [("a.mp4", {}), ("a.mp4", {"movflags": "faststart"}), ("a.avi", {}), ("a.mkv", {})]
)
def test_video_cut_short_is_refused(tmp_path, name, options):
    data = video(tmp_path / name, 25, **options)
    with pytest.raises(BadInput, match="cut short"):
        frames_of(data[: -len(data) // 6])
