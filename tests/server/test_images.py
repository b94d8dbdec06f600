"""Uploading one file, and what is stored and served for it."""

import hashlib
from io import BytesIO

import numpy as np
import pytest
from PIL import ExifTags, Image

from fewmask_server.images import tables as stored
from fewmask_server.images.rows import is_held_out
from fewmask_server.images.sources import picture_of
from tests.support.api import ok, refused, running_api
from tests.support.media import PATIENT_ID, PATIENT_NAME, dicom, video
from tests.support.pictures import encoded, noise


def picture(seed, kind="PNG", size=(60, 40), **options):
    return encoded(noise(seed, *size), kind, **options)


def upload(project, name, content, **form):
    return project.api.admin.post(f"{project.path}/images", data=form, files={"file": (name, content)})


def listed(project):
    return ok(project.api.admin.get(f"{project.path}/images"))["items"]


def stored_keys(api):
    return set(api.context.storage.keys())


@pytest.mark.parametrize(("kind", "size"), [("JPEG", (60, 40)), ("PNG", (60, 40)), ("PNG", (900, 700))])
def test_a_plain_file_is_its_own_view(api, project, kind, size):
    content, before = picture(1, kind, size), stored_keys(api)
    view = api.admin.get(f"/api/images/{project.upload('wrong-suffix.bmp', content)}/view")
    assert (view.content, view.headers["content-type"]) == (content, f"image/{kind.lower()}")
    assert len(stored_keys(api) - before) == 1


def test_the_browser_and_the_models_see_the_same_upright_pixels(api, project):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Artist] = 6, "private"
    content = picture(2, "JPEG", exif=exif, comment="private")
    (image,) = ok(upload(project, "phone/é 1.jpg", content))["images"]
    assert (image["name"], image["width"], image["height"]) == ("phone/é 1.jpg", 40, 60)
    view = api.admin.get(f"/api/images/{image['id']}/view").content
    assert not Image.open(BytesIO(view)).getexif()
    assert b"private" not in view
    with api.context.database.read() as session:
        row = session.get_one(stored.Image, image["id"])
    assert row.orientation == 6
    assert np.array_equal(picture_of(api.context.storage, row).load(), Image.open(BytesIO(view)))
    original = api.admin.get(f"/api/images/{image['id']}/original")
    assert original.content == content
    assert original.headers["content-disposition"] == "attachment; filename*=UTF-8''%C3%A9%201.jpg"


def test_like_names_stay_apart_and_equal_bytes_are_stored_once(api, project):
    names = ["a.jpg", "a.png", "x/a.jpg", "A.JPG", "a.rgb.jpg", "site 1/é.png"]
    content, before = picture(3), stored_keys(api)
    ids = [project.upload(name, content) for name in names]
    api.project().upload("elsewhere.png", content)
    assert [(image["id"], image["name"]) for image in listed(project)] == list(zip(ids, names, strict=True))
    assert len({image["held_out"] for image in listed(project)}) == 1
    assert len(stored_keys(api) - before) == 1


def test_a_repeat_adds_nothing_and_another_file_never_takes_the_name(api, project):
    first = project.upload("a.png", picture(4))
    before = stored_keys(api)
    (again,) = ok(upload(project, "a.png", picture(4)))["images"]
    assert (again["id"], again["is_new"]) == (first, False)
    assert "different image" in refused(upload(project, "a.png", picture(5)), 409)
    assert api.admin.get(f"/api/images/{first}/view").content == picture(4)
    assert stored_keys(api) == before


def test_a_refused_file_leaves_nothing(api, project):
    stack = BytesIO()
    pages = [Image.open(BytesIO(picture(seed))) for seed in (6, 7)]
    pages[0].save(stack, "TIFF", save_all=True, append_images=pages[1:])
    before = stored_keys(api)
    assert "cut short" in refused(upload(project, "a.jpg", picture(6, "JPEG")[:-300]), 422)
    assert "cut short" in refused(upload(project, "a.tif", stack.getvalue()[:-300]), 422)
    assert "leaves its folder" in refused(upload(project, "../a.png", picture(6)), 422)
    assert (listed(project), stored_keys(api)) == ([], before)


