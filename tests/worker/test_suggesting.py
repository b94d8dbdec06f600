"""Which confirmed masks a model disputes, and which model completes a box."""

from types import SimpleNamespace

import numpy as np
import pytest

from fewmask_ml.inference import Prediction
from fewmask_ml.masks import Patch, decode
from fewmask_ml.pool import LabelledObject, Sample
from fewmask_server.annotations.reader import ImageLabels
from fewmask_server.annotations.schemas import AnnotatedObject
from fewmask_server.models.live import STOCK_MODEL, LiveModels, Model
from fewmask_server.models.schemas import PrelabelRequest
from fewmask_worker.suggesting import Labeller, disagreement
from tests.support.pictures import rectangle

BOX_GUIDED = Model("box-guided-1", ("box",), None, 1, classes={1: 1})
CELLS = [(x, y, x + 10, y + 10) for y in (0, 20) for x in range(0, 90, 11)]


def box_filler(missed=(), score=0.6):
    """Fills each box, but only the first row of those in `missed`."""

    def predict(model, picture, prompts, class_id):
        x0, y0, x1, y1 = box = tuple(map(int, prompts[0].box))
        rows = 1 if box in missed else y1 - y0
        return [Prediction(Patch(x0, y0, np.ones((rows, x1 - x0), bool)), score, class_id)]

    return predict


@pytest.mark.parametrize(
    ("boxes", "predict", "class_id", "expected"),
    [
        pytest.param(CELLS[:2], box_filler(CELLS[:1]), 1, 0.9, id="a main object"),
        pytest.param(CELLS, box_filler(CELLS[:1]), 1, 0, id="one of many"),
        pytest.param(CELLS, box_filler(CELLS[:1], score=0.95), 1, 0.9, id="one of many, surely"),
        pytest.param(CELLS, box_filler(CELLS[2:]), 1, 0.9, id="most of many"),
        pytest.param(CELLS[:2], box_filler(CELLS), 2, 0, id="a class that it never saw"),
    ],
)
def test_a_model_disputes_masks_only_where_its_disagreement_is_telling(boxes, predict, class_id, expected):
    sample = Sample(
        "a", 100, 64, None, [LabelledObject(class_id, mask=rectangle(*b, 100, 64)) for b in boxes]
    )
    assert disagreement(predict, BOX_GUIDED, sample, None) == pytest.approx(expected)


def test_a_box_of_a_class_that_a_box_guided_model_never_saw_goes_to_the_click_slot():
    live = LiveModels(1, {"box": BOX_GUIDED, "click": STOCK_MODEL})
    objects = [AnnotatedObject(id=str(each), class_id=each, box=CELLS[each]) for each in (1, 2)]
    image = SimpleNamespace(id=1, revision=1, sha256="a", width=96, height=64, complete=False)
    labels = ImageLabels(image, objects, None)
    entries = Labeller(PrelabelRequest(), live, box_filler(), 0.5).suggest(
        labels, labels.sample(lambda: None)
    )
    assert {entry.model: list(entry.for_weak) for entry in entries} == {"box-guided-1": ["1"], "sam": ["2"]}


def test_the_masks_for_boxes_that_overlap_share_no_pixel():
    live = LiveModels(1, {"box": BOX_GUIDED, "click": STOCK_MODEL})
    objects = [
        AnnotatedObject(id=str(each), class_id=each, box=(each * 20, 0, each * 20 + 30, 30))
        for each in (1, 2)
    ]
    image = SimpleNamespace(id=1, revision=1, sha256="a", width=96, height=64, complete=False)
    labels = ImageLabels(image, objects, None)
    entries = Labeller(PrelabelRequest(), live, box_filler(), 0.5).suggest(
        labels, labels.sample(lambda: None)
    )
    first, second = (decode(mask) for entry in entries for mask, _ in entry.for_weak.values())
    assert ((first & second).sum(), (first | second).sum()) == (0, 50 * 30)
