"""What the dense methods are taught: labels, pseudo-labels, tiles and the order of chips."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
import torch

from fewmask_ml import LabelledObject, Point, Pool, Sample, masks
from fewmask_ml.catalogue import resolve_settings
from fewmask_ml.dense import chips as chips_module
from fewmask_ml.dense.augment import Augmenter, seen_through
from fewmask_ml.dense.chips import Chips, PseudoObject
from fewmask_ml.dense.labels import paint
from fewmask_ml.dense.settings import Layout
from fewmask_ml.dense.stream import Stream
from fewmask_ml.device import Device
from fewmask_ml.masks import Patch
from fewmask_ml.methods.pnl.pseudo_labels import PseudoLabeller
from fewmask_ml.methods.pnl.training import disc_radius
from fewmask_ml.training.survey import survey
from tests.ml.scenes import LAYOUT, chip_of, rectangle, sample_of

MASKED = LabelledObject(1, mask=rectangle(0, 0, 10, 10))


def test_on_a_complete_image_only_weak_boxes_and_ignored_pixels_are_unknown():
    sample = sample_of(MASKED, LabelledObject(1, box=(20, 20, 30, 40)), ignore=rectangle(60, 0, 64, 64))
    target, weight = paint(chip_of(sample), 2)
    assert (target[0] > 0).sum() == (target[0, :10, :10] == 255).sum() == 100
    assert not target[1].any()
    assert not weight[0, 20:40, 20:30].any()
    assert [(plane == 0).sum() for plane in weight] == [200 + 256, 256]


def test_a_point_leaves_the_rest_of_its_class_unknown():
    weight = paint(chip_of(sample_of(MASKED, LabelledObject(1, points=[Point(40, 40)]))), 2).weight
    assert [np.count_nonzero(plane) for plane in weight] == [100, 64 * 64]


def test_only_a_complete_image_has_background():
    assert np.count_nonzero(paint(chip_of(sample_of(MASKED, complete=False)), 2).weight) == 100
    assert paint(chip_of(sample_of()), 2).weight.all()


def test_a_pseudo_mask_weighs_as_much_as_it_is_trusted():
    weight = paint(chip_of(sample_of(PseudoObject(1, mask=rectangle(20, 20, 40, 40), trust=0.4))), 2).weight
    assert weight[0, 30, [30, 41, 60]].tolist() == [102, 102, 255]


def test_contacts_lie_between_objects_of_one_class():
    left, right = rectangle(0, 0, 20, 20), rectangle(20, 0, 40, 20)
    for class_id, columns in ((1, [18, 19, 20, 21]), (2, [])):
        chip = chip_of(sample_of(LabelledObject(1, mask=left), LabelledObject(class_id, mask=right)))
        assert np.flatnonzero(paint(chip, 2, separate=True).target[2, 10]).tolist() == columns


@pytest.mark.parametrize("side", [40, 100, 450])
def test_a_mask_keeps_its_place_and_area_at_any_scale(side):
    box = np.array([7, 11, 7 + side // 2, 11 + side // 3])
    cover = (
        paint(chip_of(sample_of(LabelledObject(1, mask=rectangle(*box, side)), side=side)), 2).target[0] / 255
    )
    x0, y0, x1, y1 = box * 64 / side
    assert cover.sum() == pytest.approx((x1 - x0) * (y1 - y0), rel=0.04)
    assert cover.sum(0) @ (np.arange(64) + 0.5) / cover.sum() == pytest.approx((x0 + x1) / 2, abs=0.2)
    assert cover.sum(1) @ (np.arange(64) + 0.5) / cover.sum() == pytest.approx((y0 + y1) / 2, abs=0.2)


@pytest.mark.parametrize("strong", [False, True])
def test_pixels_labels_and_boxes_move_together(strong):
    augmenter = Augmenter(Device(torch.device("cpu"), torch.float32), strong, upright=False)
    chip = chip_of(sample_of(LabelledObject(1, mask=rectangle(24, 28, 42, 38))))
    target, rng = paint(chip, 2).target[:1], np.random.default_rng(0)
    views = [augmenter.view(rng) for _ in range(20)]
    images, planes = augmenter.apply([np.dstack([target[0]] * 3)] * 20, [target] * 20, views, rng)
    for image, plane, view in zip(images, planes, views, strict=True):
        moved = Patch(0, 0, plane[0].numpy() > 0.5)
        outline = seen_through(view, chip.shapes[0].outline, 64)
        assert moved.trimmed().window == pytest.approx((*outline.min(0), *outline.max(0)), abs=1.6)
        assert image[1][plane[0] > 0.99].min() > image[1][plane[0] < 0.01].max()


def test_a_thin_crack_in_a_huge_photo_gets_tiles_that_keep_it():
    crack = cv2.line(np.zeros((4000, 6000), np.uint8), (100, 300), (1500, 1100), 1, 3) > 0
    pixels = np.broadcast_to(np.uint8(0), (4000, 6000, 3))
    sample = Sample("photo", 6000, 4000, lambda: pixels, [LabelledObject(1, mask=masks.encode(crack))], True)
    pool = Pool([sample], [1])
    found = survey(pool)
    layout = Layout(encoder="convnext_atto", size=128, window=found.window(128))
    targets = [paint(chip, 1).target[0] > 127 for chip in Chips(pool, layout).of(sample)]
    cracked = [target for target in targets if target.sum() > 100]
    assert found.classes[1].is_thin
    assert len(cracked) > len(targets) / 3
    assert all(len(masks.regions(target)) == 1 for target in cracked)
    assert disc_radius(resolve_settings("pnl", "default", {}), layout, found, 1) < 1.5
    assert disc_radius(resolve_settings("pnl", "paper", {}), layout, found, 1) == 5


def test_large_objects_need_no_tiles_and_a_sky_is_not_turned():
    middle, sky = (
        survey(Pool([sample_of(LabelledObject(1, mask=rectangle(*box, 900)), side=900)] * 6, [1]))
        for box in ((300, 300, 600, 600), (0, 0, 900, 300))
    )
    assert (middle.window(64), middle.upright, sky.upright) == (None, False, True)


def test_a_pool_larger_than_the_cache_streams_in_whole_passes(monkeypatch):
    monkeypatch.setattr(chips_module, "_CACHE_BYTES", 100_000)
    loads = []

    def loader(number):
        return lambda: loads.append(number) or np.full((64, 64, 3), number, np.uint8)

    samples = [replace(sample_of(MASKED), load=loader(number)) for number in range(30)]
    pool = Pool(samples, [1])
    stream = Stream(Chips(pool, LAYOUT), samples, seed=0)
    first, second = (
        [int(stream.at(n).pixels[0, 0, 0]) for n in range(start, start + 30)] for start in (0, 30)
    )
    assert sorted(first) == sorted(second) == list(range(30))
    assert first != second
    assert len(loads) > 50


def pseudo_label(preset="default", complete=True, thin=False, logit=5.0, places=(12, 45, 60), **changes):
    """The teacher sees one object under the point, and one elsewhere."""
    logits = np.full((2, 64, 64), -8, np.float32)
    logits[0, 10:30, 10:30], logits[0, 40:50, 40:50] = logit, 5
    labeller = PseudoLabeller(resolve_settings("pnl", preset, changes), [3, 3], [thin, False])
    labels = labeller.label(
        chip_of(sample_of(LabelledObject(1, points=[Point(20, 20)]), complete=complete)), logits
    )
    return [(int(labels.target[0, at, at]), int(labels.weight[0, at, at])) for at in places]


def test_a_region_without_a_point_is_background_only_on_a_complete_image():
    assert pseudo_label() == [(255, 253), (0, 253), (0, 253)]
    assert pseudo_label(complete=False) == [(255, 253), (0, 0), (0, 0)]


def test_the_papers_label_and_that_of_a_thin_class_keep_every_region():
    assert pseudo_label("paper") == [(255, 253), (255, 253), (0, 253)]
    assert pseudo_label(thin=True) == [(255, 255), (255, 255), (0, 255)]
    assert pseudo_label(thin=True, logit=-1, places=(20, 12)) == [(255, 255), (0, 255)]


def test_a_point_recovers_a_faint_object_that_psm_alone_would_suppress():
    assert pseudo_label(logit=-1)[0][0] == 255
    assert pseudo_label(logit=-8, places=(20, 12, 60)) == [(255, 255), (0, 0), (0, 0)]
    assert pseudo_label("paper", logit=-1)[2] == (0, 0)
    assert pseudo_label("paper", logit=-1, psm=False)[2] == (0, 255)
