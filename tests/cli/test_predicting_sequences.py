"""`predict` on videos, stacks and volumes. The model marks what is bright, so its masks show what it saw."""

import csv
import io
from functools import partial

import numpy as np
import pytest
import SimpleITK as sitk
import tifffile
from PIL import Image
from sqlalchemy import update

from fewmask.client.connection import Connection
from fewmask.client.project import Project
from fewmask.errors import ClientError
from fewmask_ml import masks
from fewmask_ml.inference import Prediction, Predictor
from fewmask_server.models.files import VersionFiles
from fewmask_server.models.tables import VersionRow
from fewmask_server.windows.schemas import DisplayWindow, LearntWindows
from tests.support.api import running_api
from tests.support.media import dicom_slice, video
from tests.support.volumes import axial, loaded, nifti, nrrd_file, reordered
from tests.worker.labelling import add_live_version

SCAN = np.zeros((20, 16, 6), np.int16)
SCAN[2:7, 1:5, 1:4], SCAN[10:18, 8:15, 3:] = 100, 1000
BOTH, BRIGHTER = SCAN > 0, SCAN > 100


class MarksBright(Predictor):
    slots = ("automatic",)

    def predict(self, picture, prompts=(), class_id=None):
        return [Prediction(each, 0.9, 1) for each in masks.regions(picture.load()[..., 0] > 127)]


@pytest.fixture(scope="module")
def api(new_settings):
    with running_api(new_settings("sqlite")) as running:
        yield running


@pytest.fixture
def predict(api, project, tmp_path, monkeypatch):
    monkeypatch.setattr(VersionFiles, "load", lambda *_, **__: MarksBright())
    with api.context.database.write() as session:
        add_live_version(session, project, ["automatic"])
        session.execute(update(VersionRow).filter_by(project_id=project.id).values(method="automatic"))
    connection, signed_in = (
        Connection("http://localhost", "", 0),
        {"Authorization": f"Bearer {api.admin.token}"},
    )
    monkeypatch.setattr(connection._http, "stream", partial(api.admin.http.stream, headers=signed_in))

    def predict(files, out="out", **options):
        for name, content in files.items():
            (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "in" / name).write_bytes(content)
        own = Project(connection, project.id, project.name)
        written, left_out = own.predict_files(tmp_path / "in", tmp_path / out, **options)
        predict.left_out = {each.file: each.reason for each in left_out}
        return {path.relative_to(tmp_path / out).as_posix(): path for path in written}

    return predict


def pixels(path):
    return np.asarray(Image.open(path))


def test_a_label_volume_lies_on_its_source_and_the_model_sees_its_own_window(api, project, predict):
    turn, place = np.array([[2, 1], [0, -1], [1, -1]]), axial(degrees=(9, -14, 20))
    stored, affine = reordered(SCAN, place, turn)
    files = {"a.nii.gz": nifti(stored, affine), "b.nrrd": nrrd_file(stored, affine)}
    # With a window for each slice, the dim block would be marked where it is alone.
    written = predict(files)
    assert written.keys() == {"a.nii.gz", "b.nii.gz"}
    for path in written.values():
        labels = loaded(path.read_bytes())
        assert np.array_equal(labels.dataobj, stored > 100) and np.allclose(labels.affine, affine, atol=1e-4)

    with api.context.database.write() as session:
        learnt = LearntWindows(project=DisplayWindow.of((0, 150)))
        session.execute(update(VersionRow).filter_by(project_id=project.id).values(windows=learnt))
    assert np.array_equal(loaded(predict({})["a.nii.gz"].read_bytes()).dataobj, stored > 0)
    with predict({}, "table", format="measurements")["volumes.csv"].open(encoding="utf-8-sig") as table:
        row = next(csv.DictReader(table))
    assert float(row["volume_ml"]) == pytest.approx(BOTH.sum() * 0.5 * 0.8 * 3 / 1000, 1e-3)

    sitk.WriteImage(sitk.ReadImage(written["a.nii.gz"]) * 2, written["a.nii.gz"])
    for out in ("out", "in"):
        with pytest.raises(ClientError, match=r"would overwrite .*a\.nii\.gz"):
            predict({}, out)


def test_a_dicom_series_gets_a_mask_a_file_and_a_label_volume(predict, tmp_path):
    prone = (-1, 0, 0, 0, -1, 0)
    files = {f"ct/IM{n}": dicom_slice((4, 5, -3 * n), prone, pixels=SCAN[..., n].T.copy()) for n in range(6)}
    written = predict(files)
    assert all(np.array_equal(pixels(written[f"ct/IM{n}.png"]), BRIGHTER[..., n].T) for n in range(6))
    source = sitk.ReadImage([tmp_path / "in" / name for name in reversed(files)])
    labels = sitk.Resample(
        sitk.ReadImage(written["ct.nii.gz"]), source, interpolator=sitk.sitkNearestNeighbor
    )
    assert np.array_equal(sitk.GetArrayFromImage(labels), sitk.GetArrayFromImage(source) > 100)


def test_a_sideways_series_gets_label_images_on_its_files_pixels(predict):
    cosines = (0, 1, 0, -1, 0, 0)
    files = {f"ct/IM{n}": dicom_slice((4, 5, n), cosines, pixels=SCAN[..., n].T.copy()) for n in (3, 4)}
    for format, name in ("masks", "ct/IM4.png"), ("instances", "ct/IM4.tif"):
        assert np.array_equal(pixels(predict(files, format, format=format)[name]), BRIGHTER[..., 4].T)


def test_videos_and_stacks_get_a_mask_a_frame(predict, tmp_path):
    tifffile.imwrite(stack := io.BytesIO(), SCAN.T, photometric="minisblack")
    clip = video(tmp_path / "clip.mp4", 20)
    written = predict({"clip.mp4": clip, "z.tif": stack.getvalue(), "cut.mp4": clip[:-400]}, frame_step=8)
    assert [pixels(written.pop(f"clip.mp4/{n:06}.png"))[30, 30] for n in (0, 8, 16)] == [0, 0, 1]
    assert np.array_equal([pixels(written.pop(f"z.tif/{n:06}.png")) for n in range(6)], BRIGHTER.T)
    assert not written and "cut short" in predict.left_out["cut.mp4"]
    numbered = predict({}, "numbered", format="instances", frame_step=8)
    assert np.array_equal(pixels(numbered["z.tif/000004.tif"]), BRIGHTER[..., 4].T)
