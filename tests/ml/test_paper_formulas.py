"""Each formula of the two papers, against a value worked out on paper."""

import math

import numpy as np
import pytest
import torch
from torch import nn
from torch.utils.flop_counter import FlopCounterMode

from fewmask_ml import Point
from fewmask_ml.catalogue import resolve_settings
from fewmask_ml.dense.labels import disc
from fewmask_ml.dense.losses import cross_entropy, dice
from fewmask_ml.dense.settings import Layout
from fewmask_ml.evaluation.metrics import Counts, Metrics, averaged, pooled
from fewmask_ml.masks import Patch
from fewmask_ml.methods.automatic.completion import box_agreement, point_agreement
from fewmask_ml.methods.box_guided.examples import box_mask
from fewmask_ml.methods.box_guided.losses import box_consistency, tightness
from fewmask_ml.methods.pnl import formulas
from fewmask_ml.methods.pnl.batches import Batcher
from fewmask_ml.models.box_guided import BoxGuided, Gate


def batch(*images):
    return torch.tensor(images, dtype=torch.float32)[:, None]


def test_a_gate_multiplies_by_the_sigmoid_of_the_convolved_box():
    gate = Gate()
    gate.convolution.load_state_dict({"weight": torch.ones(1, 1, 3, 3) * math.log(3), "bias": torch.zeros(1)})
    boxes = torch.zeros(1, 1, 2, 8)
    boxes[..., :4] = 1
    # Resized to [1, 1, 0, 0], the sums are [2, 2, 1, 0] x ln 3, whose sigmoids are 9/10, 9/10, 3/4 and 1/2.
    gated = gate(torch.tensor([10.0, -20.0]).view(1, 2, 1, 1).expand(1, 2, 1, 4), boxes)
    assert gated.flatten().tolist() == pytest.approx([9, 9, 7.5, 5, -18, -18, -15, -10])


def test_opened_gates_pass_the_inside_and_stop_the_outside():
    gate = Gate()
    gate.open_inside()
    gated = gate(torch.ones(1, 1, 1, 2), batch([[1, 0]]))
    assert gated.flatten().tolist() == pytest.approx([0.9526, 0.0474], abs=1e-4)


def test_cross_entropy_is_averaged_over_the_strong_samples_only():
    logits, target = batch([[0.8, 0.5]], [[0.9, 0.1]]).logit(), batch([[1, 0]], [[0, 1]])
    # -(ln 0.8 + ln 0.5) / 2
    assert cross_entropy(logits, target, batch([[1, 1]], [[0, 0]])) == pytest.approx(0.458145)
    assert cross_entropy(logits, target, torch.zeros(2, 1, 1, 2)) == 0


def test_dice_leaves_out_unknown_pixels_and_absent_classes():
    logits = batch([[0.5, 0.5, 0.9]], [[0.9, 0.9, 0.9]]).logit()
    # 1 - (2 x 0.5 + 1) / (1 + 1 + 1)
    loss = dice(logits, batch([[1, 0, 0]], [[0, 0, 0]]), batch([[1, 1, 0]], [[1, 1, 1]]))
    assert loss == pytest.approx(1 / 3)


def test_box_consistency_is_averaged_over_all_samples():
    predicted, boxes = batch([[0.8, 0.5]], [[0.9, 0.1]]), batch([[1, 0]], [[0, 1]])
    assert box_consistency(predicted, boxes, torch.ones(2, 1, 1, 2)) == pytest.approx((0.5 + 0.9) / 4)


def test_tightness_counts_what_rows_and_columns_lack():
    whole = batch([[1, 1], [1, 1]])
    # The rows reach 1 and 0.2, the columns 1 and 0.6.
    assert tightness(batch([[1, 0.6], [0.2, 0]]), whole, whole) == pytest.approx((0.8 + 0.4) / 4)
    assert tightness(whole * 0, whole, whole * 0) == 0


def test_a_box_mask_is_the_union_of_boxes_and_keeps_fractions():
    assert box_mask([(0, 0, 1.2, 1), (2, 1, 9, 2)], 3).tolist() == [[255, 51, 0], [0, 0, 255], [0, 0, 0]]


def test_the_paper_preset_has_the_papers_size():
    settings = resolve_settings("box-guided", "paper", {})
    with torch.device("meta"), FlopCounterMode(display=False) as counter, torch.no_grad():
        network = BoxGuided(Layout.model_validate(settings.model_dump()), classes=1).eval()
        logits = network(torch.zeros(1, 3, 512, 512), torch.zeros(1, 1, 512, 512))
    assert logits.shape == (1, 1, 512, 512)
    # The paper gives 92.67 M and 0.092 T.
    assert round(sum(each.numel() for each in network.parameters()) / 1e6, 2) == 92.64
    assert counter.get_total_flops() / 2 / 1e12 == pytest.approx(0.0923, abs=1e-4)


def test_a_neighborhood_is_a_disc():
    assert disc([Point(1.9, 1.2)], 1, 3).astype(bool).tolist() == [[0, 1, 0], [1, 1, 1], [0, 1, 0]]


