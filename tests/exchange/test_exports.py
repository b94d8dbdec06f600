"""What an export chooses, what it must not carry, and what the tools that it is for insist on."""

import json
import os
import zlib

import numpy as np
import pytest
import yaml
from PIL import ExifTags, Image, PngImagePlugin
from pycocotools.coco import COCO
from sqlalchemy import update

from fewmask.client.exports import unpack as unpack_export
from fewmask.errors import ClientError
from fewmask_server.images.tables import Image as ImageRow
from tests.exchange.desk import disc, photo, pixels, unpack, zipped
from tests.support.api import ok
from tests.support.media import HEIC
from tests.support.pictures import encoded, noise

NOTE = "private note"


@pytest.fixture
def labelled(desk):
    desk = desk.another(["thing"])
    desk.bring_all({name: photo(seed) for seed, name in enumerate(["images/a.jpg", "b.jpg", "c.jpg"])})
    desk.label("images/a.jpg", [{"mask": disc()}])
    desk.label("b.jpg", [{"mask": disc(), "crowd": True}])
    desk.label("c.jpg", [{"box": [3, 5, 40, 41]}])
    return desk


@pytest.mark.parametrize("split", [False, True])
def test_yolo_is_as_ultralytics_needs_it(labelled, split):
    files = labelled.export("yolo", images=True, split=split)
    data = yaml.safe_load(files["data.yaml"])
    found = [[name for name in files if name.startswith(f"{data[side]}/")] for side in ("train", "val")]
    assert all(found) and len({*found[0], *found[1]}) == 2
    for name in found[0] + found[1]:
        before, _, after = f"/{name}".rpartition("/images/")
        (line,) = files[f"{before}/labels/{after}"[1:].replace(".jpg", ".txt")].splitlines()
        assert len(line.split()) > 6


def test_yolo_of_boxes_alone_is_a_detection_set(labelled):
    files = labelled.export("yolo", filter={"has": "weak"})
    assert len(files["labels/c.txt"].split()) == 5


def test_pycocotools_decodes_every_annotation_and_a_crowd_stays_one(labelled, tmp_path):
    labelled.label("b.jpg", [{"mask": disc(radius=5)}], revision=1)
    unpack(labelled.export("coco"), tmp_path)
    coco = COCO(tmp_path / "annotations.json")
    found = {
        coco.imgs[item["image_id"]]["file_name"]: (coco.annToMask(item).sum(), item["iscrowd"])
        for item in coco.anns.values()
    }
    assert found == {"images/a.jpg": (disc().sum(), 0), "b.jpg": (disc(radius=5).sum(), 1), "c.jpg": (0, 0)}


def test_a_filter_limits_the_export(labelled):
    image = labelled.stored()["b.jpg"].image
    review = {"revision": image.revision, "decision": "accept"}
    ok(labelled.admin.post(f"/api/images/{image.id}/review", json=review))
    files = labelled.export("masks", images=True, filter={"state": "accepted"})
    assert files.keys() == {"images/b.jpg", "masks/b.png", "manifest.json"}
    exports = f"{labelled.path}/exports"
    nothing = labelled.admin.post(exports, json={"format": "csv", "filter": {"search": "zz"}})
    assert "No image matches" in labelled.finish(nothing)["error"]
    assert labelled.admin.post(exports, json={"format": "csv", "filter": {"sate": "x"}}).status_code == 422


def test_exported_images_carry_nothing_but_their_pixels(desk):
    def exif(orientation):
        tags = Image.Exif()
        tags.update({ExifTags.Base.ImageDescription: NOTE, ExifTags.Base.Orientation: orientation})
        tags.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSLatitude] = (48.0, 8.0, 1.0)
        return tags

    text = PngImagePlugin.PngInfo()
    text.add_text("Author", NOTE)
    text.add(b"prIv", NOTE.encode(), after_idat=True)
    scene, note = Image.fromarray(noise(0, 40, 30)), NOTE.encode()
    options = {"comment": note, "xmp": note, "pnginfo": text}
    files = {
        f"{orientation}.{kind}": encoded(scene, kind, exif=exif(orientation), **options) + note
        for kind in ("JPEG", "PNG", "WEBP", "TIFF", "AVIF")
        for orientation in (1, 6)
    } | {
        "a.heic": HEIC,
        "a.gif": encoded(scene, "GIF", comment=note),
        "palette.png": encoded(scene.quantize(), pnginfo=text),
        "progressive.jpg": encoded(scene, "JPEG", progressive=True, restart_marker_blocks=1, comment=note),
        "rgb.jpg": encoded(scene, "JPEG", keep_rgb=True, comment=note),
        "phone.jpg": encoded(scene, "MPO", save_all=True, append_images=[scene], exif=exif(1)),
    }
    desk.bring_all(files)
    exported = desk.export("coco", images=True)
    listed = json.loads(exported["manifest.json"])["images"]
    assert len(listed) == len(files)
    for entry in listed:
        content = exported[entry["image_file"]]
        assert note in files[entry["name"]] and note not in content and b"exif" not in content.lower()
        view = desk.admin.get(f"/api/images/{desk.stored()[entry['name']].image.id}/view").content
        assert np.array_equal(pixels(content), pixels(view)), entry["name"]
    returned = {name: exported[f"unlabelled/{name}"] for name in ("phone.jpg", "palette.png")}
    assert desk.bring_all(returned)["images_present"] == 2


