import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image

from fewmask_ml import Point, masks
from fewmask_ml.errors import CannotTrain
from fewmask_ml.loading import pool_of, sample_from_arrays, samples_from_folders, weakened

PIXELS = np.random.default_rng(0).integers(0, 255, (10, 14, 3), np.uint8)


def mask_of(first, second):
    mask = np.zeros((10, 14), np.uint8)
    mask[1:4, 1:4], mask[6:9, 8:13] = first, second
    return mask


def folders(root, mask, image=None, name="a/one.png", **options):
    for path in (root / "images" / "a", root / "masks" / "a"):
        path.mkdir(parents=True)
    (image or Image.fromarray(PIXELS)).save(root / "images" / name, **options)
    Image.fromarray(mask).save(root / "masks" / "a" / "one.png")
    return root / "images", root / "masks"


def test_arrays_become_objects_and_weak_labels():
    sample = sample_from_arrays(PIXELS, mask_of(5, 2))
    assert pool_of([sample]).class_ids == [2, 5]
    assert [each.box for each in weakened(sample, "box").objects] == [(8, 6, 13, 9), (1, 1, 4, 4)]
    assert weakened(sample, "point").objects[1].points == [Point(2.5, 2.5)]
    assert not weakened(sample, "point").has_masks


@pytest.mark.parametrize(
    ("mask", "class_ids", "ignored"),
    [
        (mask_of(255, 255), [1, 1], 0),
        (mask_of(1, 1) > 0, [1, 1], 0),
        (np.dstack([mask_of(255, 255)] * 3), [1, 1], 0),
        (mask_of(255, 4), [4], 9),
        (mask_of(150, 255), [150, 255], 0),
    ],
)
def test_masks_are_binary_or_indexed(tmp_path, mask, class_ids, ignored):
    (sample,) = samples_from_folders(*folders(tmp_path, mask))
    assert [each.class_id for each in sample.objects] == class_ids
    assert (masks.area(sample.ignore) if sample.ignore else 0) == ignored
    assert np.array_equal(sample.load(), PIXELS)


CLEAN = mask_of(255, 255).repeat(4, 0).repeat(4, 1)
PHOTO = PIXELS.repeat(4, 0).repeat(4, 1)
RINGING = np.random.default_rng(0).integers(0, 6, CLEAN.shape, np.uint8)


@pytest.mark.parametrize(
    "saved",
    [
        pytest.param(cv2.GaussianBlur(CLEAN, (3, 3), 0.5), id="soft edges"),
        pytest.param(np.where(CLEAN, 255 - RINGING, RINGING), id="once a JPEG"),
        pytest.param(np.dstack([CLEAN * 0] * 3 + [CLEAN]), id="black on nothing"),
        pytest.param(np.dstack([CLEAN | 255] * 3 + [CLEAN]), id="white on nothing"),
        pytest.param(np.dstack([CLEAN] * 3 + [CLEAN | 255]), id="opaque"),
        pytest.param(np.dstack([CLEAN, CLEAN * 0, CLEAN * 0]), id="red"),
        pytest.param(CLEAN.astype(np.uint16) * 257, id="16 bits"),
    ],
)
def test_a_mask_as_people_save_it_equals_the_clean_one(tmp_path, saved):
    (sample,) = samples_from_folders(*folders(tmp_path, saved, Image.fromarray(PHOTO)))
    assert sample.objects == sample_from_arrays(PHOTO, CLEAN > 0).objects
    assert sample.ignore is None


def test_ones_in_one_file_and_white_in_another_are_the_same_class(tmp_path):
    images, labels = folders(tmp_path, mask_of(1, 1))
    Image.fromarray(PIXELS).save(images / "two.png")
    Image.fromarray(mask_of(255, 255)).save(labels / "two.png")
    ones, white = samples_from_folders(images, labels)
    assert ones.objects == white.objects == sample_from_arrays(PIXELS, mask_of(1, 1)).objects


@pytest.mark.parametrize("suffix", ["jpg", "tif"])
def test_a_turned_photo_is_read_upright(tmp_path, suffix):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    stored = Image.fromarray(np.rot90(PIXELS))
    (sample,) = samples_from_folders(*folders(tmp_path, mask_of(1, 1), stored, f"a/one.{suffix}", exif=exif))
    assert sample.load().shape == (sample.height, sample.width, 3) == (10, 14, 3)


@pytest.mark.parametrize(
    ("mask", "name", "cause"),
    [
        (PIXELS, "a/one.png", r"one\.png .* photo"),
        (np.dstack([mask_of(255, 0), mask_of(0, 255), mask_of(0, 0)]), "a/one.png", "several colours"),
        (mask_of(4, 255), "a/one.png", "ignore none"),
        (mask_of(1, 1).T, "a/one.png", "Resize"),
        (PIXELS, "two.png", "No image"),
    ],
)
def test_a_mask_that_does_not_fit_is_named(tmp_path, mask, name, cause):
    with pytest.raises(CannotTrain, match=cause):
        samples_from_folders(*folders(tmp_path, mask, name=name))
