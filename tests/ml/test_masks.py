import numpy as np
import pytest
from pycocotools import mask as coco

from fewmask_ml import masks
from fewmask_ml.errors import InvalidMask
from fewmask_ml.geometry import Point, Window
from fewmask_ml.masks import Patch


def random_masks(count=300):
    rng = np.random.default_rng(0)
    for _ in range(count):
        height, width = rng.integers(1, 40, 2)
        mask = rng.random((height, width)) < rng.choice([0, 0.02, 0.5, 0.98, 1])
        if rng.random() < 0.5:
            mask[: rng.integers(height)] = False
            mask[:, rng.integers(width) + 1 :] = False
        yield mask


def test_run_lengths_agree_with_pycocotools():
    for mask in random_masks():
        theirs = coco.encode(np.asfortranarray(mask.astype(np.uint8)))
        ours = masks.encode(mask)
        assert ours == {"size": list(mask.shape), "counts": theirs["counts"].decode()}
        assert masks.encode_patch(Patch(0, 0, mask).trimmed(), *mask.shape) == ours
        assert np.array_equal(masks.decode(ours), mask)
        assert masks.area(ours) == mask.sum()
        x, y, width, height = coco.toBbox(theirs)
        assert masks.bounding_box(ours) == ((x, y, x + width, y + height) if mask.any() else None)


def test_a_small_object_in_a_huge_image_stays_small():
    patch = Patch(14_000, 9_000, np.eye(3, dtype=bool))
    back = masks.decode_patch(masks.encode_patch(patch, 10_000, 15_000))
    assert back.window == Window(14_000, 9_000, 14_003, 9_003)
    assert np.array_equal(back.pixels, patch.pixels)


@pytest.mark.parametrize("counts", ["", "3", "é", "\ud800", "4 ", "o", "5O", "ooooooooo0", "41"])
def test_malformed_counts_are_refused(counts):
    with pytest.raises(InvalidMask):
        masks.validate({"size": [2, 2], "counts": counts}, 2, 2)


def test_a_mask_of_another_size_is_refused():
    with pytest.raises(InvalidMask, match=r"needs \[3, 2\]"):
        masks.validate(masks.encode(np.ones((2, 3), bool)), 3, 2)


def test_regions_partition_the_mask_and_hold_their_points():
    for mask in random_masks(60):
        parts = masks.regions(mask)
        assert sum(part.pixels.sum() for part in parts) == mask.sum()
        assert np.array_equal(masks.union(parts).crop(Window(0, 0, *mask.shape[::-1])), mask)
        assert all(part.covers(masks.interior_point(part)) for part in parts)


def test_the_interior_point_of_a_square_is_its_centre():
    assert masks.interior_point(Patch(10, 20, np.ones((5, 5), bool))) == Point(12.5, 22.5)


def test_iou_leaves_out_ignored_pixels():
    first, second = Patch(0, 0, np.ones((2, 4), bool)), Patch(2, 0, np.ones((2, 4), bool))
    assert masks.iou(first, second) == pytest.approx(4 / 12)
    assert masks.iou(first, second, ignore=Patch(0, 0, np.ones((2, 2), bool))) == pytest.approx(4 / 8)


def test_flatten_paints_the_last_on_top():
    left, right = np.array([[1, 1, 0, 0]], bool), np.array([[0, 1, 1, 0]], bool)
    assert masks.flatten([(7, masks.encode(left)), (2, masks.encode(right))], 1, 4).tolist() == [[7, 2, 2, 0]]
