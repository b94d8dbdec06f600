"""Mask files as people save them."""

import json

import numpy as np
import pytest
from PIL import Image, ImageFilter

from fewmask_ml import masks
from fewmask_ml.errors import InvalidMask
from fewmask_ml.mask_files.pixels import read_masks
from fewmask_ml.mask_files.values import COLOUR
from tests.exchange.desk import HEIGHT, WIDTH, binary, block, disc, photo, pixels
from tests.support.api import ok
from tests.support.pictures import encoded

SHAPE = disc()
GREY = SHAPE.astype(np.uint8) * 255
RED = SHAPE[..., None] * np.array([200, 0, 0], np.uint8)


def read_mask(content):
    (runs,) = read_masks(content)
    return np.repeat(runs.values, runs.ends - runs.starts).reshape(runs.width, runs.height).T


def with_palette(values, colours):
    picture = Image.fromarray(values.astype(np.uint8))
    picture.putpalette(colours)
    return encoded(picture)


def softened(values):
    """Every pixel stays nearer to its own value than to its neighbour's."""
    blurred = np.asarray(Image.fromarray(values).filter(ImageFilter.GaussianBlur(1.2)))
    return np.rint(0.55 * values + 0.45 * blurred).astype(np.uint8)


def noisy(values, seed=0):
    return np.clip(values + np.random.default_rng(seed).normal(0, 6, values.shape), 0, 255).astype(np.uint8)


SAVED_AS = {
    "ones.png": encoded(SHAPE.astype(np.uint8)),
    "white.png": encoded(GREY),
    "bit.png": encoded(SHAPE),
    "rgb.png": encoded(np.dstack([GREY] * 3)),
    "red.png": encoded(RED),
    "palette.png": with_palette(SHAPE, [0, 0, 0, 128, 0, 0]),
    "reversed.png": with_palette(~SHAPE, [255, 255, 255, 0, 0, 0]),
    "web.png": encoded(Image.fromarray(np.dstack([GREY] * 3)).convert("P")),
    "alpha.png": encoded(np.dstack([np.zeros_like(RED), GREY])),
    "cutout.png": encoded(np.dstack([np.full_like(RED, 255), GREY])),
    "deep.png": encoded(SHAPE.astype(np.uint16) * 65535),
    "float.tif": encoded(SHAPE.astype(np.float32), "TIFF"),
    "soft.png": encoded(softened(GREY)),
    "softred.png": encoded(softened(RED)),
    "jpeg.jpg": encoded(GREY, "JPEG", quality=60),
    "resaved.png": encoded(pixels(encoded(GREY, "JPEG", quality=97))),
    "resavedbest.png": encoded(pixels(encoded(GREY, "JPEG", quality=100))),
    "noisy.jpg": encoded(noisy(GREY), "JPEG", quality=75),
    "noisyrgb.jpg": encoded(noisy(np.dstack([GREY] * 3)), "JPEG", quality=75),
    "redjpeg.jpg": encoded(RED, "JPEG", quality=92),
    "lossless.webp": encoded(GREY, "WEBP", lossless=True),
}


def test_one_shape_gives_one_mask_however_it_was_saved(desk):
    images = {f"{name.split('.')[0]}.jpg": photo(seed) for seed, name in enumerate(SAVED_AS)}
    desk.bring_all(images, SAVED_AS)
    assert desk.classes() == {1: "object"}
    wrong = {name: int((desk.flat(name) != SHAPE).sum()) for name in images}
    assert wrong == dict.fromkeys(images, 0)


@pytest.mark.parametrize("factor", [2, 4])
def test_an_anti_aliased_edge_is_cut_at_half(factor):
    rows, columns = np.mgrid[: HEIGHT * factor, : WIDTH * factor] / factor
    fine = ((columns - 40) ** 2 + (rows - 30) ** 2 < 400).astype(np.uint8) * 255
    edge = np.asarray(Image.fromarray(fine).reduce(factor))
    mask = read_mask(encoded(edge))
    assert np.array_equal(mask, 255 * (edge >= 128))


