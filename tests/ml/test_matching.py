"""With no prompt, a score counts objects."""

import numpy as np
import pytest

from fewmask_ml import LabelledObject, Sample
from fewmask_ml.evaluation.slots import score_image
from fewmask_ml.inference import Prediction, Predictor
from fewmask_ml.masks import Patch
from tests.support.pictures import rectangle

CELLS = [(x, y, x + 10, y + 10) for y in range(0, 100, 10) for x in range(0, 200, 10)]
CRACK, CRACK_IN_PIECES = (0, 110, 200, 113), [(x, 110, x + 32, 113) for x in range(0, 200, 40)]
STRAY = (300, 50, 310, 60)


class Finder(Predictor):
    def __init__(self, boxes, class_id=1):
        self.found = [
            Prediction(Patch(x0, y0, np.ones((y1 - y0, x1 - x0), bool)), 1.0, class_id)
            for x0, y0, x1, y1 in boxes
        ]

    def predict(self, picture, prompts=(), class_id=None):
        return self.found


def score(found, true, accepted=(), complete=True, ignore=None, class_id=1):
    objects = [
        LabelledObject(1, mask=rectangle(*box, 320, 120), made_by="live" if box in accepted else None)
        for box in true
    ]
    sample = Sample("a", 320, 120, lambda: None, objects, complete, ignore and rectangle(*ignore, 320, 120))
    return score_image(Finder(found, class_id), sample, "automatic", ["live"]).value


@pytest.mark.parametrize(
    ("found", "true", "expected"),
    [
        pytest.param(CELLS, CELLS, 1, id="200 cells"),
        pytest.param([(0, 0, 200, 100)], CELLS, 0, id="one fused blob"),
        pytest.param(CELLS[:100], CELLS, 2 / 3, id="half of them"),
        pytest.param([(0, 0, 8, 10)], CELLS[:1], 0.8, id="one object scores its IoU"),
        pytest.param([CELLS[0], STRAY], CELLS[:1], 2 / 3, id="a false find"),
        pytest.param([CELLS[0], CELLS[0]], CELLS[:1], 2 / 3, id="found twice"),
        pytest.param([(0, 0, 5, 10), (5, 0, 10, 10)], CELLS[:1], 0, id="a cell in halves"),
        pytest.param(CRACK_IN_PIECES, [CRACK], 0.8, id="a crack in pieces"),
        pytest.param(
            [CRACK], [(0, 110, 80, 113), (100, 110, 200, 113)], 0.9, id="a crack labelled in pieces"
        ),
        pytest.param([], [CRACK], 0, id="nothing"),
        pytest.param([(0, 0, 50, 50)], [(0, 0, 50, 50), (60, 60, 61, 61)], 1, id="a speck is not owed"),
    ],
)
def test_the_score_is_the_panoptic_quality(found, true, expected):
    assert score(found, true) == pytest.approx(expected)


def test_a_find_of_another_class_matches_nothing():
    assert score(CELLS[:1], CELLS[:1], class_id=2) == 0


def test_what_nobody_has_judged_is_neither_owed_nor_false():
    assert score(CELLS[:2], CELLS[:3], accepted=CELLS[1:3]) == 1
    assert score([CELLS[0], STRAY], CELLS[:1], complete=False) == 1
    assert score([(0, 0, 15, 10), STRAY], CELLS[:1], ignore=(10, 0, 320, 120)) == 1
