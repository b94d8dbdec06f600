"""Files as other tools write them, and ours as other tools read them."""

import base64
import json
from xml.etree import ElementTree

import cv2
import numpy as np
import pytest
import supervision
from PIL import Image, ImageDraw
from pycocotools import mask as coco_mask
from pycocotools.coco import COCO

from fewmask_ml import masks
from fewmask_server.exchange.formats.outlines import outlines
from tests.exchange.desk import HEIGHT, WIDTH, Desk, block, coco, disc, photo, pixels, unpack
from tests.support.pictures import encoded

IMAGES = {"a.jpg": photo()}
RING = disc() & ~disc(radius=9)
CORNER = block(50, 20, 96, 64)
TRIANGLE = [[10.3, 5.6], [70.2, 12.5], [30.7, 55.1]]


@pytest.fixture(scope="module")
def ours(shared_api):
    desk = Desk(shared_api, ["zebra", "apple", "10"])
    desk.bring_all(IMAGES)
    desk.label("a.jpg", [{"mask": RING, "class_id": 3}, {"mask": CORNER}])
    return desk


def as_pycocotools(polygons):
    flat = [np.ravel(polygon).tolist() for polygon in polygons]
    merged = coco_mask.merge(coco_mask.frPyObjects(flat, HEIGHT, WIDTH))
    return {"size": [HEIGHT, WIDTH], "counts": merged["counts"].decode()}


def seen(desk):
    return [
        (desk.classes()[item.class_id], item.mask or item.box or item.points)
        for item in desk.objects("a.jpg")
    ]


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_pycocotools_reads_our_coco(ours, tmp_path):
    unpack(ours.export("coco"), tmp_path)
    data = COCO(tmp_path / "annotations.json")
    first, second = data.loadAnns(data.getAnnIds())
    assert np.array_equal(data.annToMask(first), RING) and np.array_equal(data.annToMask(second), CORNER)
    assert (first["area"], second["bbox"]) == (RING.sum(), [50, 20, 46, 44])
    assert [data.cats[item["category_id"]]["name"] for item in (first, second)] == ["10", "zebra"]


@pytest.mark.parametrize("format", ["yolo", "yolo-boxes", "voc"])
def test_supervision_reads_our_files(ours, tmp_path, format):
    unpack(ours.export(format, images=True), tmp_path)
    if format == "voc":
        data = supervision.DetectionDataset.from_pascal_voc(
            str(tmp_path / "JPEGImages"), str(tmp_path / "Annotations")
        )
    else:
        data = supervision.DetectionDataset.from_yolo(
            *(str(tmp_path / name) for name in ("images", "labels", "data.yaml"))
        )
    (found,) = data.annotations.values()
    assert [data.classes[index] for index in found.class_id] == ["10", "zebra"]
    if format == "yolo":
        assert np.array_equal(found.mask, [RING, CORNER])
    else:
        assert np.allclose(found.xyxy, [[22, 12, 59, 49], [50, 20, 96, 64]], atol=1e-3)


@pytest.mark.parametrize("format", ["coco", "yolo", "pascal_voc"])
def test_we_read_supervisions_files_as_it_does(desk, tmp_path, format):
    unpack({"images/a.jpg": IMAGES["a.jpg"]}, tmp_path)
    path, images, labels = (str(tmp_path / name) for name in ("images/a.jpg", "images", "labels"))
    drawn = supervision.Detections(np.array([[22.0, 12, 59, 49]]), disc()[None], class_id=np.array([1]))
    data = supervision.DetectionDataset(["cat", "dog"], [path], {path: drawn})
    places = {"coco": [f"{labels}/a.json"], "yolo": [labels, f"{labels}/data.yaml"], "pascal_voc": [labels]}[
        format
    ]
    getattr(data, f"as_{format}")(None, *places)
    desk.bring_all(IMAGES, {file.name: file.read_bytes() for file in (tmp_path / "labels").iterdir()})
    if format == "coco":
        expected = as_pycocotools(
            json.loads((tmp_path / "labels/a.json").read_text())["annotations"][0]["segmentation"]
        )
    else:
        (found,) = getattr(supervision.DetectionDataset, f"from_{format}")(
            images, *places
        ).annotations.values()
        expected = masks.encode(np.asarray(found.mask[0]))
    assert seen(desk) == [("dog", expected)]