@pytest.mark.parametrize("format", ["JPEG", "PNG"])
def test_a_thin_soft_line_is_not_lost(format):
    line = softened(np.eye(HEIGHT, WIDTH, dtype=np.uint8) * 255)
    mask = read_mask(encoded(line, format, quality=90))
    assert np.array_equal(mask, 255 * np.eye(HEIGHT, WIDTH))


@pytest.mark.parametrize(
    "values", [(1, 2, 3), (100, 200, 50), (7, 255, 128), (1, 255, 2), (253, 250, 254), (1, 0, 250)]
)
def test_thin_classes_are_not_taken_for_soft_edges(values):
    ids = np.zeros((HEIGHT, WIDTH), np.uint8)
    ids[5], ids[20:30, 20:40], ids[50, 50] = values
    assert np.array_equal(read_mask(encoded(ids)), ids)


def test_many_small_classes_are_not_taken_for_soft_edges():
    ids = np.zeros((400, 400), np.uint8)
    for value in range(1, 100):
        side = 2 + value % 2
        ids[4 * value : 4 * value + side, 10 : 10 + side] = value
    assert np.array_equal(read_mask(encoded(ids)), ids)


def test_colours_in_jpegs_are_the_same_classes_in_every_file(desk):
    colours = np.array([[0, 0, 0], [200, 40, 40], [40, 90, 220], [255, 255, 255]], np.uint8)
    ids = block(8, 8, 40, 40) + 2 * block(48, 8, 88, 30) + 3 * block(48, 40, 88, 60)
    sets = {f"{n}.jpg": encoded(noisy(colours[ids], n), "JPEG", quality=80 + n) for n in range(3)}
    desk.bring_all({f"{n}.jpg": photo(n) for n in range(4)}, sets | {"3.png": encoded(colours[ids])})
    assert sorted(desk.classes().values()) == ["class #285adc", "class #c82828", "class 255"]
    for n in range(3):
        assert (desk.flat(f"{n}.jpg") != desk.flat("3.jpg")).mean() < 0.005


@pytest.mark.parametrize("format", ["JPEG", "PNG"])
def test_a_photo_is_no_mask(format):
    gradient = np.add.outer(np.arange(HEIGHT) * 2, np.arange(WIDTH)).astype(np.uint8)
    for content in (photo(format=format), encoded(noisy(gradient), format)):
        with pytest.raises(InvalidMask, match="photo"):
            read_mask(content)


def test_class_numbers_in_a_jpeg_are_refused():
    with pytest.raises(InvalidMask, match="save the mask as PNG"):
        read_mask(encoded(SHAPE.astype(np.uint8) * 3, "JPEG"))


def test_an_exact_colour_is_read_as_that_colour():
    assert read_mask(encoded(RED)).max() == COLOUR + 0xC80000


