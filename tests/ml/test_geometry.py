import math

import numpy as np
import pytest

from fewmask_ml.errors import InvalidPrompt
from fewmask_ml.geometry import Point, Window, check_point, clip_box, window_around


def test_a_box_partly_outside_is_clipped():
    assert clip_box([-5, 2.5, 30, 8], 20, 10) == (0, 2.5, 20, 8)


@pytest.mark.parametrize(
    ("box", "cause"),
    [
        ([1, 1, 1, 5], "no area"),
        ([5, 5, 1, 1], "no area"),
        ([20, 0, 30, 5], "wholly outside"),
        ([0, 0, math.nan, 5], "finite"),
        ([0, 0, 5], "four"),
    ],
)
def test_a_bad_box_is_refused_with_its_cause(box, cause):
    with pytest.raises(InvalidPrompt, match=cause):
        clip_box(box, 20, 10)


@pytest.mark.parametrize("point", [[20, 0, 1], [-0.1, 0, 1], [1, 1, 2], [1, math.inf, 1], [1, 1]])
def test_a_bad_point_is_refused(point):
    with pytest.raises(InvalidPrompt):
        check_point(point, 20, 10)


def test_a_window_holds_its_box_and_stays_in_the_image():
    rng = np.random.default_rng(0)
    for _ in range(500):
        width, height = rng.integers(1, 900, 2).tolist()
        (x0, x1), (y0, y1) = np.sort(rng.uniform(0, width, 2)), np.sort(rng.uniform(0, height, 2))
        window = window_around((x0, y0, x1, y1), width, height, margin=0.2, least=64)
        assert 0 <= window.x0 <= x0 <= x1 <= window.x1 <= width
        assert 0 <= window.y0 <= y0 <= y1 <= window.y1 <= height
        assert window.width >= min(64, width)
        assert window.height >= min(64, height)


def test_a_window_maps_points_and_boxes_alike():
    window = Window(10, 20, 110, 70)
    assert window.map_point(Point(60, 45, False), (200, 200)) == Point(100, 100, False)
    assert window.map_box((10, 20, 60, 45), (200, 200)) == (0, 0, 100, 100)