@pytest.mark.parametrize("seed", range(8))
def test_polygons_give_back_any_mask_exactly(seed):
    random = np.random.default_rng(seed)
    for density in (0.3, 0.55, 0.7, 0.9):
        mask = random.random(random.integers(1, 40, 2)) < density
        painted = np.zeros(mask.shape, np.uint8)
        for polygon in outlines(masks.Patch(0, 0, mask)):
            assert len(polygon) >= 3
            cv2.fillPoly(painted, [polygon.astype(np.int32)], 1)
        assert np.array_equal(painted, mask)


def test_every_form_of_coco_is_read(desk):
    square = [80, 40, 90, 40, 90, 50, 80, 50]
    objects = [
        {"segmentation": [np.ravel(TRIANGLE).tolist(), square], "category_id": 7},
        {"segmentation": masks.encode(RING), "category_id": 0},
        {
            "segmentation": {"size": [HEIGHT, WIDTH], "counts": [HEIGHT + 2, 3, HEIGHT * WIDTH - HEIGHT - 5]},
            "iscrowd": 1,
        },
        {"segmentation": [], "bbox": [1.5, 2, 10, 200]},
    ]
    content = coco(["a.jpg", "b.jpg"], objects, [(0, "zero"), (1, "one"), (7, "seven"), (3, "unused")])
    desk.bring_all(IMAGES | {"b.jpg": photo(1)}, {"c.json": "\ufeff" + json.dumps(content)})
    assert desk.classes() == {1: "one", 3: "unused", 7: "seven", 8: "zero"}
    assert seen(desk) == [
        ("seven", as_pycocotools([TRIANGLE, square])),
        ("zero", masks.encode(RING)),
        ("one", masks.encode(block(1, 2, 2, 5))),
        ("one", (1.5, 2, 11.5, 64)),
    ]
    assert desk.stored()["b.jpg"].image.complete


def test_yolo_boxes_confidences_and_empty_files(desk):
    labels = {
        "a.txt": "1 0.5 0.5 0.25 0.5\r\n\r\n0 0.25 0.25 0.5 0.5 0.93\n",
        "b.txt": "",
        "data.yaml": "names: [no, 010]",
    }
    desk.bring_all(IMAGES | {"b.jpg": photo(1)}, labels)
    assert seen(desk) == [("010", (36, 16, 60, 48)), ("no", (0, 0, 48, 32))]
    assert desk.stored()["b.jpg"].image.complete
    report = desk.bring({"c.jpg": photo(2)}, {"c.txt": "0 40 30 10 10"})
    assert "not fractions" in report["left_out"]["set1/c.txt"]


def test_voc_class_masks_stand_in_where_objects_are_not_numbered(desk):
    box = "<bndbox><xmin>23</xmin><ymin>13</ymin><xmax>59</xmax><ymax>49</ymax></bndbox>"
    xml = f"<annotation><filename>old.jpg</filename><object><name>dog</name>{box}</object></annotation>"
    colours = encoded(RING[..., None] * np.array([0, 128, 0], np.uint8))
    files = {
        "JPEGImages/a.jpg": photo(),
        "Annotations/a.xml": xml,
        "SegmentationClass/a.png": colours,
        "SegmentationObject/a.png": colours,
        "ImageSets/Main/default.txt": "a\n",
        "labelmap.txt": "# label:color_rgb:parts:actions\nbackground:0,0,0::\ncat:128,0,0::\ndog:0,128,0::\n",
    }
    desk.bring_all(files)
    (item,) = desk.objects("JPEGImages/a.jpg")
    assert (desk.classes()[item.class_id], item.mask) == ("dog", masks.encode(RING))


