"""What one training example of the box-guided method shows and teaches."""

import numpy as np
import pytest
import torch

from fewmask_ml import LabelledObject, Point, Pool
from fewmask_ml.catalogue import resolve_settings
from fewmask_ml.dense.augment import Augmenter
from fewmask_ml.device import Device
from fewmask_ml.methods.box_guided.examples import example, fitted_single_share
from fewmask_ml.training.survey import survey
from tests.ml.scenes import chip_of, rectangle, sample_of

LEFT, RIGHT = (LabelledObject(1, mask=rectangle(x, 10, x + 10, 20)) for x in (10, 40))


@pytest.mark.parametrize(
    ("others", "complete", "object_pixels"),
    [
        ([RIGHT], True, 200),
        ([RIGHT], False, 100),
        ([LabelledObject(1, box=(40, 10, 50, 20))], True, 100),
        ([LabelledObject(1, points=[Point(45, 15)])], True, 100),
    ],
)
def test_all_boxes_are_shown_together_only_where_every_pixel_is_known(others, complete, object_pixels):
    chip = chip_of(sample_of(LEFT, *others, complete=complete))
    augmenter = Augmenter(Device(torch.device("cpu"), torch.float32), strong=False, upright=False)
    settings, rng = resolve_settings("box-guided", "paper", {}), np.random.default_rng(0)
    target, _, weight, *_ = example(chip, 2, settings, augmenter, rng, masked=True).planes
    assert (target == 255).sum() == object_pixels
    assert weight.min() == 255


@pytest.mark.parametrize(
    ("boxes", "share"),
    [
        ([(0, 10, 128, 12), (0, 30, 128, 32)], 0),
        ([(0, 10, 128, 12), (30, 0, 32, 128)], 0.9),
        ([(0, 0, 20, 20), (30, 30, 50, 50)], 0.9),
    ],
    ids=["thin pieces", "crossing fibres", "blobs"],
)
def test_only_thin_pieces_that_never_touch_are_not_told_apart(boxes, share):
    pool = Pool([sample_of(*(LabelledObject(1, mask=rectangle(*box, 128)) for box in boxes), side=128)], [1])
    assert fitted_single_share(pool, survey(pool)) == share
