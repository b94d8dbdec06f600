"""Which volumes the files of a DICOM series make, and where their voxels lie."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from fewmask_server.images.decoding import decode_frames
from fewmask_server.images.slices import with_slices
from fewmask_server.sequences.membership import foresee, of_frame
from tests.support.media import SAGITTAL, dicom, dicom_slice, enhanced_dicom


def read(*files):
    """The sequences, and the frames by name. A file is named after its place among the arguments."""
    frames, members = {}, []
    for number, data in enumerate(files):
        for frame, place in with_slices(data, decode_frames(data, 10**6)):
            name = f"ct/{number}" if frame.index is None else f"ct/{number}/{frame.index}"
            frames[name] = frame
            if its := of_frame(f"ct/{number}", str(number), frame.media_type, frame.index, place):
                members.append((name, frame.index, its))
    return foresee(members), frames


def orders(*files):
    return [[int(name.rpartition("/")[2]) for name in each.positions] for each in read(*files)[0]]


def at(*depths, **header):
    return [dicom_slice((0, 0, depth), **header) for depth in depths]


@pytest.mark.parametrize("seed", range(12))
def test_every_voxel_is_where_its_file_says_and_the_view_is_upright(seed):
    random = np.random.default_rng(seed)
    across, down, normal = Rotation.random(rng=random).as_matrix().T
    onward = 2.5 * normal + random.uniform(-1, 1) * down  # A tilted gantry.
    origins = random.uniform(-99, 99, 3) + np.outer(random.permutation(4), onward)
    numbers = np.arange(4 * 96, dtype=np.int16).reshape(4, 8, 12)
    (volume,), frames = read(
        *(dicom_slice(o, (*across, *down), pixels=p) for o, p in zip(origins, numbers, strict=True))
    )

    affine = np.array(volume.of.affine)
    assert volume.notice is None
    for name, position in volume.positions.items():
        values = frames[name].raw().values
        assert values.shape[::-1] == frames[name].size == frames[name].picture.size
        for row, column in ((0, 0), (1, 5), (7, 2)):
            file, stored_row, stored_column = np.unravel_index(values[row, column], numbers.shape)
            lps = origins[file] + 0.5 * stored_column * across + 0.8 * stored_row * down
            assert (affine @ (column, row, position, 1))[:3] == pytest.approx(lps * (-1, -1, 1), abs=0.01)
    assert affine[:3, 2] * (-1, -1, 1) == pytest.approx(onward, abs=0.01)
    # Columns run to the patient's left or back, and rows to the back or the feet.
    shown = np.delete([0, 1, 2], np.abs(normal).argmax())
    assert (affine[shown, (0, 1)] < 0).all()


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (at(0, 1, 2.4, 3), "unevenly spaced"),
        ([*at(0, 2), dicom_slice((3, 0, 4))], "shifted"),
        ([*at(0, 2, SliceThickness=2), *at(6, 10, SliceThickness=4)], "thickness"),
        (at(0, 2, PixelSpacing=None), "no pixel spacing"),
        (at(0, 2, ImagePositionPatient=None), "no positions"),
        (at(0, 2, ImageOrientationPatient=[0] * 6), "no positions"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_series_on_no_grid_is_in_order_and_says_why_it_has_no_affine(files, cause):
    (volume,), _ = read(*files)
    assert volume.of.affine is None and cause in volume.notice
    assert orders(*files) == [list(range(len(files)))]


def test_missing_slices_leave_gaps_despite_rounded_positions():
    (volume,), _ = read(*at(*(round(0.625 * k, 2) for k in (0, 1, 2, 3, 90))))
    assert list(volume.positions.values()) == [0, 1, 2, 3, 90] and "86" in volume.notice
    (sparse,), _ = read(*at(0, 4, 10, SpacingBetweenSlices=2))
    assert list(sparse.positions.values()) == [0, 2, 5]


def test_repeated_positions_make_a_volume_each():
    assert orders(*at(2, 4, EchoNumbers=2), *at(4, 2, 0, EchoNumbers=1)) == [[4, 3, 2], [0, 1]]
    beats = [dicom_slice((0, 0, z), TriggerTime=t, AcquisitionNumber=z) for z in (0, 1, 2) for t in (40, 0)]
    assert orders(*beats) == [[1, 3, 5], [0, 2, 4]]
    assert all("repeats positions" in each.notice for each in read(*beats)[0])
    assert orders(*beats[:2]) == [[1, 0]] and read(*beats[:2])[0][0].of.kind == "stack"


def test_what_only_shares_a_series_stays_apart():
    scouts = [dicom_slice((0, 0, 0), SAGITTAL), *at(9, ImageType=["ORIGINAL", "PRIMARY", "LOCALIZER"])]
    assert orders(*scouts, *at(0, 1), *at(2, SeriesInstanceUID="1.2.3")) == [[2, 3]]
    assert (
        orders(*at(0, 1, Modality="MG")) == orders(*at(0, 1, Modality="US", ImagePositionPatient=None)) == []
    )


def test_an_enhanced_file_is_ordered_by_its_frames_own_positions():
    data = enhanced_dicom([0, 6, 3])
    assert orders(data) == [[1, 2, 0]] and read(data)[0][0].of.affine[0][2] == 3
    assert read(dicom(np.zeros((3, 8, 12), np.int16)))[0][0].of == ("stack", None)
