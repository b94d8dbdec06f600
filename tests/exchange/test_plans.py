"""What an import makes of a whole data set, how it says so beforehand, and how it is taken back."""

import base64
import io
import json

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image

from fewmask_ml import masks
from tests.exchange.desk import HEIGHT, WIDTH, binary, block, coco, disc, photo, pixels
from tests.support.api import ok, refused
from tests.support.pictures import encoded

LEFT, MIDDLE, RIGHT = block(4, 4, 24, 14), block(24, 4, 34, 14), block(60, 30, 70, 45)
A = {"a.jpg": photo()}


def numbered(*shapes, dtype=np.uint8):
    return sum(number * shape for number, shape in enumerate(shapes, 1)).astype(dtype)


def cells(count):
    """Touching squares of 16 pixels, numbered from 1."""
    numbers = np.arange(1, 385).reshape(16, 24).repeat(4, 0).repeat(4, 1)
    return np.where(numbers <= count, numbers, 0)


def tiff(array, **options):
    file = io.BytesIO()
    tifffile.imwrite(file, array, **options)
    return file.getvalue()


def found(desk, name="a.jpg"):
    classes = desk.classes()
    return sorted((classes[item.class_id], masks.area(item.mask)) for item in desk.objects(name))


def test_a_plan_stores_nothing_and_the_import_does_what_it_says(desk):
    path = desk.stage(
        {f"{n}.jpg": photo(n) for n in range(3)}, {f"{n}_m.png": binary(disc()) for n in (0, 1)}
    )
    before, options = set(desk.api.context.storage.keys("images")), {"classes": {"object": "polyp"}}
    job = desk.finish(desk.admin.post(f"{path}/plans", json=options))
    plan = ok(desk.admin.get(f"{path}/plans/{job['id']}"))
    assert not desk.stored() and not desk.classes() and set(desk.api.context.storage.keys("images")) == before
    assert [(each["pattern"], each["role"], each["files"]) for each in plan["sets"]] == [
        ("./*.jpg", "images", 3),
        ("set1/*_m.png", "labels", 2),
    ]
    assert [(each["source"], each["name"], each["objects"]) for each in plan["classes"]] == [
        ("object", "polyp", 2)
    ]
    preview = pixels(base64.b64decode(plan["previews"][0]["picture"].partition(",")[2])).astype(int)
    colour = np.frombuffer(bytes.fromhex(plan["classes"][0]["color"][1:]), np.uint8)
    off_colour = np.abs(preview - colour).mean(2)
    assert off_colour[100:140, 140:180].mean() < 0.75 * off_colour[:40].mean()
    report = desk.finish(desk.admin.post(f"{path}/start", json=options))["result"]
    for field in ("images_added", "images_labelled", "objects", "classes_added", "sets"):
        assert report[field] == plan[field], field
    refused(desk.admin.get(f"{path}/plans/{job['id']}"), 404)


def test_a_few_faint_pixels_do_not_change_what_a_set_means(desk):
    labels = {f"{n}.png": disc().astype(np.uint8) * 255 for n in range(3)}
    labels["1.png"][:3, :5], labels["2.png"][60, :12] = 11, np.arange(2, 14)
    desk.bring_all({f"{n}.jpg": photo(n) for n in range(3)}, {name: encoded(m) for name, m in labels.items()})
    assert [found(desk, f"{n}.jpg") for n in range(3)] == [[("object", disc().sum())]] * 3


@pytest.mark.parametrize(
    ("ink", "stray"),
    [((255, 255, 255), (90, 90, 90)), ((255, 255, 255), (3, 0, 1)), ((255, 0, 0), (3, 0, 0))],
)
def test_stray_pixels_of_any_colour_make_no_class(desk, ink, stray):
    mask = disc()[..., None] * np.array(ink, np.uint8)
    mask[60, :3] = stray
    desk.bring_all(A, {"a.png": encoded(mask)})
    assert found(desk) == [("object", disc().sum())]


