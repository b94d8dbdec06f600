"""The formats that hold answers: label images and tables."""

import csv
import io
from unittest.mock import patch

import numpy as np
import pytest
import tifffile
from sqlalchemy import update

from fewmask_ml import masks
from fewmask_server.images.tables import Image
from tests.exchange.desk import HEIGHT, WIDTH, block, photo
from tests.support.api import ok
from tests.support.media import dicom

VALUES = np.random.default_rng(0).integers(0, 4096, (3, 2, HEIGHT, WIDTH), np.uint16)
LEFT, RIGHT = block(0, 0, 20, 10), block(20, 0, 50, 10)


def rows(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def numbers(row, *columns):
    return pytest.approx([float(row[column]) for column in columns], rel=1e-6)


def stack(values, **metadata):
    tifffile.imwrite(file := io.BytesIO(), values, imagej=True, resolution=(2, 2), metadata=metadata)
    return file.getvalue()


def test_touching_objects_stay_apart_in_instances_and_masks_say_that_they_do_not(desk):
    desk = desk.another(["cell", "=nucleus"])
    desk.bring_all({"a.jpg": photo(0), "b.jpg": photo(1)})
    desk.label("a.jpg", [{"mask": LEFT}, {"mask": RIGHT}])
    desk.label("b.jpg", [{"mask": LEFT}, {"mask": RIGHT, "class_id": 2}, {"mask": block(0, 11, 9, 20)}])
    desk.export("masks")
    assert [change[:17] for change in desk.exported["changes"]] == ["1 image: Touching"]
    files = desk.export("instances")
    numbered = tifffile.imread(io.BytesIO(files["a.tif"]))
    assert numbered.dtype == np.uint16 and np.array_equal(numbered, LEFT + 2 * RIGHT)
    classes = [(row["file"], row["object"], row["class"]) for row in rows(files["classes.csv"])]
    assert classes[1:4] == [("a.tif", "2", "cell"), ("b.tif", "1", "cell"), ("b.tif", "2", "'=nucleus")]
    assert {"a.jpg", "a_masks.tif"} < desk.export("instances", images=True).keys()


def test_objects_are_measured_on_the_files_own_values_and_scale(desk):
    desk = desk.another(["cell"])
    desk.bring_all(
        {
            "a.jpg": photo(),
            "ct.dcm": dicom(VALUES[0, 0], PixelSpacing=[2, 0.5], RescaleSlope=1, RescaleIntercept=-1024),
            "z.tif": stack(VALUES, axes="ZCYX", unit="um"),
        }
    )
    for name in ("a.jpg", "ct.dcm", "z.tif/000000.png", "z.tif/000002.png"):
        desk.label(name, [{"mask": RIGHT}])

    def measured():
        return sorted(rows(desk.export("measurements")["objects.csv"]), key=lambda row: row["image"])

    assert measured()[0]["real_area"] == ""
    assert desk.admin.patch(desk.path, json={"pixel_size": "3 furlongs"}).status_code == 422
    ok(desk.admin.patch(desk.path, json={"pixel_size": "0.1 cm"}))
    plain, scan, first, third = table = measured()
    for row in table:
        assert numbers(row, "area", "length", "width", "centroid_x", "x0", "x1") == [300, 30, 10, 35, 20, 50]
    assert [row["unit"] for row in table] == ["cm", "mm", "um", "um"]
    assert numbers(plain, "real_area", "real_length") == [3, 3]
    assert numbers(scan, "real_area", "real_length", "real_width") == [300, 20, 15]
    assert numbers(scan, "mean_intensity") == [VALUES[0, 0][RIGHT].mean() - 1024]
    assert scan["mean_intensity_1"] == first["mean_intensity_3"] == ""
    for row, channels in ((first, VALUES[0]), (third, VALUES[2])):
        assert numbers(row, "mean_intensity_1", "mean_intensity_2") == channels[:, RIGHT].mean(1).tolist()
        assert numbers(row, "real_area") == [75]
    # The editor works out the same areas from these.
    addresses = [f"/api/images/{each.image.id}/pixel-size" for each in desk.stored().values()]
    sizes = [ok(desk.admin.get(address)) for address in addresses]
    with patch(
        "fewmask_server.images.measured._read_pixel_size", side_effect=AssertionError("Decoded again")
    ):
        assert [ok(desk.admin.get(address)) for address in addresses] == sizes
    assert {(round(300 * size["width"] * size["height"], 6), size["unit"]) for size in sizes} == {
        (3, "cm"),
        (300, "mm"),
        (75, "um"),
    }


def test_a_channel_that_was_stored_as_an_image_of_its_own_is_measured_alone(desk):
    desk = desk.another(["cell"])
    desk.bring_all({"z.tif": stack(VALUES, axes="ZCYX")})
    image = desk.stored()["z.tif/000001.png"].image
    with desk.api.context.database.write() as session:
        older = image.view_key.rpartition(".")[0]
        session.execute(update(Image).where(Image.id == image.id).values(view_key=older))
    desk.label(image.name, [{"mask": RIGHT}])
    (row,) = rows(desk.export("measurements")["objects.csv"])
    assert numbers(row, "mean_intensity") == [VALUES[0, 1][RIGHT].mean()]


def test_each_image_has_totals_for_each_class(desk):
    desk = desk.another(["road", "car"])
    desk.bring_all({"a.jpg": photo(0), "empty.jpg": photo(1), "unlabelled.jpg": photo(2)})
    objects = [{"mask": LEFT | RIGHT}, {"mask": LEFT, "class_id": 2}, {"points": [[9, 50, 1]], "class_id": 2}]
    desk.label("a.jpg", objects, complete=False, ignore=masks.encode(block(0, 32, WIDTH, HEIGHT)))
    desk.label("empty.jpg", [])
    files = desk.export("measurements")
    assert [row["area"] for row in rows(files["objects.csv"])] == ["500", "200"]
    road, car, *empty = rows(files["images.csv"])
    columns = "complete", "count", "weak_count", "area", "covered_share"
    assert numbers(road, *columns) == [0, 1, 0, 300, 300 / (32 * WIDTH)]
    assert numbers(car, *columns) == [0, 1, 1, 200, 200 / (32 * WIDTH)]
    assert [numbers(row, *columns) for row in empty] == [[1, 0, 0, 0, 0]] * 2
