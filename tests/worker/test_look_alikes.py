"""/predict with `like`, on generated scenes."""

import json

import cv2
import numpy as np
import pytest

from fewmask_ml import masks
from fewmask_ml.layers import overlaps
from tests.support.api import ok, refused, running_api
from tests.support.pictures import encoded

# Two of the dark discs touch.
DISCS = [(40, 40), (120, 50), (200, 35), (60, 130), (150, 150), (182, 150), (240, 100), (45, 215)]
PALE = [(130, 215), (250, 190), (260, 40)]
WIDTH, HEIGHT = 300, 260


def disc(x, y):
    return cv2.circle(np.zeros((HEIGHT, WIDTH), np.uint8), (x, y), 17, 1, -1) > 0


def box(x, y):
    return [x - 17, y - 17, x + 18, y + 18]


def scene():
    pixels = np.random.default_rng(0).normal((215, 190, 205), 6, (HEIGHT, WIDTH, 3))
    for places, shade in ((DISCS, (130, 140, 80)), (PALE, (95, 135, 135))):
        for place in places:
            pixels[disc(*place)] -= shade
    pixels[95:105, 90:200] = (60, 170, 70)
    return pixels.clip(0, 255).astype(np.uint8)


def places_of(reply):
    """For each object, the centre of the disc that it outlines, or None."""
    everything = DISCS + PALE
    ious = overlaps(
        [each["mask"] for each in reply["objects"]], [masks.encode(disc(*at)) for at in everything]
    )
    return [everything[row.argmax()] if row.max() > 0.75 else None for row in ious]


@pytest.fixture(scope="module")
def api(new_settings):
    with running_api(new_settings("sqlite")) as running:
        yield running


@pytest.fixture
def ask(api):
    def send(pixels=None, project=None, **fields):
        data = {name: json.dumps(each) for name, each in fields.items()} | {"project": project or ""}
        return api.admin.post(
            "/predict", files={"image": encoded(scene() if pixels is None else pixels)}, data=data
        )

    return send


def test_one_example_finds_the_rest_with_no_project(ask):
    reply = ok(ask(like=[box(*DISCS[1])]))
    places, scores = places_of(reply), [each["score"] for each in reply["objects"]]
    assert (reply["model"], places[0], scores[0]) == ("look-alikes", DISCS[1], 1)
    assert set(DISCS) <= set(places) <= {*DISCS, *PALE}
    assert scores == sorted(scores, reverse=True)
    assert min(scores) >= reply["default_threshold"]
    assert sum(masks.decode(each["mask"]).astype(int) for each in reply["objects"]).max() == 1
    assert places_of(ok(ask(like=[box(*DISCS[1])], threshold=1))) == [DISCS[1]]


def test_a_dismissed_find_takes_its_kind_with_it(ask, project):
    examples = [box(*each) for each in DISCS[:2]]
    assert set(PALE) <= set(places_of(ok(ask(like=examples, threshold=0))))
    reply = ok(ask(like=examples, unlike=[box(*PALE[0])], project=project.name, class_id=2))
    assert sorted(places_of(reply)) == sorted(DISCS)
    assert {each["class"] for each in reply["objects"]} == {"tool"}


def test_small_examples_in_a_huge_image_need_a_view(ask):
    huge = np.full((1300, 16000, 3), (215, 190, 205), np.uint8)
    huge[1024 : 1024 + HEIGHT, 4096 : 4096 + WIDTH] = scene()
    assert "`view`" in refused(ask(huge, like=[[4140, 1060, 4146, 1066]]), 422)
    example, view = box(4096 + DISCS[0][0], 1024 + DISCS[0][1]), [4096, 1024, 4096 + WIDTH, 1024 + HEIGHT]
    boxes = np.array([each["box"] for each in ok(ask(huge, like=[example], view=view))["objects"]])
    assert all(np.abs(boxes - box(4096 + x, 1024 + y)).max(1).min() <= 3 for x, y in DISCS)


@pytest.mark.parametrize(("width", "height", "example"), [(1, 1, [0, 0, 1, 1]), (90, 3, [4, 1, 4.2, 1.2])])
def test_a_blank_sliver_gives_back_its_example(ask, width, height, example):
    assert ok(ask(np.zeros((height, width, 3), np.uint8), like=[example]))["objects"][0]["score"] == 1


@pytest.mark.parametrize(
    ("fields", "status", "cause"),
    [
        ({"like": []}, 422, "needs an example"),
        ({"unlike": [box(40, 40)]}, 422, "needs an example"),
        ({"like": [box(40, 40)], "boxes": [box(40, 40)]}, 422, "of its own"),
        ({"like": [box(40, 40)], "threshold": 1.5}, 422, "threshold"),
        ({"like": [box(40, 40)], "unlike": [box(900, 40)]}, 422, "wholly outside"),
        ({"like": [box(40, 40)] * 201}, 413, "at most"),
        ({"like": [[0, 0, WIDTH, HEIGHT]] * 4}, 422, "several times over"),
        ({"like": [box(40, 40)], "view": [5, 5, 5, 9]}, 422, "`view`"),
    ],
)
def test_bad_input_is_refused_with_its_cause(ask, fields, status, cause):
    assert cause in refused(ask(**fields), status)