@pytest.mark.parametrize(
    ("arrays", "option", "settled", "expected"),
    [
        ([255 * ~LEFT], "--background 255", {"background": 255}, [("object", 200)]),
        ([255 * ~block(0, 0, 20, 40)], "--background 255", {"background": 255}, [("object", 800)]),
        ([cells(5)], "--masks instances", {"masks": "instances"}, [("object", 16)] * 5),
        ([cells(12)] * 2, "--masks instances", {"masks": "instances"}, [("object", 16)] * 12),
        ([3 * cells(20), 3 * cells(14)], "--masks instances", {"masks": "instances"}, [("object", 16)] * 20),
        ([2 * MIDDLE + 255 * disc(60, 40)], "--ignore none", {"ignore": 255}, [("class 2", 100)]),
        (
            [numbered(LEFT, MIDDLE, RIGHT), numbered(LEFT, RIGHT)],
            "--masks instances",
            {"masks": "instances"},
            [("object", 100), ("object", 150), ("object", 200)],
        ),
    ],
)
def test_masks_with_two_readings_wait_for_the_option(desk, arrays, option, settled, expected):
    images = {f"{name}.jpg": photo(ord(name)) for name in "ab"}
    labels = {
        f"{name}.png": encoded(array.astype(np.uint8)) for name, array in zip("ab", arrays, strict=False)
    }
    report = desk.bring(images, labels)
    assert report["no_labels_read"] and option in "".join(report["left_out"].values())
    assert not desk.classes() and not desk.stored()["a.jpg"].image.complete
    desk.bring_all(images, labels, **settled)
    assert found(desk) == expected


@pytest.mark.parametrize(("count", "dtype"), [(255, np.uint8), (384, np.int64), (6, np.uint16)])
def test_masks_that_number_objects_give_one_class(desk, count, dtype):
    desk.bring_all(A, {"a.tif": tiff(cells(count).astype(dtype))})
    assert found(desk) == [("object", 16)] * count


def test_a_few_values_are_classes_and_the_report_names_the_other_reading(desk):
    report = desk.bring_all(A, {"a.png": encoded(numbered(LEFT, MIDDLE, RIGHT))})
    assert len(desk.classes()) == 3 and "--masks instances" in "".join(report["notes"])


def test_parts_of_unlike_sizes_are_not_taken_for_objects(desk):
    def face(parts):
        return encoded(
            numbered(*(block(8 * n, 0, 8 * n + 1 + n % 2 * 7, 2 + n % 2 * 60) for n in range(parts)))
        )

    desk.bring_all(A, {"a.png": face(10)})
    assert len(desk.classes()) == 10
    report = desk.another().bring(A | {"b.jpg": photo(1)}, {"a.png": face(10), "b.png": face(9)})
    assert "--masks" in "".join(report["left_out"].values())


def test_black_that_fills_a_mask_is_background_at_any_palette_index(desk):
    picture = Image.fromarray((2 - 2 * LEFT - RIGHT).astype(np.uint8))
    picture.putpalette([255, 0, 0, 0, 255, 0, 0, 0, 0])
    desk.bring_all(A, {"a.png": encoded(picture)})
    assert found(desk) == [("class 0", 200), ("class 1", 150)]


def test_stored_values_count_whatever_the_display_hints(desk):
    inverted, hidden = Image.fromarray(LEFT.astype(np.uint8) * 255), Image.fromarray((~LEFT).astype(np.uint8))
    inverted.putpalette(np.repeat(np.arange(255, -1, -1), 3).tolist())
    hidden.putpalette([255, 255, 255, 9, 9, 200, 0, 0, 0])
    cutout = np.dstack([pixels(photo(format="PNG")), LEFT.astype(np.uint8) * 255])
    labels = {
        "bool.tif": tiff(LEFT),
        "inverted.png": encoded(inverted),
        "hidden.png": encoded(hidden, transparency=1),
        "cutout.png": encoded(cutout),
        "deep.png": cv2.imencode(".png", np.dstack([LEFT.astype(np.uint16)] * 3))[1].tobytes(),
        "gif.gif": encoded(LEFT.astype(np.uint8) * 255, "GIF"),
    }
    desk.bring_all({f"{name[:-4]}.jpg": photo(n) for n, name in enumerate(labels)}, labels)
    assert all(np.array_equal(desk.flat(name), LEFT) for name in desk.stored())


@pytest.mark.parametrize(
    ("count", "options"),
    [
        (5, {}),
        (5, {"imagej": True, "truncate": True}),
        (3, {"photometric": "rgb", "planarconfig": "separate"}),
    ],
)
def test_a_stack_of_masks_labels_a_stack(desk, count, options):
    stack = np.stack([pixels(photo(n, "PNG"))[..., 0] for n in range(count)])
    shapes = np.stack([block(0, 0, 10, 10 + n) for n in range(count)]).astype(np.uint8)
    desk.bring_all(
        {"images/s.tif": tiff(stack, photometric="minisblack"), "masks/s.tif": tiff(shapes, **options)}
    )
    assert [found(desk, name) for name in desk.stored()] == [[("object", 100 + 10 * n)] for n in range(count)]