def test_the_limits_are_named(new_settings):
    with running_api(new_settings("sqlite", max_file_bytes=2**20, max_image_pixels=1_000_000)) as api:
        project = api.project()
        assert "1 MB" in refused(upload(project, "a.bmp", picture(0, "BMP", (700, 700))), 413)
        flat = encoded(Image.new("L", (1001, 1000)))
        assert "1 megapixels" in refused(upload(project, "a.png", flat), 413)


def test_a_video_becomes_a_group_of_frames(api, project, tmp_path):
    content = video(tmp_path / "clip.mp4", 12)
    ok(upload(project, "clip.mp4", content, frame_step=5))
    images = listed(project)
    assert [image["name"] for image in images] == [f"clip.mp4/{index:06}.jpg" for index in (0, 5, 10)]
    assert len({(image["group"], image["held_out"]) for image in images}) == 1
    assert images[0]["group"] is not None
    assert len({api.admin.get(image["view_url"]).content for image in images}) == 3
    original = api.admin.get(f"/api/images/{images[1]['id']}/original")
    assert (original.content, original.headers["content-disposition"][-8:]) == (content, "clip.mp4")
    refused(upload(project, "clip.mp4", video(tmp_path / "longer.mp4", 20), frame_step=5), 409)
    assert listed(project) == images
    finer = ok(upload(project, "clip.mp4", content, frame_step=2))["images"]
    assert [image["is_new"] for image in finer] == [False, True, True, True, True, False]


def test_fifteen_in_a_hundred_are_held_out_and_groups_stay_together():
    hashes = [hashlib.sha256(bytes(n)).hexdigest() for n in range(4000)]
    assert 0.13 < sum(is_held_out(sha256, None) for sha256 in hashes) / len(hashes) < 0.17
    sides = [{is_held_out(sha256, f"patient {n}") for sha256 in hashes[:10]} for n in range(40)]
    assert all(len(side) == 1 for side in sides)
    assert set.union(*sides) == {True, False}


def test_a_group_is_held_out_whole(project):
    for seed in range(40):
        ok(upload(project, f"{seed}.png", picture(100 + seed, size=(8, 8)), group=f"patient {seed % 20}"))
    sides = {(image["group"], image["held_out"]) for image in listed(project)}
    assert len(sides) == 20
    assert {held_out for _, held_out in sides} == {True, False}


def test_a_dicom_header_is_never_given_out(api, project):
    image_id = project.upload("scan.dcm", dicom(np.arange(64, dtype=np.uint16).reshape(8, 8)))
    replies = [
        api.admin.get(f"/api/images/{image_id}{part}") for part in ("", "/view", "/thumbnail", "/original")
    ]
    assert [reply.status_code for reply in replies] == [200, 200, 200, 409]
    for content in (reply.content for reply in replies):
        assert PATIENT_NAME.encode() not in content
        assert PATIENT_ID.encode() not in content


@pytest.mark.parametrize("part", ["view", "thumbnail"])
def test_only_an_address_that_names_the_pixels_is_cached_for_good(api, project, part):
    path = f"/api/images/{project.upload('a.png', picture(8))}/{part}"
    assert api.admin.get(listed(project)[0][f"{part}_url"]).headers["cache-control"].endswith("immutable")
    plain = api.admin.get(f"{path}?v=another")
    assert plain.headers["cache-control"] == "private, no-cache"
    known = {"If-None-Match": plain.headers["etag"]}
    assert api.admin.get(path, headers=known).status_code == 304
    assert api.person().get(path, headers=known).status_code == 404


@pytest.mark.parametrize(
    ("size", "expected"), [((800, 400), (384, 192)), ((20, 30), (20, 30)), ((2000, 1), (384, 1))]
)
@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
def test_thumbnails_keep_the_shape(api, project, kind, size, expected):
    path = f"/api/images/{project.upload('a', picture(9, kind, size))}/thumbnail"
    made = api.admin.get(path).content
    assert Image.open(BytesIO(made)).size == expected
    assert api.admin.get(path).content == made