def test_ids_with_no_background_and_an_ignored_value_keep_their_meaning(desk):
    ids = np.tile(np.arange(WIDTH, dtype=np.uint8) // 8, (HEIGHT, 1))
    only_zero_and_one = SHAPE.astype(np.uint8)
    labels = {"a.png": encoded(ids), "b.png": encoded(only_zero_and_one)}
    desk.bring_all({"a.jpg": photo(1), "b.jpg": photo(2)}, labels, background="none", ignore=11)
    assert desk.classes() == {12: "class 0"} | {number: f"class {number}" for number in range(1, 11)}
    assert np.array_equal(masks.decode(desk.stored()["a.jpg"].ignore), ids == 11)
    copy = desk.another()
    copy.bring_all(desk.export("masks", images=True))
    for project in (desk, copy):
        files = project.export("masks")
        manifest = json.loads(files["manifest.json"])
        original = np.full(256, -1)
        original[manifest["ignore_value"]] = 11
        for entry in manifest["classes"]:
            original[entry["id"]] = entry["imported_id"]
        assert np.array_equal(original[pixels(files["a.png"])], ids)
        assert np.array_equal(original[pixels(files["b.png"])], only_zero_and_one)


def test_the_whole_set_decides_what_255_means(desk):
    labels = {
        "a.png": encoded(SHAPE.astype(np.uint8) * 2),
        "b.png": encoded(GREY),
        "c.png": encoded(SHAPE.astype(np.uint8)),
    }
    report = desk.bring_all({f"{name}.jpg": photo(ord(name)) for name in "abc"}, labels)
    assert desk.classes() == {1: "class 1", 2: "class 2"}
    assert not desk.objects("b.jpg") and desk.stored()["b.jpg"].ignore == masks.encode(SHAPE)
    assert "255 is ignored" in report["sets"][1]["meaning"]


def test_a_binary_mask_takes_the_only_class_or_its_folders(desk):
    single, several = desk.another(["polyp"]), desk.another(["cat", "dog"])
    single.bring_all({"a.jpg": photo()}, {"a.png": encoded(GREY)})
    assert single.classes() == {1: "polyp"} and np.array_equal(single.flat("a.jpg"), SHAPE)
    several.bring_all(
        {"a.jpg": photo()}, {"dog/a.png": encoded(GREY), "cat/a.png": binary(block(0, 0, 5, 5))}
    )
    assert several.classes() == {1: "cat", 2: "dog"}
    assert np.array_equal(several.flat("a.jpg"), 2 * SHAPE + block(0, 0, 5, 5))


def test_class_1_of_several_is_not_a_binary_mask(desk):
    desk.bring_all({"a.jpg": photo(1)}, {"a.png": encoded((SHAPE + 2 * block(0, 0, 5, 5)).astype(np.uint8))})
    desk.bring_all({"b.jpg": photo(2)}, {"b.png": encoded(SHAPE.astype(np.uint8))})
    assert len(desk.classes()) == 2 and np.array_equal(desk.flat("b.jpg"), SHAPE)


def test_a_white_background_can_be_named(desk):
    desk.bring_all({"a.jpg": photo()}, {"a.png": encoded(255 - GREY)}, background=255)
    assert np.array_equal(desk.flat("a.jpg"), SHAPE)


def test_a_list_of_classes_names_the_values(desk):
    names = "_background_\ncat\ndog\n"
    desk.bring_all(
        {"a.jpg": photo()}, {"a.png": encoded(SHAPE.astype(np.uint8) * 2), "class_names.txt": names}
    )
    assert desk.classes() == {1: "cat", 2: "dog"} and np.array_equal(desk.flat("a.jpg"), 2 * SHAPE)


def test_class_ids_from_255_on_use_16_bits(desk):
    ids = (SHAPE * 300 + block(0, 0, 5, 5) * 255).astype(np.uint16)
    desk.bring_all({"a.jpg": photo()}, {"a.png": encoded(ids)}, ignore="none")
    files, copy = desk.export("masks", images=True), desk.another()
    assert np.array_equal(pixels(files["masks/a.png"]), ids)
    copy.bring_all(files)
    assert np.array_equal(copy.flat("a.jpg"), ids)


SPECKLED = SHAPE | block(70, 5, 90, 25) | block(2, 60, 3, 61) | block(3, 61, 4, 62) | block(90, 60, 92, 62)


def test_each_region_is_an_object_and_no_pixel_is_lost(desk):
    desk.bring_all({"a.jpg": photo()}, {"a.png": binary(SPECKLED)})
    assert sorted(masks.area(item.mask) for item in desk.objects("a.jpg")) == [2, 4, 400, SHAPE.sum()]
    assert {(item.state, item.origin) for item in desk.objects("a.jpg")} == {("confirmed", "imported")}
    assert desk.stored()["a.jpg"].image.complete


def test_weak_boxes_leave_out_specks_but_not_small_objects(desk):
    small = block(1, 1, 5, 5) | block(10, 10, 13, 13)
    desk.bring_all(
        {"a.jpg": photo(), "b.jpg": photo(1)}, {"a.png": binary(SPECKLED), "b.png": binary(small)}, weak="box"
    )
    assert sorted((item.box, item.mask) for item in desk.objects("a.jpg")) == [
        ((22, 12, 59, 49), None),
        ((70, 5, 90, 25), None),
    ]
    assert len(desk.objects("b.jpg")) == 2


def test_a_weak_point_lies_inside_its_object(desk):
    ring = SHAPE & ~disc(radius=12)
    desk.bring_all({"a.jpg": photo()}, {"a.png": binary(ring)}, weak="point")
    (item,) = desk.objects("a.jpg")
    ((x, y, positive),) = item.points
    assert ring[int(y), int(x)] and positive and item.box is item.mask is None


def test_weak_labels_never_replace_masks_but_masks_replace_them(desk):
    images = {"a.jpg": photo(), "b.jpg": photo(1)}
    desk.bring_all(images, {"a.png": encoded(GREY)})
    report = desk.bring_all(images, {"a.png": encoded(GREY), "b.png": encoded(GREY)}, weak="box")
    assert report["notes"] == ["Images that kept their masks instead of taking weak labels: 1."]
    assert desk.objects("a.jpg")[0].mask and not desk.objects("b.jpg")[0].mask
    desk.bring_all({}, {"b.png": encoded(GREY)})
    assert np.array_equal(desk.flat("b.jpg"), SHAPE)


def test_a_deleted_class_leaves_the_other_ids_alone(desk):
    project = desk.another(["a", "b", "c"])
    project.bring_all({"a.jpg": photo()})
    project.label("a.jpg", [{"mask": SHAPE, "class_id": 3}])
    ok(project.admin.delete(f"{project.path}/classes/2"))
    assert project.export("yolo")["labels/a.txt"].startswith(b"2 ")
    for format in ("masks", "yolo", "voc"):
        copy = desk.another()
        copy.bring_all(project.export(format, images=True))
        assert copy.classes() == {1: "a", 3: "c"}


@pytest.mark.parametrize(("format", "folder"), [("masks", ""), ("voc", "SegmentationClass/")])
def test_an_object_with_no_mask_is_not_exported_as_background(desk, format, folder):
    desk = desk.another(["thing"])
    desk.bring_all({"box.jpg": photo(), "point.jpg": photo(1)})
    desk.label("box.jpg", [{"mask": disc()}, {"box": [50.5, 5, 90, 30]}])
    desk.label("point.jpg", [{"mask": disc()}, {"points": [[80, 10, 1]]}])
    files = desk.export(format)
    assert np.array_equal(pixels(files[f"{folder}box.png"]), np.where(disc(), 1, 255 * block(50, 5, 90, 30)))
    assert np.array_equal(pixels(files[f"{folder}point.png"]), np.where(disc(), 1, 255))
    assert any("instead of background" in change for change in desk.exported["changes"])


@pytest.mark.parametrize("format", ["PNG", "JPEG"])
@pytest.mark.parametrize(("shape", "backdrop"), [((253, 231, 36), (68, 1, 84)), ((255, 0, 0), (255,) * 3)])
def test_a_coloured_mask_needs_no_black_background(desk, shape, backdrop, format):
    def painted(mask):
        return encoded(np.where(mask[..., None], shape, backdrop).astype(np.uint8), format, quality=95)

    labels = {"a.png": painted(disc()), "b.png": painted(block(0, 0, 0, 0))}
    desk.bring_all({"a.jpg": photo(), "b.jpg": photo(1)}, labels)
    assert desk.classes() == {1: "object"} and not desk.objects("b.jpg")
    assert (desk.flat("a.jpg") != disc()).sum() <= (5 if format == "JPEG" else 0)


def test_value_0_does_not_take_the_id_of_a_class_that_comes_later(desk):
    for name, value in (("a", 1), ("b", 2)):
        labels = {f"{name}.png": encoded(disc().astype(np.uint8) * value)}
        desk.bring_all({f"{name}.jpg": photo(value)}, labels, background="none", ignore=3)
    assert desk.classes() == {1: "class 1", 2: "class 2", 4: "class 0"}


def test_hundreds_of_objects_come_back_from_a_voc_export(desk):
    source = desk.another(["cell"])
    source.bring_all({"a.jpg": photo()})
    source.label(
        "a.jpg", [{"mask": block(x, y, x + 4, y + 4)} for x in range(0, 96, 4) for y in range(0, 48, 4)]
    )
    desk.bring_all(source.export("voc", images=True))
    assert [item.mask for item in desk.objects("a.jpg")] == [item.mask for item in source.objects("a.jpg")]