@pytest.mark.parametrize(
    ("image", "mask"),
    [
        ("leftImg8bit/val/ulm/ulm_{}_leftImg8bit.png", "gtFine/val/ulm/ulm_{}_gtFine_labelIds.png"),
        ("imagesTr/case_{}_0000.png", "labelsTr/case_{}.png"),
        ("{}_img.png", "{}_masks.png"),
        ("nut/test/bent/{}.png", "nut/ground_truth/bent/{}_mask.png"),
        ("images/image{}.png", "masks/mask{}.png"),
        ("{}.png", "{}_outline.png"),
        ("IMG_{}.jpg", "IMG_{}.png"),
        ("Image_{}L.jpg", "Image_{}L_1stHO.png"),
        ("images/{}_training.png", "1st_manual/{}_manual1.png"),
        ("p{}/image.png", "p{}/masks/0.png"),
        ("split {}/images/a.png", "split {}/masks/a.png"),
    ],
)
def test_any_constant_prefix_or_suffix_pairs_the_files(desk, image, mask):
    files = {image.format(n): photo(n, "PNG") for n in (1, 2, 3)}
    desk.bring_all(files | {mask.format(n): binary(block(0, 0, n, 1)) for n in (1, 2, 3)})
    assert {name: found(desk, name) for name in desk.stored()} == {
        image.format(n): [("object", n)] for n in (1, 2, 3)
    }


@pytest.mark.parametrize(
    ("images", "mask"),
    [
        (["scan_1.jpg"], "scan_2.png"),
        (["p1_right.jpg", "p2_left.jpg"], "p1_left_mask.png"),
        (["pre_1.jpg"], "post_1.png"),
    ],
)
def test_a_mask_whose_image_is_missing_takes_no_other(desk, images, mask):
    report = desk.bring({name: photo(n) for n, name in enumerate(images)}, {mask: binary(LEFT)})
    assert "--pair" in report["left_out"][f"set1/{mask}"] and not desk.classes()


def test_a_person_can_say_how_names_pair_and_what_files_are(desk):
    files = {"pre_1.jpg": photo(), "x/post_1.png": binary(LEFT), "x/sketch.png": photo(1, "PNG")}
    desk.bring_all(files, pair="pre_*=post_*", roles={"x/*.png": "labels", "**/sketch.*": "skip"})
    assert {name: found(desk, name) for name in desk.stored()} == {"pre_1.jpg": [("object", 200)]}


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ({"masks/crack/a.png": LEFT, "masks/rust/a.png": MIDDLE}, [("crack", 200), ("rust", 100)]),
        ({"a_crack.png": LEFT, "a_rust.png": MIDDLE}, [("crack", 200), ("rust", 100)]),
        ({"masks/a/9f.png": LEFT | RIGHT, "masks/a/0c.png": MIDDLE}, [("object", 100), ("object", 350)]),
        ({"a_1.png": LEFT, "a_2.png": MIDDLE}, [("object", 100), ("object", 200)]),
    ],
)
def test_an_image_may_have_a_file_for_each_class_or_object(desk, labels, expected):
    desk.bring_all(A, {name: binary(shape) for name, shape in labels.items()})
    assert found(desk) == expected


def test_two_opinions_are_not_two_classes(desk):
    labels = {"anna/a.png": binary(disc()), "ben/a.png": binary(disc(radius=17))}
    assert "--skip" in "".join(desk.bring(A, labels)["left_out"].values()) and not desk.objects("a.jpg")
    desk.bring_all(A, labels, roles={"set1/ben/*.png": "skip"})
    assert found(desk) == [("object", disc().sum())]


def test_object_masks_part_class_masks_and_previews_are_passed_over(desk):
    classes = (7 * (LEFT | MIDDLE) + 3 * RIGHT).astype(np.uint8)
    files = {
        "JPEGImages/a.jpg": photo(),
        "SegmentationClass/a.png": encoded(classes),
        "SegmentationColor/a.png": encoded(classes[..., None] * np.array([30, 9, 1], np.uint8)),
        "SegmentationClassVisualization/a.jpg": photo(1),
        "SegmentationObject/a.png": encoded(numbered(LEFT, MIDDLE, RIGHT)),
        "dataset.json": {"labels": {"background": 0, "dog": 3, "cat": 7}},
    }
    desk.bring_all(files)
    assert list(desk.stored()) == ["JPEGImages/a.jpg"]
    assert found(desk, "JPEGImages/a.jpg") == [("cat", 100), ("cat", 200), ("dog", 150)]


def test_a_mask_value_takes_the_name_of_the_box_round_it(desk):
    desk.bring_all(
        A, {"a.png": encoded(8 * LEFT.astype(np.uint8))}, {"c.json": coco(A, [{"bbox": [4, 4, 20, 10]}])}
    )
    assert found(desk) == [("thing", 200)]