def test_labelme_shapes_are_drawn_as_labelme_draws_them(desk):
    def drawn(*strokes):
        canvas = Image.new("L", (WIDTH, HEIGHT))
        for method, points in strokes:
            getattr(ImageDraw.Draw(canvas), method)([tuple(point) for point in points], outline=1, fill=1)
        return masks.encode(np.asarray(canvas, bool))

    shapes = [
        {"label": "a", "points": TRIANGLE, "shape_type": "polygon", "group_id": 0},
        {"label": "b", "points": [[60, 50], [20, 10]], "shape_type": "rectangle"},
        {"label": "a", "points": [[90, 50], [90, 40]], "shape_type": "circle", "group_id": 0},
        {"label": "b", "points": [[96, 3]], "shape_type": "point"},
    ]
    content = {
        "version": "5.4.1",
        "shapes": shapes,
        "imagePath": "..\\x\\a.jpg",
        "imageHeight": 64,
        "imageWidth": 96,
    }
    desk.bring_all(IMAGES | {"renamed.json": content})
    both = drawn(("polygon", TRIANGLE), ("ellipse", [[80, 40], [100, 60]]))
    assert seen(desk) == [("a", both), ("b", (20, 10, 60, 50)), ("b", [(95.5, 3, 1)])]


def test_labelme_can_place_our_masks(ours):
    shape = json.loads(ours.export("labelme")["a.json"])["shapes"][0]
    (x0, y0), (x1, y1) = shape["points"]
    placed = np.zeros_like(RING)
    placed[y0 : y1 + 1, x0 : x1 + 1] = pixels(base64.b64decode(shape["mask"]))
    assert shape["shape_type"] == "mask" and np.array_equal(placed, RING)


def test_cvat_shapes_follow_their_z_order(desk):
    corners = ";".join(f"{x},{y}" for x, y in TRIANGLE)
    xml = f"""<annotations><version>1.1</version>
      <meta><job><labels><label><name>unused</name></label><label><name>a</name></label></labels></job></meta>
      <image id="0" name="a.jpg" width="96" height="64">
        <polygon label="a" points="{corners}" z_order="2"/><tag label="a"/>
        <mask label="a" rle="0, 3, 2, 1" left="4" top="6" width="3" height="2" z_order="1"/>
        <box label="a" xtl="20" ytl="25" xbr="40" ybr="35" rotation="90" z_order="0"/>
      </image></annotations>"""
    desk.bring_all(IMAGES, {"annotations.xml": xml})
    assert desk.classes() == {1: "unused", 2: "a"}
    (_, box), (_, mask), (_, polygon) = seen(desk)
    assert box == pytest.approx((25, 20, 35, 40))
    assert (mask, polygon) == (
        masks.encode(block(4, 6, 7, 7) | block(6, 7, 7, 8)),
        as_pycocotools([TRIANGLE]),
    )


def test_our_cvat_runs_start_with_background(ours):
    mask = ElementTree.fromstring(ours.export("cvat")["annotations.xml"]).findall("image/mask")[1]
    assert [mask.get(key) for key in ("rle", "left", "top", "width", "height")] == [
        "0, 2024",
        "50",
        "20",
        "46",
        "44",
    ]