@pytest.mark.parametrize("format", ["yolo", "masks", "instances"])
def test_images_named_like_a_formats_own_files_come_back(desk, format):
    desk, names = desk.another(["thing", "other"]), ["labels.jpg", "classes.png", "train.jpg", "data.jpg"]
    desk.bring_all({name: photo(seed) for seed, name in enumerate(names)})
    for radius, name in enumerate(names, 5):
        desk.label(name, [{"mask": disc(radius=radius), "class_id": 2}])
    copy = desk.another()
    copy.bring_all(desk.export(format, images=True))
    assert copy.classes() == desk.classes()
    assert all(np.array_equal(copy.flat(name), desk.flat(name)) for name in names)


def test_the_longest_names_can_be_restored_and_exported(desk, tmp_path):
    desk, name = desk.another(["thing"]), "é" * 120 + "a.bmp"
    desk.bring_all({name: photo(0, "BMP"), "old.jpg": photo(1)})
    deletion = {"action": "delete", "image_ids": [desk.stored()[name].image.id]}
    ok(desk.admin.post(f"{desk.path}/images/bulk", json=deletion))
    desk.bring_all({name: photo(2, "BMP")})
    ok(desk.admin.post(f"{desk.path}/trash/restore", json={"image_ids": deletion["image_ids"]}))
    assert max(len(name.encode()) for name in desk.stored()) == 245
    with desk.api.context.database.write() as session:
        old = ImageRow.id == desk.stored()["old.jpg"].image.id
        session.execute(update(ImageRow).where(old).values(name="x" * 241 + " (restored 123).jpg"))
    for name in desk.stored():
        desk.label(name, [{"mask": disc()}])
    unpack(desk.export("labelme", images=True), tmp_path)
    assert len(list(tmp_path.iterdir())) == 8


def deliver(files, folder, project="p"):
    """As `fewmask export` does, once it has the zip."""
    checksums = {name: zlib.crc32(content) for name, content in files.items()}
    manifest = {"fewmask_manifest": 1, "project": project, "images": [], "files": checksums}
    (scratch := folder.with_name(os.urandom(4).hex())).mkdir()
    (scratch / "export.zip").write_bytes(zipped(files | {"manifest.json": manifest}))
    folder.mkdir(exist_ok=True)
    return unpack_export(scratch / "export.zip", folder)


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != "manifest.json")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_an_export_replaces_the_earlier_one_and_nothing_else(tmp_path):
    out = tmp_path / "out"
    deliver({"val/erased.png": b"1", "a.png": b"2", "data.yaml": b"3"}, out)
    unpack({"data.yaml": b"edited", "notes.txt": b"mine"}, out)
    assert deliver({"a.png": b"new", "data.yaml": b"3"}, out) == ["data.yaml", "notes.txt"]
    before = contents(out)
    assert before == {"a.png": b"new", "data.yaml": b"edited", "notes.txt": b"mine"}
    assert not (out / "val").exists()
    for files, project, refusal in (
        ({"data.yaml": b"4"}, "p", "data.yaml was edited .* replaced"),
        ({"b.png": b"5"}, "p", "data.yaml was edited .* removed"),
        ({"data.yaml": b"3", "notes.txt": b"6"}, "p", "would overwrite .*notes.txt"),
        ({"data.yaml": b"3"}, "another", "holds the export of 'p'"),
    ):
        with pytest.raises(ClientError, match=refusal):
            deliver(files, out, project)
        assert contents(out) == before


def test_an_export_with_no_checksums_is_judged_by_its_times(tmp_path):
    out, images = tmp_path / "out", [{"label_files": ["a.png"]}, {"label_files": ["gone.png"]}]
    manifest = json.dumps({"fewmask_manifest": 1, "project": "p", "images": images}).encode()
    unpack({"a.png": b"1", "gone.png": b"2", "manifest.json": manifest}, out)
    os.utime(out / "a.png", (2**31, 2**31))
    with pytest.raises(ClientError, match="was edited"):
        deliver({"a.png": b"new"}, out)
    os.utime(out / "a.png", (0, 0))
    deliver({"a.png": b"new"}, out)
    assert contents(out) == {"a.png": b"new"}


def test_a_deep_image_is_exported_through_the_projects_window(desk):
    desk, values = desk.another(["cell"]), np.arange(6000, dtype=np.uint16).reshape(60, 100)
    desk.bring_all({"deep.png": encoded(Image.fromarray(values))})
    ok(desk.admin.put(f"{desk.path}/window", json={"window": {"channels": [{"low": 0, "high": 255}]}}))
    exported = desk.export("coco", images=True)["unlabelled/deep.png"]
    assert np.array_equal(np.atleast_3d(pixels(exported))[..., 0], values.clip(0, 255))
