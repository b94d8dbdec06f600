import cv2
import numpy as np
import pytest

from fewmask_ml.geometry import Point, Window
from fewmask_ml.inference.corrections import changed_at, leaning, obeying, pulled
from fewmask_ml.inference.windows import Logits, steady_window, tiles
from fewmask_ml.masks import Patch, iou


def test_enlarging_part_of_the_logits_equals_enlarging_all():
    rng = np.random.default_rng(0)
    for _ in range(40):
        values = np.full((32, 32), -3, np.float32)
        x, y = rng.integers(0, 26, 2)
        values[y : y + 6, x : x + 6] = rng.normal(2, 2, (6, 6))
        window = Window(7, 9, *rng.integers(50, 300, 2).tolist())
        enlarged = cv2.resize(values, (window.width, window.height))
        differs = Logits(window, values).mask().crop(window) != (enlarged > 0)
        assert np.abs(enlarged[differs]).max(initial=0) < 0.2


def test_tiles_share_out_every_pixel_once():
    rng = np.random.default_rng(0)
    for _ in range(100):
        window, span = Window(3, 5, *rng.integers(6, 400, 2).tolist()), int(rng.integers(16, 200))
        owners = np.zeros((window.y1, window.x1), int)
        for tile, own in tiles(window, span):
            assert max(tile.width, tile.height) <= span
            assert tile.overlap(own) == own
            assert tile.overlap(window) == tile
            owners[own.slices] += 1
        assert (owners[window.slices] == 1).all()


def test_boxes_that_differ_little_share_a_window():
    first, second = (
        steady_window(box, 900, 900, 0.2, 64) for box in [(101, 99, 305, 300), (104, 102, 301, 306)]
    )
    assert first == second


def test_a_click_is_obeyed_however_sure_the_network_is():
    window = Window(0, 0, 640, 480)
    for sign, positive in ((-1, True), (1, False)):
        click = Point(100.2, 470.9, positive)
        mask = obeying(Logits(window, np.full((64, 64), sign * 30, np.float32)), click)
        assert mask.covers(click) == positive
        assert mask.covers(Point(500, 50)) != positive


def test_a_correction_keeps_what_lies_elsewhere():
    old = Patch(0, 0, np.array([[1, 1, 0, 0, 0, 0, 1]], bool))
    new = Patch(0, 0, np.array([[0, 1, 1, 1, 0, 1, 0]], bool))
    window = Window(0, 0, 7, 1)
    assert changed_at(Point(2, 0), old, new, window, []).crop(window).tolist() == [[1, 1, 1, 1, 0, 0, 1]]
    assert changed_at(Point(6, 0, False), old, new, window, []).crop(window).tolist() == [
        [1, 1, 0, 0, 0, 0, 0]
    ]


def test_specks_go_and_real_parts_stay():
    values = np.full((64, 64), -2, np.float32)
    values[:30, :30], values[40:50, 40:50], values[60, 60] = 2, 2, 2
    assert Logits(Window(0, 0, 64, 64), values).without_specks().mask().pixels.sum() == 900 + 100


def test_a_correction_tips_a_timid_answer_out_to_the_far_side_of_the_error():
    distance = np.hypot(*(np.mgrid[:128, :128] - 63.5))
    logits = Logits(Window(0, 0, 128, 128), ((30 - distance) / 10).astype(np.float32))
    previous, click = Patch(0, 0, distance < 20), Point(64 + 32, 64)
    assert iou(leaning(logits, click, previous, 3).mask(), Patch(0, 0, distance < 43)) > 0.93
    assert iou(leaning(logits, click, previous, 0.5).mask(), Patch(0, 0, distance < 35)) > 0.98
    assert leaning(logits, Point(64 + 22, 64), previous, 3).values == pytest.approx(logits.values)


def test_a_click_near_the_outline_pulls_it_even_where_the_network_is_sure():
    distance = np.hypot(*(np.mgrid[:128, :256] - np.array([63.5, 127.5])[:, None, None]))
    previous, window = Patch(0, 0, distance < 40), Window(0, 0, 256, 128)
    sure = Logits(window, ((40 - distance[:, ::2]) / 4).astype(np.float32))
    out = pulled(sure, Point(128 + 48, 64), previous).mask()
    assert out.covers(Point(128 + 48, 64)) and not out.covers(Point(128 + 58, 64))
    assert not out.covers(Point(128 - 44, 64))
    inwards = pulled(sure, Point(128 + 32, 64, False), previous).mask()
    assert not inwards.covers(Point(128 + 33, 64)) and inwards.covers(Point(128 + 22, 64))
    for far_or_right in (Point(128 + 100, 64), Point(128, 64, False), Point(128 + 35, 64)):
        assert pulled(sure, far_or_right, previous) is sure
