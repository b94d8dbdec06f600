"""What lies on top, and what finished regions teach and score."""

from dataclasses import replace

import numpy as np
import pytest

from fewmask_ml import LabelledObject, Point, Pool, Sample, layers, masks
from fewmask_ml.dense.chips import Chips
from fewmask_ml.dense.labels import paint, require_background
from fewmask_ml.evaluation.slots import score_image
from fewmask_ml.geometry import Window
from fewmask_ml.inference import Prediction, Predictor
from fewmask_ml.methods.finder.cores import paint_cores
from tests.ml.scenes import LAYOUT, chip_of, rectangle, sample_of
from tests.ml.test_finder import store_of

CORNER = Window(0, 0, 30, 30)


@pytest.mark.parametrize("seed", range(30))
def test_runs_agree_with_pixels(seed):
    rng = np.random.default_rng(seed)
    height, width = rng.integers(1, 12, 2).tolist()
    first, *others = rng.random((4, height, width)) < rng.choice([0, 0.3, 0.7, 1], (4, 1, 1))
    left = layers.without(masks.encode(first), list(map(masks.encode, others)))
    assert left == masks.encode(first & ~np.any(others, 0))
    assert layers.inverted(masks.encode(first)) == masks.encode(~first)
    boxes, covered = [], np.zeros((height, width), bool)
    for _ in range(2):
        (x0, x1), (y0, y1) = (sorted(rng.choice(side + 1, 2, replace=False)) for side in (width, height))
        boxes.append((x0, y0, x1, y1))
        covered[y0:y1, x0:x1] = True
    assert layers.rectangles(boxes, height, width) == masks.encode(covered)


def test_targets_have_the_class_that_is_on_top():
    road, car = (
        LabelledObject(1, mask=rectangle(0, 0, 64, 64)),
        LabelledObject(2, mask=rectangle(20, 20, 40, 40)),
    )
    for objects in ([road, car], [car, road]):
        target, weight = paint(chip_of(sample_of(*objects)), 2)
        flat = masks.flatten([(each.class_id, each.mask) for each in objects], 64, 64)
        assert np.array_equal(target > 127, [flat == 1, flat == 2]) and weight.all()
    # The road's core must not run under the car's rim, or cars side by side would share one.
    assert paint_cores(chip_of(sample_of(road, car)))[30, [20, 30]].tolist() == [0, 255]


def test_only_a_region_is_background_and_weak_labels_beyond_it_do_not_spoil_that():
    across = LabelledObject(1, mask=rectangle(20, 20, 40, 40))
    beyond = [LabelledObject(1, points=[Point(50, 50)]), LabelledObject(2, box=(45, 5, 55, 15))]
    sample = sample_of(across, *beyond, regions=[CORNER])
    require_background([sample])
    target, weight = paint(chip_of(sample), 2)
    corner = masks.decode(rectangle(*CORNER))
    assert sample.fully_masked and np.array_equal(target[0] > 0, masks.decode(across.mask))
    assert np.array_equal(weight > 0, [corner | masks.decode(across.mask), corner])
    clicked = sample_of(across, LabelledObject(1, points=[Point(5, 5)]), regions=[CORNER])
    assert not clicked.fully_masked and not paint(chip_of(clicked), 2).weight[0, :15].any()


def huge(loads, side=4000):
    """One object, in a finished region far from the origin."""
    pixels = np.zeros((side, side, 3), np.uint8)
    pixels[3100:3140, 3100:3140] = pixels[3000:3040, 3380:3420] = pixels[100:140, 100:140] = 255
    marked = [LabelledObject(1, mask=rectangle(3100, 3100, 3140, 3140, side))]
    regions = [Window(3000, 3000, 3300, 3300)]
    return Sample("huge", side, side, lambda: loads.append(1) or pixels, marked, True, regions=regions)


def test_a_corner_of_a_huge_image_is_in_every_tile_and_few_decodings_give_many():
    sample = huge(loads := [])
    chips = Chips(Pool([sample], [1]), LAYOUT.model_copy(update={"window": 200})).of(sample)
    assert len(chips) > 100 and all(paint(chip, 1).weight.any() for chip in chips)
    store = store_of([sample])
    for _ in range(8):
        store.add()
    assert len(loads) == 2 and all(view.labels[..., 2].any() for view in store.draw(30))


class FindsWhite(Predictor):
    def __init__(self, looks):
        self.looks, self.shown = lambda _: looks, []

    def predict(self, picture, prompts=(), class_id=None):
        self.shown.append(picture.width)
        return [Prediction(each, 1.0, 1) for each in masks.regions(picture.load()[..., 0] > 0)]


def test_a_region_is_scored_by_what_is_found_in_it():
    sample, whole, tiled = huge([]), FindsWhite(1), FindsWhite(100)
    assert [score_image(each, sample, "automatic").value for each in (whole, tiled)] == [1, 1]
    assert (whole.shown, tiled.shown) == ([4000], [600])
    with_a_false_find = replace(sample, regions=[Window(3000, 3000, 3500, 3300)])
    assert score_image(tiled, with_a_false_find, "automatic").value == pytest.approx(2 / 3)


def test_a_model_is_not_asked_for_what_another_class_hides():
    road, car = rectangle(0, 0, 64, 30), rectangle(0, 0, 40, 30)

    class Sees(Predictor):
        def predict(self, picture, prompts=(), class_id=None):
            shown = {1: rectangle(40, 0, 64, 30), 2: car}
            return [Prediction(masks.decode_patch(mask), 1.0, key) for key, mask in shown.items()]

    sample = sample_of(LabelledObject(1, mask=road), LabelledObject(2, mask=car))
    assert score_image(Sees(), sample, "automatic").value == 1
