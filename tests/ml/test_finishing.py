"""Views, specks, local corrections and parted neighbours: what surrounds every model's answer."""

from itertools import combinations

import cv2
import numpy as np
import pytest

from fewmask_ml import Picture, Point, Prompt, masks
from fewmask_ml.geometry import Window
from fewmask_ml.inference import Prediction
from fewmask_ml.inference.finishing import finished, part_neighbours, without_specks
from fewmask_ml.inference.viewing import View
from fewmask_ml.masks import Patch

SIDE = 300
WHOLE = Window(0, 0, SIDE, SIDE)


def disc(x, y, radius):
    down, across = np.ogrid[:SIDE, :SIDE]
    return np.hypot(across - x, down - y) <= radius


def square(x0, y0, x1, y1):
    return Patch(x0, y0, np.ones((y1 - y0, x1 - x0), bool)).crop(WHOLE)


def patch(pixels):
    return Patch(0, 0, pixels).trimmed()


def corrected(before, after, click):
    return finished(patch(after), Prompt(None, [click], patch(before))).crop(WHOLE)


def test_specks_and_pinholes_go_unless_they_were_clicked():
    clean, rng = disc(150, 150, 100), np.random.default_rng(0)
    spots = np.any([disc(*at, 2) for at in rng.integers(5, SIDE - 5, (150, 2))], 0)
    spots &= ~(disc(150, 150, 106) ^ disc(150, 150, 94))
    assert (without_specks(patch(clean ^ spots)).crop(WHOLE) == clean).all()
    marked = clean ^ disc(150, 150, 2) ^ disc(10, 10, 2)
    clicks = [Point(150, 150, False), Point(10, 10)]
    assert (without_specks(patch(marked), clicks).crop(WHOLE) == marked).all()


def test_a_ring_keeps_its_hole_and_a_crack_its_pieces():
    crack = cv2.line(np.zeros((SIDE, SIDE), np.uint8), (5, 20), (290, 200), 1, 3) > 0
    crack[:, 20:280:9] = False
    for pixels in (crack, disc(150, 150, 100) ^ disc(150, 150, 20), disc(80, 80, 60) | disc(240, 240, 15)):
        assert (without_specks(patch(pixels)).crop(WHOLE) == pixels).all()


@pytest.mark.parametrize("seed", range(10))
def test_a_negative_click_cannot_take_most_of_a_drawn_square(seed):
    drawn, click = square(50, 50, 250, 250), Point(*np.random.default_rng(seed).uniform(51, 249, 2), False)
    after = corrected(drawn, square(100, 100, 180, 180) & ~disc(click.x, click.y, 30), click)
    assert not after[int(click.y), int(click.x)]
    assert not (after & ~drawn).any()
    assert not ((drawn ^ after) & ~disc(click.x, click.y, 52)).any()


def test_a_click_in_the_middle_of_an_error_mends_all_of_it_and_leaves_painted_specks():
    dots = disc(5, 5, 1) | disc(150, 150, 1)
    wide, right = disc(150, 150, 120) ^ dots, disc(150, 150, 100) ^ dots
    assert (corrected(wide, right | disc(150, 40, 1), Point(260, 150, False)) == right).all()
    assert (corrected(right, wide, Point(260, 150)) == wide).all()


def test_a_click_at_the_edge_does_not_flood_the_background():
    drawn = square(20, 20, 80, 80)
    assert corrected(drawn, ~square(0, 0, 0, 0), Point(83, 50)).sum() < 1.1 * drawn.sum()


@pytest.mark.parametrize("seed", range(3))
def test_neighbours_share_no_pixel_and_lose_none(seed):
    places = np.mgrid[50:260:50, 50:260:50].reshape(2, -1).T + np.random.default_rng(seed).integers(
        -7, 8, (25, 2)
    )
    discs = [disc(x, y, 32) for x, y in places]
    rles = [masks.encode(each) for each in discs]
    assert list(part_neighbours(rles))
    parted = [masks.decode(each) for each in rles]
    assert not any((first & second).any() for first, second in combinations(parted, 2))
    assert (np.any(parted, 0) == np.any(discs, 0)).all()
    assert all(each[disc(x, y, 12)].all() for each, (x, y) in zip(parted, places, strict=True))


def test_a_nucleus_stays_in_its_cell():
    given = [masks.encode(each) for each in (disc(150, 150, 80), disc(200, 150, 35), square(0, 0, 0, 0))]
    rles = list(given)
    list(part_neighbours(rles))
    assert rles == given


def test_many_copies_of_a_mask_leave_turns_for_other_requests():
    assert len(list(part_neighbours([masks.encode(disc(150, 150, 80))] * 20))) >= 19


@pytest.mark.parametrize("seed", range(20))
def test_a_view_holds_its_prompts_and_puts_answers_back_in_place(seed):
    rng = np.random.default_rng(seed)
    pixels = rng.integers(0, 255, (SIDE, SIDE, 3), np.uint8)
    picture, (x, y), (left, top) = Picture.of_array(pixels), *rng.integers(0, 200, (2, 2)).tolist()
    seen = Window(x, y, *np.add(rng.integers(1, 100, 2), (x, y)).tolist())
    prompt = Prompt((left, top, left + 9, top + 9), [Point(left + 2, top + 3)])
    view = View.of(picture, seen, [prompt])
    cropped, inner = view.cropped(picture).load(), view.inward(prompt)
    assert (cropped[Window.covering(inner.box).slices] == pixels[Window.covering(prompt.box).slices]).all()
    assert (cropped[inner.points[0].y, inner.points[0].x] == pixels[top + 3, left + 2]).all()
    (found,) = view.outward([Prediction(patch(cropped[..., 0] > 99), 1, None)], [prompt])
    assert (found.mask.crop(WHOLE) == (pixels[..., 0] > 99) & square(*view.seen)).all()
    assert view.seen.overlap(seen) == seen


def test_a_correction_in_a_view_leaves_the_rest_of_its_mask():
    picture, before = Picture.of_array(np.zeros((SIDE, SIDE, 3), np.uint8)), disc(150, 150, 140)
    prompt = Prompt((10, 10, 290, 290), [Point(250, 250), Point(70, 70, False)], patch(before))
    view = View.of(picture, (50, 50, 110, 110), [prompt])
    assert (view.seen, len(view.inward(prompt).points)) == ((50, 50, 110, 110), 1)
    (found,) = view.outward([Prediction(masks.union([]), 1, None)], [prompt])
    assert (found.mask.crop(WHOLE) == before & ~square(50, 50, 110, 110)).all()


def test_a_small_pan_mostly_keeps_the_embedding():
    picture = Picture("wall", 9000, 6000, None)
    keys = {View.of(picture, (x, 700.5, x + 1200, 1500.5)).cropped(picture).key for x in range(3000, 3064)}
    assert len(keys) <= 3
    assert View.of(picture, (100, 100, 8500, 5800)).cropped(picture) is picture
