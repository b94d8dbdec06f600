"""What every format that is written must do."""

import json
from typing import get_args

import numpy as np
import pytest
from PIL import Image

from fewmask_ml import masks
from fewmask_server.exchange.formats.registry import WRITERS
from fewmask_server.exchange.schemas import ExportFormat
from tests.exchange.desk import HEIGHT, WIDTH, Desk, block, disc, photo, pixels
from tests.support.api import ok

FORMATS = [
    name
    for name in get_args(ExportFormat)
    if name not in ("instances", "measurements") and not WRITERS[name].one_file_a_sequence
]
HOLD_MASKS = [name for name in FORMATS if name not in ("csv", "yolo-boxes")]
HOLD_BOXES = [name for name in FORMATS if WRITERS[name].holds_boxes]
HOLD_POINTS = [name for name in FORMATS if WRITERS[name].holds_points]
HOLD_IGNORE = [name for name in FORMATS if WRITERS[name].holds_ignore]

HARD = {
    "ring.jpg": disc() & ~disc(radius=11) | disc(radius=3),
    "pixel.jpg": block(95, 63, 96, 64),
    "diagonal.jpg": np.eye(HEIGHT, WIDTH, 5, bool),
    "full.jpg": np.ones((HEIGHT, WIDTH), bool),
    "noise.jpg": np.random.default_rng(1).random((HEIGHT, WIDTH)) < 0.6,
}
NAMES = ["a.jpg", "a.png", "x/a.jpg", "A.JPG", "a.rgb.jpg", "site 1/é.png", "=b.bmp", "manifest.jpg"]
CLASSES = ["zebra", "apple", "10", "2"]


@pytest.fixture(scope="module")
def source(shared_api):
    desk = Desk(shared_api, CLASSES)
    turned = Image.Exif()
    turned[0x0112] = 6
    others = [
        "overlap.jpg",
        "box.jpg",
        "points.jpg",
        "both.jpg",
        "empty.jpg",
        "untouched.jpg",
        "suggested.jpg",
    ]
    files = {
        name: photo(seed, {"png": "PNG", "bmp": "BMP"}.get(name[-3:], "JPEG"))
        for seed, name in enumerate([*HARD, *NAMES, *others, "ignore.jpg", "started.jpg"])
    }
    desk.bring_all(files | {"phone.jpg": photo(size=(HEIGHT, WIDTH), exif=turned)})
    for name, mask in HARD.items():
        desk.label(name, [{"mask": mask, "class_id": 3}])
    for place, name in enumerate([*NAMES, "phone.jpg"]):
        desk.label(name, [{"mask": block(place, 2, 20 + place, 9), "class_id": 4}])
    ok(desk.admin.post(f"{desk.path}/classes", json={"name": "=later: <&>"}))
    desk.label("overlap.jpg", [{"mask": disc(), "class_id": 5}, {"mask": disc(x=55), "class_id": 1}])
    desk.label("box.jpg", [{"box": [3, 5, 96, 41], "class_id": 4}])
    desk.label("points.jpg", [{"points": [[3.5, 7.25, 1], [9, 9, 1]]}])
    desk.label("both.jpg", [{"mask": disc()}, {"box": [70, 5, 90, 20]}])
    desk.label("empty.jpg", [])
    desk.label("suggested.jpg", [{"mask": disc(), "state": "suggested", "model": "prompt-3"}], complete=False)
    desk.label("ignore.jpg", [{"mask": disc()}], ignore=masks.encode(block(80, 0, 96, 64)))
    desk.label("started.jpg", [{"mask": disc()}], complete=False)
    return desk


@pytest.fixture(scope="module")
def trip(source):
    """`trip(format)`: the export's files, its manifest, and a new project that imported it."""
    done = {}

    def make(format):
        if format not in done:
            files, copy = source.export(format, images=True, split=True), source.another()
            copy.bring_all(files)
            done[format] = files, json.loads(files["manifest.json"]), copy
        return done[format]

    return make


def entry(manifest, name):
    return next(image for image in manifest["images"] if image["name"] == name)


@pytest.mark.parametrize("format", HOLD_MASKS)
def test_hard_shapes_come_back_pixel_for_pixel(source, trip, format):
    *_, copy = trip(format)
    for name in [*HARD, *NAMES, "overlap.jpg", "phone.jpg"]:
        assert np.array_equal(copy.flat(name), source.flat(name)), name
    assert copy.flat("overlap.jpg")[30, 47] == 1


@pytest.mark.parametrize("format", FORMATS)
def test_names_and_class_ids_are_kept(source, trip, format):
    files, _, copy = trip(format)
    assert copy.stored().keys() == source.stored().keys()
    assert copy.classes() == source.classes() == dict(enumerate([*CLASSES, "=later: <&>"], 1))
    assert [item.class_id for item in copy.objects("x/a.jpg")] == [4]
    labels = [path.casefold() for path in files if not path.endswith((".jpg", ".JPG"))]
    assert len(labels) == len(set(labels))


