"""Against scikit-image, and against shapes whose sizes are known."""

import cv2
import numpy as np
import pytest
from skimage.measure import label, regionprops

from fewmask_ml import masks
from fewmask_ml.measurements import centroid, mean_values, measure_shape


def drawn(points, width, closed=False):
    """Every pixel within half the width of a line, with round ends."""
    away = np.ones((700, 700), np.uint8)
    cv2.polylines(away, [np.round(points).astype(np.int32)], closed, 0)
    return cv2.distanceTransform(away, cv2.DIST_L2, cv2.DIST_MASK_PRECISE) < width / 2


def ellipse(length, width, degrees):
    y, x = np.mgrid[-100:100, -100:100] + 0.25
    turned = (x + 1j * y) * np.exp(1j * np.radians(degrees))
    return (turned.real / length) ** 2 + (turned.imag / width) ** 2 <= 0.25


def wave():
    x = np.linspace(60, 640, 400)
    points = np.stack([x, 350 + 120 * np.sin(x / 60)], 1)
    return points, np.hypot(*np.diff(points, axis=0).T).sum()


@pytest.mark.parametrize("seed", range(5))
def test_any_region_agrees_with_scikit_image(seed):
    random = np.random.default_rng(seed)
    values = random.integers(0, 60_000, (60, 70, 2), np.uint16)
    numbered = label(cv2.blur(random.random((60, 70)), (seed + 1, seed + 1)) > 0.55)
    for region in regionprops(numbered, values):
        patch = masks.Patch(0, 0, numbered == region.label).trimmed()
        shape = measure_shape(patch.pixels)
        assert (shape.area, shape.perimeter) == pytest.approx((region.area, region.perimeter))
        assert centroid(patch) == pytest.approx(np.array(region.centroid)[::-1] + 0.5)
        assert mean_values(patch, values) == pytest.approx(region.intensity_mean)
        assert 0 < shape.width <= shape.max_width and shape.width <= shape.length


@pytest.mark.parametrize("degrees", [0, 20, 45, 110])
@pytest.mark.parametrize("width", [30, 70, 90])
def test_an_ellipse_has_scikit_images_axes(width, degrees):
    (region,) = regionprops(ellipse(90, width, degrees).astype(int))
    shape = measure_shape(region.image)
    assert not shape.is_thin
    assert shape[2:4] == pytest.approx((region.axis_major_length, region.axis_minor_length), abs=1.5)


@pytest.mark.parametrize(("rows", "columns"), [(1, 1), (1, 2), (1, 9), (2, 40), (20, 20), (10, 30), (200, 9)])
def test_a_rectangle_has_its_sides(rows, columns):
    shape = measure_shape(np.ones((rows, columns), bool))
    assert (shape.width, shape.length) == pytest.approx(sorted((rows, columns)), rel=0.03)


@pytest.mark.parametrize("degrees", [0, 10, 22, 45, 70])
@pytest.mark.parametrize("width", [1, 3, 9, 71])
def test_a_straight_crack_has_its_length_at_any_angle(width, degrees):
    end = 50 + 600 * np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
    shape = measure_shape(drawn([(50, 50), end], width))
    assert shape.is_thin and shape.length == pytest.approx(600 + width, rel=0.03)


@pytest.mark.parametrize("roughness", [0, 0.02])
def test_a_winding_crack_is_followed(roughness):
    points, length = wave()
    flipped = (np.random.default_rng(0).random((700, 700)) < roughness) & drawn(points, 11)
    shape = measure_shape(drawn(points, 9) ^ flipped)
    assert shape.length == pytest.approx(length + 9, rel=0.04)
    assert (shape.width, shape.max_width) == pytest.approx((9, 9), abs=2)


def test_a_staircase_keeps_its_ends():
    stairs = np.eye(200, 201, dtype=bool) | np.eye(200, 201, 1, dtype=bool)
    lengths = [measure_shape(each).length for each in (stairs, stairs[::-1].copy())]
    assert lengths == pytest.approx([283, 283], rel=0.02)


def test_branches_pieces_and_loops_all_count():
    fork = drawn([(50, 50), (50, 450)], 5) | drawn([(50, 250), (250, 250)], 5)
    loop = drawn([(400, 400), (600, 400), (600, 600), (400, 600)], 5, closed=True)
    assert measure_shape(fork | loop).length == pytest.approx(600 + 800, rel=0.02)


def test_oblong_pixels_measure_the_object_and_not_its_picture():
    squeezed = ellipse(160, 80, 0)
    shape, round_one = measure_shape(squeezed, 0.5, 1), measure_shape(ellipse(160, 160, 0), 0.5, 0.5)
    assert shape.area == squeezed.sum() / 2
    assert shape[:5] == pytest.approx(round_one[:5], rel=0.04)


def test_missing_values_are_passed_over():
    values = np.array([[[1, np.nan], [np.nan, np.nan], [4, np.nan]]], np.float32)
    means = mean_values(masks.Patch(0, 0, np.ones((1, 3), bool)), values)
    assert means == pytest.approx([2.5, np.nan], nan_ok=True)
