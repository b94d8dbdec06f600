"""The order of objects, ignored pixels, finished regions, locks and tracks, out and in again."""

import csv
import io

import numpy as np
import pytest

from fewmask_ml import masks
from tests.exchange.desk import block, photo, pixels

ROAD, CAR, BLUR = block(0, 20, 96, 64), block(10, 30, 30, 50), block(60, 0, 96, 10)
REGION = [0, 0, 48, 40]


@pytest.fixture
def street(desk):
    street = desk.another(["road", "car"])
    street.bring_all({"a.jpg": photo()})
    return street


def shares(desk):
    rows = csv.DictReader(io.StringIO(desk.export("measurements")["images.csv"].decode("utf-8-sig")))
    return [float(row["covered_share"]) for row in rows]


@pytest.mark.parametrize("order", [1, -1])
def test_the_last_object_is_on_top_wherever_labels_are_flat(street, order):
    objects = [{"class_id": 1, "mask": ROAD}, {"class_id": 2, "mask": CAR}][::order]
    street.label("a.jpg", objects, ignore=masks.encode(BLUR))
    car = CAR & (order == 1)
    classes = ROAD + car.astype(int) + BLUR * 255
    numbers = np.where(car | (order == -1), 2, 1) * ROAD
    voc = street.export("voc")
    assert np.array_equal(pixels(street.export("masks")["a.png"]), classes)
    assert np.array_equal(pixels(voc["SegmentationClass/a.png"]), classes)
    assert np.array_equal(pixels(voc["SegmentationObject/a.png"]), numbers + BLUR * 255)
    assert np.array_equal(pixels(street.export("instances")["a.tif"]), numbers)
    assert shares(street) == pytest.approx([(classes == each).sum() / (~BLUR).sum() for each in (1, 2)], 1e-4)
    overlay = pixels(street.admin.get(f"/api/images/{street.stored()['a.jpg'].image.id}/overlay").content)
    on_the_car, on_the_road = overlay[160, 80].tolist(), overlay[160, 280].tolist()
    assert (on_the_car == on_the_road) == (order == -1)


def test_beyond_its_regions_an_unfinished_image_has_no_background(street):
    street.label("a.jpg", [], complete=False, regions=[REGION])
    assert np.array_equal(pixels(street.export("masks")["a.png"]), ~block(*REGION) * 255)
    street.label("a.jpg", [{"class_id": 2, "mask": CAR}], complete=False)
    assert np.array_equal(pixels(street.export("masks")["a.png"]), np.where(CAR, 2, ~block(*REGION) * 255))
    assert shares(street) == pytest.approx([0, 200 / (48 * 40)], 1e-4)
    street.label("a.jpg", [{"class_id": 2, "mask": CAR}])
    assert np.array_equal(pixels(street.export("masks")["a.png"]), CAR * 2)


@pytest.mark.parametrize("format", ["masks", "instances", "coco", "voc", "labelme", "cvat", "yolo"])
def test_our_own_export_brings_back_regions_locks_and_tracks(street, format):
    objects = [{"mask": block(40, 0, 90, 15), "locked": True}, {"class_id": 2, "mask": CAR, "track": "blue"}]
    street.label("a.jpg", objects, complete=False, regions=[REGION])
    copy = street.another()
    copy.bring_all(files := street.export(format, images=True))
    back = copy.stored()["a.jpg"]
    assert (back.regions, back.ignore, back.image.complete) == ([tuple(REGION)], None, False)
    kept = [(True, None), (None, "blue")] if format != "masks" else [(None, None)] * 2
    assert [(item.locked, item.track) for item in back.objects] == kept
    copy.bring_all(files)
    assert copy.stored()["a.jpg"].image.revision == 1
