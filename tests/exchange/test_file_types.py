"""Every documented kind of image, through upload, import, view and export."""

import json

import numpy as np
import pytest
from PIL import Image, WebPImagePlugin

from tests.exchange.desk import Desk, photo, pixels
from tests.support.api import ok
from tests.support.media import HEIC, dicom, video
from tests.support.pictures import encoded, gradient

SCENE = gradient()
ANIMATED = {"save_all": True, "append_images": [Image.fromarray(255 - SCENE)]}
STILLS = {
    "a.jpg": encoded(SCENE, "JPEG", quality=95),
    "a.png": encoded(SCENE),
    "lossy.webp": encoded(SCENE, "WEBP", quality=95),
    "lossless.webp": encoded(SCENE, "WEBP", lossless=True),
    "animated.webp": encoded(SCENE, "WEBP", lossless=True, **ANIMATED),
    "a.bmp": encoded(SCENE, "BMP"),
    "a.gif": encoded(SCENE, "GIF", **ANIMATED),
    "a.tif": encoded(SCENE, "TIFF"),
    "a.avif": encoded(SCENE, "AVIF", quality=95),
    "A.HEIC": HEIC,
    "a.dcm": dicom(SCENE, "RGB"),
}
VIDEOS = {"a.mp4": "mpeg4", "a.mov": "mpeg4", "a.avi": "mpeg4", "a.mkv": "ffv1", "a.webm": "libvpx-vp9"}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("videos")
    clips = {name: video(folder / name, [SCENE], codec=codec) for name, codec in VIDEOS.items()}
    return STILLS | clips


@pytest.fixture(scope="module")
def imported(shared_api, files):
    """The project, and its exported images by their names in it."""
    desk = Desk(shared_api)
    desk.bring_all(files)
    exported = desk.export("coco", images=True)
    listed = json.loads(exported["manifest.json"])["images"]
    return desk, {image["name"]: exported[image["image_file"]] for image in listed}


@pytest.mark.parametrize("name", [*STILLS, *VIDEOS])
def test_upload_import_view_and_export_agree(desk, files, imported, name):
    upload = desk.admin.post(f"{desk.path}/images", files={"file": (name, files[name])})
    (image,) = ok(upload)["images"]
    view = pixels(desk.admin.get(f"/api/images/{image['id']}/view").content)
    assert np.abs(view.astype(int) - SCENE).mean() < 6
    assert pixels(desk.admin.get(f"/api/images/{image['id']}/thumbnail").content).shape == SCENE.shape
    assert np.array_equal(pixels(imported[1][image["name"]]), view)


@pytest.mark.parametrize("failure", [AttributeError, MemoryError])
@pytest.mark.parametrize("good_loads", [0, 1, 2])
def test_whatever_a_decoder_raises_refuses_only_that_file(desk, monkeypatch, failure, good_loads):
    load = WebPImagePlugin.WebPImageFile.load

    def failing(picture):
        picture.loads = getattr(picture, "loads", 0) + 1
        if picture.loads > good_loads:
            raise failure
        return load(picture)

    monkeypatch.setattr(WebPImagePlugin.WebPImageFile, "load", failing)
    files = {"bad.webp": photo(good_loads + 70, "WEBP"), "good.jpg": photo()}
    reply = desk.admin.post(f"{desk.path}/images", files={"file": ("bad.webp", files["bad.webp"])})
    assert reply.status_code == (413 if failure is MemoryError else 422)
    assert list(desk.bring(files)["left_out"]) == ["bad.webp"]
    assert list(desk.stored()) == ["good.jpg"]