def test_label_studio_tasks(desk):
    def result(kind, **value):
        return {"type": kind, "original_width": WIDTH, "original_height": HEIGHT, "value": value}

    # What Label Studio's own `mask2rle` makes of this block.
    brush, painted = list(bytes.fromhex("00006000391bff030b009fff80bb804fffd6dac000")), block(3, 2, 5, 4)
    results = [
        result("brushlabels", format="rle", rle=brush, brushlabels=["a"]),
        result("rectanglelabels", x=25, y=25, width=50, height=25, rotation=0, rectanglelabels=["b"]),
        result("polygon", points=[[x / 0.96, y / 0.64] for x, y in TRIANGLE]) | {"id": "p"},
        result("labels", labels=["c"]) | {"id": "p"},
        result("keypointlabels", x=50, y=50, width=0.3, keypointlabels=["a"]),
        result("choices", choices=["sharp"]),
    ]
    tasks = [
        {
            "id": 1,
            "annotations": [{"result": []}, {"result": results}],
            "data": {"image": "/data/upload/3/0a1b2c3d-a.jpg"},
        },
        {"id": 2, "annotations": [{"result": [], "was_cancelled": True}], "data": {"image": "b.jpg"}},
        {"id": 3, "annotations": [{"result": []}], "data": {"img": "/data/local-files/?d=set/c%201.jpg"}},
    ]
    desk.bring_all(IMAGES | {"b.jpg": photo(1), "c 1.jpg": photo(2)}, {"project-3.json": tasks})
    expected = [("a", masks.encode(painted)), ("b", (24, 16, 72, 32)), ("c", as_pycocotools([TRIANGLE]))]
    assert seen(desk) == [*expected, ("a", [(48, 32, 1)])]
    assert not desk.stored()["b.jpg"].image.complete and desk.stored()["c 1.jpg"].image.complete


@pytest.mark.parametrize(
    ("key_points", "data"),
    [
        ("0.45 0.4 2 0.55 0.6 2", ""),
        ("0.45 0.4 1 0 0 0", ""),
        ("0.45 0.4 2", ""),
        ("0.5 0.3 0.4 0.4 0.6 0.4 0.42 0.7 0.58 0.7 0 0", ""),
        ("0.5 0.3 0.9 0.4 0.4 0.8 0.6 0.4 0.7 0.42 0.7 0.9", ""),
        ("0.45 0.4 0.55 0.6", "kpt_shape: [2, 2]"),
        ("0.45 0.4 0.9 0.55 0.6 0.8 0.95", "kpt_shape: [2, 3]"),
    ],
)
def test_a_yolo_pose_is_its_box_and_no_polygon(desk, key_points, data):
    labels = {"a.txt": f"0 0.5 0.5 0.25 0.5 {key_points}", "data.yaml": f"names: [dog]\n{data}"}
    assert "key points" in desk.bring_all(IMAGES, labels)["notes"][0]
    assert seen(desk) == [("dog", (36, 16, 60, 48))]


def test_a_yolo_polygon_along_the_border_is_no_pose(desk):
    desk.bring_all(IMAGES, {"a.txt": "0 0 0 1 0 1 1 0 1 0 0"})
    assert desk.flat("a.jpg").all()


def yolo_line(*numbers):
    return "0 " + " ".join(f"{number:.6f}" for number in np.concatenate(numbers, axis=None))


@pytest.mark.parametrize("key_points", [2, 4, 17])
def test_a_folder_of_yolo_poses_needs_no_kpt_shape(desk, key_points):
    random, lines = np.random.default_rng(0), []
    for _ in range(30):
        middle, size = random.uniform(0.3, 0.7, 2), random.uniform(0.1, 0.4, 2)
        lines.append(yolo_line(middle, size, middle + size * random.uniform(-0.5, 0.5, (key_points, 2))))
    desk.bring_all(IMAGES, {"a.txt": "\n".join(lines)})
    assert [bool(item.mask) for item in desk.objects("a.jpg")] == [False] * 30


@pytest.mark.parametrize("corners", [3, 4, 40])
def test_yolo_polygons_that_would_fit_a_pose_stay_polygons_and_are_pointed_out(desk, corners):
    angles = np.linspace(0, 2 * np.pi, corners, endpoint=False)
    ring = 0.05 * np.stack([np.cos(angles), np.sin(angles)], 1)
    report = desk.bring_all(IMAGES, {"a.txt": "\n".join(yolo_line(ring + 0.4 + n / 50) for n in range(5))})
    assert [bool(item.mask) for item in desk.objects("a.jpg")] == [True] * 5
    assert "kpt_shape" in " ".join(report["notes"])
