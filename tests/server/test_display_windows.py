"""Deep images keep their values, and people, models and exports see them through one window."""

from io import BytesIO
from types import SimpleNamespace

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image
from safetensors.numpy import load
from sqlalchemy import select, update

from fewmask_ml.geometry import Window
from fewmask_ml.inference import Picture
from fewmask_server.images import files
from fewmask_server.images.sources import ImageSource, picture_of
from fewmask_server.images.tables import Image as ImageRow
from fewmask_server.models.pool import build_pool
from fewmask_server.models.windows import has_another_window, learnt_windows, seen_through
from fewmask_server.sequences.tables import Sequence
from fewmask_server.windows.schemas import DisplayWindow, ImageWindows, LearntWindows
from tests.support.api import ok, refused
from tests.support.media import PATIENT_ID, PATIENT_NAME, dicom
from tests.support.pictures import rectangle

RAMP = np.tile(np.arange(96, dtype=np.uint16) * 10, (64, 1))
# A blank slice, a dim one and a bright one.
SLICES = np.stack([RAMP * 0, RAMP, RAMP * 3])


def tiff(values, **options):
    tifffile.imwrite(file := BytesIO(), values, **{"photometric": "minisblack", **options})
    return file.getvalue()


def window(*ranges):
    channels = [{"low": each[0], "high": each[1], "shown": len(each) == 2} for each in ranges]
    return {"channels": channels} if channels else None


def through(values, low, high):
    return np.floor((np.clip(values.astype(float), low, high) - low) * (255 / (high - low)) + 0.5)


@pytest.fixture
def lab(api, project):
    def add(name, content):
        return ok(api.admin.post(f"{project.path}/images", files={"file": (name, content)}))["images"]

    def detail(image):
        return ok(api.admin.get(f"/api/images/{image['id']}"))

    def shown(image, address="view_url"):
        return np.asarray(Image.open(BytesIO(api.admin.get(detail(image)[address]).content)))

    def choose(*ranges, sequence_of=None):
        path = f"/api/sequences/{sequence_of['sequence_id']}" if sequence_of else project.path
        return api.admin.put(f"{path}/window", json={"window": window(*ranges)})

    def picture(image):
        with api.context.database.read() as session:
            return picture_of(api.context.storage, session.get_one(ImageRow, image["id"]))

    return SimpleNamespace(add=add, detail=detail, shown=shown, choose=choose, picture=picture)