@pytest.mark.parametrize("format", FORMATS)
def test_an_unlabelled_image_is_not_an_empty_one(trip, format):
    _, manifest, copy = trip(format)
    complete = {name: labels.image.complete for name, labels in copy.stored().items()}
    assert complete["empty.jpg"] and not copy.objects("empty.jpg")
    assert not (complete["untouched.jpg"] or complete["suggested.jpg"] or complete["started.jpg"])
    assert entry(manifest, "untouched.jpg")["label_files"] == []
    assert complete["box.jpg"] == (format in HOLD_BOXES)
    assert complete["points.jpg"] == (format in HOLD_POINTS)


@pytest.mark.parametrize("format", FORMATS)
def test_weak_labels_come_back_or_the_export_says_so(source, trip, format):
    _, manifest, copy = trip(format)
    if format in HOLD_BOXES:
        assert [(item.class_id, item.box, item.mask) for item in copy.objects("box.jpg")] == [
            (4, (3, 5, 96, 41), None)
        ]
    else:
        assert "left out" in entry(manifest, "box.jpg")["changes"][0]
    if format in HOLD_POINTS:
        assert [item.points for item in copy.objects("points.jpg")] == [
            source.objects("points.jpg")[0].points
        ]
    else:
        assert "left out" in entry(manifest, "points.jpg")["changes"][0]
    lost_one = len(copy.objects("both.jpg")) < 2
    assert lost_one == (format in ("masks", "yolo")) == (not entry(manifest, "both.jpg")["complete"])


@pytest.mark.parametrize("format", FORMATS)
def test_what_a_format_cannot_hold_is_told(source, trip, format):
    _, manifest, copy = trip(format)
    for name in ["ring.jpg", "overlap.jpg"] if format != "masks" else ["overlap.jpg"]:
        same = [item.mask for item in copy.objects(name)] == [item.mask for item in source.objects(name)]
        assert same != bool(entry(manifest, name)["changes"]), name
    kept = copy.stored()["ignore.jpg"].ignore == source.stored()["ignore.jpg"].ignore
    assert (
        kept
        == (format in HOLD_IGNORE)
        != any("ignored" in text for text in entry(manifest, "ignore.jpg")["changes"])
    )


@pytest.mark.parametrize("format", FORMATS)
def test_the_exported_photo_is_upright_in_any_reader(trip, format):
    files, manifest, _ = trip(format)
    assert pixels(files[entry(manifest, "phone.jpg")["image_file"]]).shape == (HEIGHT, WIDTH, 3)


@pytest.mark.parametrize("format", FORMATS)
def test_labels_alone_find_their_images_in_a_later_import(source, trip, format):
    later = source.another()
    later.bring_all({name: photo(seed) for seed, name in enumerate(source.stored())})
    later.bring_all({}, source.export(format))
    *_, copy = trip(format)
    assert {name: labels.objects for name, labels in later.stored().items()} == {
        name: labels.objects for name, labels in copy.stored().items()
    }


@pytest.mark.parametrize("format", FORMATS)
def test_importing_again_changes_nothing(trip, format):
    files, _, copy = trip(format)
    before = {name: labels.image.revision for name, labels in copy.stored().items()}
    report = copy.bring_all(files)
    assert (report["images_added"], report["images_labelled"], report["classes_added"]) == (0, 0, [])
    assert {name: labels.image.revision for name, labels in copy.stored().items()} == before


@pytest.mark.parametrize("format", FORMATS)
def test_suggestions_are_exported_only_when_asked_for(source, trip, format):
    _, plain, _ = trip(format)
    assert entry(plain, "suggested.jpg")["objects"] == []
    assert entry(plain, "ring.jpg")["objects"] == [{"class_id": 3, "state": "confirmed", "origin": "drawn"}]
    asked = json.loads(source.export(format, suggestions=True)["manifest.json"])
    assert entry(asked, "suggested.jpg")["objects"] == [
        {"class_id": 1, "state": "suggested", "model": "prompt-3"}
    ]


@pytest.mark.parametrize("format", FORMATS)
def test_the_split_is_the_held_out_one(source, trip, format):
    files, manifest, _ = trip(format)
    held_out = {name for name, labels in source.stored().items() if labels.image.held_out}
    assert {image["name"] for image in manifest["images"] if image["split"] == "val"} == held_out
    train, val = (set(files[f"{split}.txt"].decode().splitlines()) for split in ("train", "val"))
    assert val and val <= {entry(manifest, name)["image_file"] for name in held_out}
    assert train and not train & val and train | val <= files.keys()