def test_a_namesake_in_another_split_gives_no_objects(desk):
    labels = {f"{split}.json": coco(A, [{"bbox": [x, 1, 5, 5]}]) for x, split in enumerate(["train", "val"])}
    assert desk.bring({"train/a.jpg": photo()}, labels)["left_out"].keys() == {"set1/val.json"}
    assert [item.box for item in desk.objects("train/a.jpg")] == [(0, 1, 5, 6)]
    assert desk.another().bring(A, labels)["no_labels_read"]


def test_a_second_class_joins_the_first_and_names_ignore_case(desk):
    desk.bring_all(A, {"crack/a.png": binary(LEFT)}, classes={"object": "Crack"})
    for _ in range(2):
        desk.bring_all(A, {"rust/a.png": binary(RIGHT)})
    assert found(desk) == [("Crack", 200), ("rust", 150)] and desk.stored()["a.jpg"].image.revision == 2
    desk.bring_all(A, {"c.json": coco(A, [{"segmentation": masks.encode(MIDDLE)}], [(1, "crack")])})
    assert found(desk) == [("Crack", 100), ("rust", 150)] and desk.stored()["a.jpg"].image.complete


def test_later_masks_that_may_be_a_class_or_a_correction_say_so(desk):
    desk.bring_all(A, {"a.png": binary(disc())})
    cup, whole = {"cup/a.png": binary(disc(radius=9))}, ("object", disc().sum())
    assert "--class" in "".join(desk.bring(A, cup)["left_out"].values()) and found(desk) == [whole]
    desk.bring_all(A, cup, classes={"object": "cup"})
    assert "a class of their own" in "".join(desk.bring_all(A, {"spot/a.png": binary(RIGHT)})["notes"])
    assert found(desk) == [("cup", disc(radius=9).sum()), whole, ("spot", 150)]


def test_a_field_of_view_round_the_labels_does_not_join_their_class(desk):
    labels = {"manual/a_vessels.png": binary(block(38, 20, 41, 40)), "mask/a_mask.png": binary(disc())}
    assert "--skip" in "".join(desk.bring(A | labels)["left_out"].values()) and not desk.objects("a.jpg")


def test_label_studios_negative_point_goes_to_the_nearest_object_of_its_class(desk):
    def region(kind, name, x, positive=True):
        value = {"x": x, "y": 25, "width": 25, "height": 25, f"{kind}labels": [name]}
        return {"type": f"{kind}labels", "value": value, "is_positive": positive}

    results = [
        region("keypoint", "cat", 62.5, positive=False),
        region("keypoint", "cat", 25),
        region("rectangle", "dog", 50),
        region("rectangle", "cat", 50),
    ]
    desk.bring_all(A, {"tasks.json": [{"data": {"image": "a.jpg"}, "annotations": [{"result": results}]}]})
    assert [list(item.points) for item in desk.objects("a.jpg")] == [[(24, 16, 1)], [], [(60, 16, 0)]]


def test_a_renamed_folder_is_not_doubled_but_one_equal_frame_is_new(desk):
    def folder(name, seeds):
        return {f"{name}/{n}.jpg": photo(seed) for n, seed in enumerate(seeds)}

    desk.bring_all(folder("polyps", [0, 1, 2]))
    assert desk.bring_all(folder("polyps (1)", [0, 1, 2]))["images_present"] == 3
    assert desk.bring_all(folder("clip", [0, 5, 6]))["images_added"] == 3
    assert desk.bring_all(folder("copy", [0, 1, 2]), keep_copies=True)["images_added"] == 3


@pytest.mark.parametrize("format", ["masks", "instances", "coco", "yolo", "voc", "labelme", "cvat", "csv"])
def test_our_own_export_confirms_no_suggestion(desk, format):
    source = desk.another(["a", "b"])
    source.bring_all(A)
    source.label(
        "a.jpg", [{"mask": LEFT, "state": "suggested", "model": "m-1"}, {"mask": RIGHT, "class_id": 2}]
    )
    desk.bring_all(source.export(format, images=True, suggestions=True))
    states = [(item.class_id, item.state, item.model) for item in desk.objects("a.jpg")]
    assert states == (
        [(2, None, None)] if format == "csv" else [(1, "suggested", "m-1"), (2, "confirmed", None)]
    )
    assert not desk.stored()["a.jpg"].image.complete