def test_a_projects_window_changes_views_thumbnails_and_what_models_see(api, project, lab):
    ct = dicom(RAMP + 600, Modality="CT", RescaleSlope=1, RescaleIntercept=-1024)
    (image,), (photo,) = lab.add("a.dcm", ct), lab.add("b.tif", tiff((RAMP // 4).astype(np.uint8)))
    before, own, plain, key = lab.detail(image), lab.shown(image), lab.detail(photo), lab.picture(image).key
    sent = api.admin.get(before["values_url"]).content
    assert np.array_equal(load(sent)["values"], [RAMP - 424.0])
    assert b"HU" in sent and PATIENT_ID.encode() not in sent and PATIENT_NAME.encode() not in sent

    ok(lab.choose((-160, 240)))

    after, expected = lab.detail(image), through(RAMP - 424.0, -160, 240)
    assert (after["window"], after["window_of"]) == (window((-160, 240)), "project")
    assert all(after[name] != before[name] for name in ("view_url", "thumbnail_url"))
    assert np.array_equal(lab.shown(image), expected)
    assert np.abs(lab.shown(image, "thumbnail_url") - expected).mean() < 2
    assert lab.picture(image).key != key and np.array_equal(lab.picture(image).load()[..., 1], expected)
    assert lab.detail(photo) == plain and plain["values_url"] is None
    ok(lab.choose())
    assert lab.detail(image) == before and np.array_equal(lab.shown(image), own)


def test_a_sequence_has_one_window_until_the_project_or_it_has_a_chosen_one(api, lab):
    frames = lab.add("z.tif", tiff(SLICES))

    def views():
        listed = ok(api.admin.get(f"/api/sequences/{frames[0]['sequence_id']}"))["frames"]["view_urls"]
        assert listed == [lab.detail(each)["view_url"] for each in frames]
        return [lab.shown(each) for each in frames]

    assert np.array_equal(views(), through(SLICES, 0, 2850))
    ok(lab.choose((0, 9), (0, 9)))
    assert np.array_equal(views(), through(SLICES, 0, 2850))
    ok(lab.choose((100, 500)))
    assert np.array_equal(views(), through(SLICES, 100, 500))
    ok(lab.choose((0, 50), sequence_of=frames[0]))
    assert np.array_equal(views(), through(SLICES, 0, 50))
    assert "channels: 1, not 2" in refused(lab.choose((0, 9), (0, 9), sequence_of=frames[0]), 422)
    assert "above" in refused(lab.choose((5, 5)), 422)
    assert "at least one channel" in refused(lab.choose((0, 9, "hidden")), 422)


def test_a_series_that_arrives_a_slice_at_a_time_shares_one_window(lab):
    header = {"SeriesInstanceUID": "1.2.3", "ImageOrientationPatient": [1, 0, 0, 0, 1, 0], "Modality": "MR"}
    slices = (dicom(each, ImagePositionPatient=[0, 0, z], **header) for z, each in enumerate(SLICES))
    frames = [lab.add(f"mr/{z}.dcm", content)[0] for z, content in enumerate(slices)]
    assert np.array_equal([lab.shown(each) for each in frames], through(SLICES, 0, 2850))


def test_channels_are_chosen_and_one_alone_is_grey(lab):
    (image,) = lab.add("stains.tif", tiff(SLICES, imagej=True, metadata={"axes": "CYX"}))
    ok(lab.choose((0, 1, "hidden"), (0, 400), (1000, 2000)))
    assert np.array_equal(
        lab.shown(image), np.dstack([RAMP * 0, through(RAMP, 0, 400), through(RAMP * 3, 1000, 2000)])
    )
    ok(lab.choose((0, 1, "hidden"), (0, 400), (0, 1, "hidden")))
    assert np.array_equal(lab.shown(image), through(RAMP, 0, 400))


@pytest.mark.parametrize(
    ("name", "content", "values", "inverted"),
    [
        ("a.png", imagecodecs.png_encode(RAMP), RAMP, False),
        ("float.tif", tiff(RAMP / 7), RAMP / 7, False),
        ("big-endian.tif", tiff(RAMP.astype(np.int32) - 5, byteorder=">"), RAMP - 5.0, False),
        ("turned.tif", tiff(RAMP, extratags=[(274, "H", 1, 6)]), np.rot90(RAMP, -1), False),
        ("negative.dcm", dicom(RAMP, "MONOCHROME1"), RAMP, True),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_values_are_kept_exactly_and_upright(api, lab, name, content, values, inverted):
    (image,) = lab.add(name, bytes(content))
    ok(lab.choose((10, 100)))
    assert np.array_equal(load(api.admin.get(lab.detail(image)["values_url"]).content)["values"], [values])
    assert np.array_equal(lab.shown(image), np.abs(255 * inverted - through(values, 10, 100)))


def test_images_from_before_values_were_kept_keep_their_views_and_take_a_window(api, lab):
    frames, (photo,) = lab.add("z.tif", tiff(SLICES + 1)), lab.add("b.tif", tiff(RAMP.astype(np.uint8)))
    storage, ids = api.context.storage, [each["id"] for each in (*frames, photo)]
    with api.context.database.write() as session:
        session.execute(update(Sequence).filter_by(id=frames[0]["sequence_id"]).values(automatic_window=None))
        for image in session.scalars(select(ImageRow).where(ImageRow.id.in_(ids))):
            released_key = image.view_key.rpartition(".")[0]
            storage.put(released_key, storage.get(image.view_key))
            image.view_key, image.deep = released_key, True
    assert lab.shown(frames[1]).max() == 255

    ok(lab.choose((100, 500)))

    assert np.array_equal(lab.shown(frames[1]), through(RAMP + 1, 100, 500))
    storage.delete(files.original_key(lab.picture(frames[1]).content.split("/")[2]))
    assert np.array_equal(lab.shown(frames[2]), through(RAMP * 3 + 1, 100, 500))
    assert np.array_equal(lab.shown(photo), RAMP.astype(np.uint8))
    assert api.admin.get(lab.detail(photo)["values_url"]).status_code == 204


def test_a_version_sees_what_it_learnt_from_as_it_did_then(api, project, lab):
    learnt, later = (lab.add(f"{n}.tif", tiff(SLICES + n))[1] for n in range(2))
    ok(api.admin.save(learnt["id"], [{"id": "a", "class_id": 1, "mask": rectangle(8, 8, 40, 30)}]))
    ok(lab.choose((100, 500), sequence_of=learnt))
    (before,) = build_pool(api.context, project.id)[0].samples
    windows = learnt_windows([before])

    def seen(image):
        return seen_through(windows, lab.picture(image)).load()[..., 0]

    assert not has_another_window(windows, before)
    ok(lab.choose((0, 50), sequence_of=learnt))
    ok(lab.choose((0, 70)))

    (after,) = build_pool(api.context, project.id)[0].samples
    assert after.key == before.key and has_another_window(windows, after)
    assert Picture.of_sample(after).key != Picture.of_sample(before).key
    assert seen_through(windows, Picture.of_sample(after)).key == Picture.of_sample(before).key
    assert np.array_equal(seen(learnt), through(RAMP, 100, 500))
    assert np.array_equal(seen(later), through(RAMP + 1, 100, 500))
    ok(lab.choose((0, 900), sequence_of=later))
    assert np.array_equal(seen(later), through(RAMP + 1, 0, 900))


def test_a_part_in_view_is_still_seen_through_a_versions_own_window():
    def read(window):
        return np.dstack([RAMP // (10 if window else 20)] * 3).astype(np.uint8)

    source, part = ImageSource.of("scan", (96, 64), read, ImageWindows()), Window(8, 4, 40, 30)
    learnt = LearntWindows(project=DisplayWindow.of((0, 500)))
    seen = seen_through(learnt, source.cropped(part))
    assert (source.cropped(part).load() == read(None)[part.slices]).all()
    assert (seen.load() == read(learnt.project)[part.slices]).all()
    assert seen.key == seen_through(learnt, source).cropped(part).key != source.cropped(part).key