def test_pns_is_the_l1_loss_within_the_discs():
    predicted, discs = batch([[0.9, 0.5, 0.0]], [[0.1, 0.1, 0.1]]), batch([[1, 1, 0]], [[0, 0, 0]])
    assert formulas.neighborhood_loss(predicted, discs) == pytest.approx((0.1 + 0.5) / 2)
    assert formulas.neighborhood_loss(predicted, discs * 0) == 0


def test_psm_sums_the_confident_pixels_of_the_disc():
    label, discs = np.array([[0.9, 0.6, 0.5, 0.2, 1.0]]), np.array([[255, 255, 255, 255, 0]], np.uint8)
    assert formulas.pseudo_label_score(label, discs) == pytest.approx((0.9 + 0.6) / 4)
    assert formulas.pseudo_label_score(label, discs * 0) == 1


def test_pnmxp_blends_the_disc_and_nothing_else():
    pixels, donor = np.full((4, 4, 3), 100, np.uint8), np.full((4, 4, 3), 200, np.uint8)
    donor[2, 3] = 0
    formulas.mix_discs(pixels, Point(0.5, 1.5), donor, Point(2.5, 2.5), radius=1, kept=0.75)
    assert pixels[..., 0].tolist() == [
        [125, 100, 100, 100],
        [125, 75, 100, 100],
        [125, 100, 100, 100],
        [100] * 4,
    ]


def test_pvrmxp_replaces_one_cell_of_nine_in_every_plane():
    mixed = torch.zeros(2, 5, 6, 6)
    formulas.swap_cell(mixed, 1, torch.ones(5, 6, 6), cell=5)
    assert mixed[1, :, 2:4, 4:6].all()
    assert mixed.sum() == 5 * 4


def test_the_mirror_loss_unmirrors_first():
    loss = formulas.mirror_loss(batch([[0.9, 0.2]]), batch([[0.4, 0.8]]), torch.ones(1, 1, 1, 2))
    assert loss == pytest.approx((0.1**2 + 0.2**2) / 2)


@pytest.mark.parametrize(
    ("changes", "expected"),
    # L_pxl = 0.5 x -(ln 0.8 + ln 0.6) / 2, L_pn = 0.2 and L_cs = 0.4 x 0.4.
    [({}, 0.8 * 0.183492 + 0.2 * 0.2 + 0.16), ({"pns": False, "mirror_weight": 0}, 0.8 * 0.183492)],
)
def test_the_whole_pnl_loss(changes, expected):
    batcher = Batcher(resolve_settings("pnl", "paper", changes), None, [1])
    image, target, score, discs, counted = [0, 0], [1, 0], [0.5, 0.5], [1, 0], [1, 1]
    planes = torch.tensor([image, image, image, target, score, discs, counted]).view(1, 7, 1, 2)
    loss = batcher.loss(lambda images: batch([[0.8, 0.4]]).logit().expand(len(images), 1, 1, 2), planes, 0.8)
    assert loss == pytest.approx(expected, abs=1e-5)


def test_the_moving_average_includes_buffers():
    teacher, student = nn.BatchNorm1d(1), nn.BatchNorm1d(1)
    student.weight.data.fill_(3)
    student.running_mean.fill_(10)
    student.num_batches_tracked.fill_(7)
    formulas.average_into(teacher, student, 0.995)
    assert teacher.weight.item() == pytest.approx(0.995 + 0.015)
    assert teacher.running_mean.item() == pytest.approx(0.05)
    assert (teacher.num_batches_tracked, student.weight) == (7, 3)


def test_agreement_with_a_weak_label():
    mask = Patch(0, 0, np.ones((4, 10), bool))
    # Half of the mask is in the box, and its own box spans a quarter of it.
    assert box_agreement(mask, (5, 0, 15, 8)) == pytest.approx(0.5 * 0.5)
    assert box_agreement(mask, (20, 20, 30, 30)) == 0
    # On the top row, four of the disc's five pixels are covered; one negative point of two is avoided.
    assert point_agreement(mask, [Point(5, 0), Point(1, 1, False), Point(1, 9, False)], 1) == pytest.approx(
        0.4
    )


def test_every_metric():
    predicted, truth = np.array([[1, 1, 1, 1, 0, 0, 0, 0, 0, 0, 1], [1, 1, 1, 0, 1, 1, 0, 0, 0, 0, 0]], bool)
    counts = Counts.of(predicted, truth, ignore=np.arange(11) == 10)
    assert counts == (3, 1, 2, 4)
    assert Metrics.of(counts)._asdict() == pytest.approx(
        {
            "iou": 3 / 6,
            "mean_iou": (3 / 6 + 4 / 7) / 2,
            "dice": 6 / 9,
            "precision": 3 / 4,
            "recall": 3 / 5,
            "pixel_accuracy": 7 / 10,
        }
    )


def test_pooling_and_averaging_differ():
    counts = [Counts(9, 0, 0, 1), Counts(0, 0, 1, 9), Counts(0, 0, 0, 10)]
    assert pooled(counts).iou == pytest.approx(0.9)
    assert averaged(counts).iou == pytest.approx(2 / 3)
    assert averaged(counts).precision == pytest.approx(2 / 3)