def test_coco_as_scripts_and_other_data_sets_write_it(desk):
    corners, rle = [[4, 4], [24, 4], [24, 14], [4, 14]], masks.encode(LEFT)
    segments = [{"id": 5 + 256 * 7, "category_id": 1}]
    labels = {
        "nan.json": json.dumps(
            coco(["nan.jpg"], [{"segmentation": rle, "area": float("nan"), "iscrowd": 1}])
        ),
        "pairs.json": coco(["pairs.jpg"], [{"segmentation": corners}]),
        "listed.json": coco(["listed.jpg"], [{"segmentation": [rle]}]),
        "sam.json": {
            "image": {"image_id": 3, "file_name": "sam.jpg"},
            "annotations": [{"segmentation": rle}],
        },
        "pan.json": coco(["pan.jpg"], [{"file_name": "pan.png", "segments_info": segments}]),
        "fractions.json": coco(["fractions.jpg"], [{"bbox": [0.1, 0.2, 0.5, 0.5]}]),
    }
    images = {name.replace("json", "jpg"): photo(n) for n, name in enumerate(labels)}
    report = desk.bring(
        images, labels | {"pan/pan.png": encoded(LEFT[..., None] * np.array([5, 7, 0], np.uint8))}
    )
    assert list(report["left_out"]) == ["set1/fractions.json"] and not desk.objects("fractions.jpg")
    assert [found(desk, name) for name in images][:-1] == [[("thing", 200)]] * 5
    assert desk.objects("nan.jpg")[0].crowd


def test_labelme_paints_in_order_and_may_hold_its_image(desk):
    def shape(label, x0, y0, x1, y1, kind="polygon", group=None):
        points = [[x0, y0], [x1, y1]] if kind == "rectangle" else [[x0, y0], [x1, y0], [x1, y1], [x0, y1]]
        return {"label": label, "points": points, "shape_type": kind, "group_id": group}

    shapes = [
        shape("裂纹", 10, 10, 39, 39, group=1),
        shape("裂纹", 60, 10, 69, 19, "rectangle", 1),
        shape("_background_", 20, 20, 29, 29),
        shape("__ignore__", 35, 10, 44, 19),
    ]
    content = {
        "version": "5",
        "shapes": shapes,
        "imagePath": "a.jpg",
        "imageData": base64.b64encode(photo()).decode(),
    }
    desk.bring_all({"a.json": json.dumps(content, ensure_ascii=False).encode("gbk")}, encoding="gbk")
    assert found(desk) == [("裂纹", 900 + 100 - 100 - 50)]
    assert desk.stored()["a.jpg"].ignore == masks.encode(block(35, 10, 45, 20))


def test_cvat_subsets_and_label_studio_regions(desk):
    mask = '<mask label="a" rle="0, {}" left="0" top="0" width="{}" height="{}"/>'
    images = [("Train", mask.format(6, 3, 2)), ("Test", mask.format(12, 3, 2))]
    xml = "".join(f'<image name="a.jpg" subset="{subset}">{shape}</image>' for subset, shape in images)
    box = {"x": 0, "y": 0, "width": 50, "height": 50}
    results = [
        {"id": "1", "type": "rectangle", "value": box},
        {"id": "1", "type": "taxonomy", "value": box | {"taxonomy": [["animal", "dog"]]}},
        {"id": "2", "type": "keypointlabels", "is_positive": False, "value": {"x": 5, "y": 5}},
        {"id": "3", "type": "lasso", "value": {"points": []}},
    ]
    task = {"data": {"image": "/data/upload/1/0a1b2c3d-my_photo_1.jpg"}, "annotations": [{"result": results}]}
    files = {name: photo(n) for n, name in enumerate(["Train/a.jpg", "Test/a.jpg", "my photo (1).jpg"])}
    report = desk.bring(files, {"a.xml": f"<annotations>{xml}</annotations>", "tasks.json": [task]})
    assert (found(desk, "Train/a.jpg"), found(desk, "Test/a.jpg")) == ([("a", 6)], [("a", 12)])
    assert (
        "negative" in report["left_out"]["set1/tasks.json"]
        and "lasso" in report["left_out"]["set1/tasks.json"]
    )
    mine = desk.stored()["my photo (1).jpg"]
    assert [(desk.classes()[item.class_id], item.box) for item in mine.objects] == [
        ("dog", (0, 0, WIDTH / 2, HEIGHT / 2))
    ]
    assert not mine.image.complete


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.txt", "0 0.5 0.5 0.25 0.5 0.91 1"), ("b.csv", 'image_id,bbox\na,"[36.0, 16, 24, 32]"')],
)
def test_a_tracked_line_and_a_bbox_column_are_boxes(desk, name, text):
    desk.bring_all(A, {name: text})
    assert [(item.box, item.mask) for item in desk.objects("a.jpg")] == [((36, 16, 60, 48), None)]
