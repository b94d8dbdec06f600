"""The propagator, with the real weights."""

from itertools import combinations

import cv2
import numpy as np
import pytest
import torch
from transformers import Sam2VideoConfig
from transformers.models.sam2_video.modeling_sam2_video import Sam2VideoMemoryAttention

from fewmask_ml.following import Keyframe, Trail, framing, load_propagator
from fewmask_ml.following.overlaps import Claim, without_overlaps
from fewmask_ml.geometry import Window
from fewmask_ml.inference import Picture, Prediction
from fewmask_ml.masks import Patch, iou, union
from fewmask_ml.models.video import VideoNetwork
from fewmask_ml.weights import SAM_REPOSITORY, fetch_weights

GROUND = cv2.blur(np.random.default_rng(0).integers(0, 160, (200, 400, 3), np.uint8), (5, 5))
COLOURS = (220, 70, 50), (60, 200, 220)


def disc(x, y, radius=18):
    down, across = np.mgrid[:200, :400]
    return Patch(0, 0, np.hypot(across - x, down - y) < radius).trimmed()


def scene(*discs):
    pixels = GROUND.copy()
    for each, colour in zip(discs, COLOURS, strict=False):
        pixels[each.window.slices][each.pixels] = colour
    return Picture.of_array(pixels)


@pytest.fixture(scope="module")
def propagator():
    return load_propagator()


def test_it_keeps_up_with_a_jump_and_tells_when_an_object_is_gone(propagator):
    first = disc(100, 100), disc(136, 100)
    trails = [Trail(Keyframe(scene(*first), each)) for each in first]
    touching = disc(104, 104), disc(138, 102)
    found = propagator.advance(scene(*touching), trails)
    assert min(iou(each.mask, true) for each, true in zip(found, touching, strict=True)) > 0.85

    jumped, gone = propagator.advance(scene(disc(55, 104)), trails)
    assert iou(jumped.mask, disc(55, 104)) > 0.85
    assert gone in ("gone", "unsure")


def test_another_model_redraws_only_where_it_is_surer_and_agrees(propagator, monkeypatch):
    start, moved, larger = disc(100, 100), disc(102, 100), disc(102, 100, 21)
    keyframe = Keyframe(scene(start), start)
    monkeypatch.setattr("fewmask_ml.following.propagator._CLEARLY_SURER", -0.2)

    def is_taken(outline, score):
        trail = Trail(keyframe, keyframe, 3, lambda picture, mask: Prediction(outline, score, 1))
        (found,) = propagator.advance(scene(moved), [trail])
        assert iou(found.mask, moved) > 0.7
        return iou(found.mask, outline) == 1

    assert [is_taken(larger, 1), is_taken(larger, 0.3), is_taken(disc(300, 100), 1)] == [True, False, False]


def test_recall_is_the_librarys_memory_attention_and_passes_over_empty_places():
    torch.manual_seed(0)
    network = VideoNetwork(64, fetch_weights(SAM_REPOSITORY)).eval().requires_grad_(False)
    theirs = Sam2VideoMemoryAttention(
        Sam2VideoConfig(memory_attention_rope_feat_sizes=[4, 4], attn_implementation="eager")
    ).eval()
    theirs.layers, theirs.layer_norm = network.layers, network.norm
    coarse, memories, pointers = torch.randn(1, 256, 4, 4), torch.randn(3, 16, 64), torch.randn(2, 256)
    bias = torch.tensor([0, 0, -1e4, 0, -1e4])
    (ours,) = network.recall(coarse, memories, torch.tensor([7, 1, 2]), pointers, torch.zeros(2), bias)

    at_no_distance = network.pointer_age(torch.cat([torch.zeros(128), torch.ones(128)])).expand(4, 64)
    places = [network.memory_positions + network.ages[row, 0] for row in (6, 0)]
    remembered = torch.cat([*memories[:2], pointers[0].view(4, 64)])
    expected = theirs(
        coarse.flatten(2).permute(2, 0, 1),
        remembered[:, None],
        network.frame_positions[:, None],
        torch.cat([*places, at_no_distance])[:, None],
        4,
    )
    torch.testing.assert_close(ours[0].flatten(1).T, expected[0, 0], atol=1e-3, rtol=1e-3)


@pytest.mark.parametrize("seed", range(5))
def test_each_pixel_goes_to_one_object_and_none_is_lost(seed):
    places = np.random.default_rng(seed).integers(60, 120, (5, 2))
    claims = [Claim(disc(x, y), disc(20 + 40 * n, 20)) for n, (x, y) in enumerate(places)]
    kept = without_overlaps(claims)
    assert all(iou(one, other) == 0 for one, other in combinations(kept, 2))
    assert iou(union(kept), union(each.mask for each in claims)) == 1


def test_an_object_that_began_within_another_stays_there():
    nested = [disc(100, 100, 40), disc(100, 100, 10)]
    kept = without_overlaps([Claim(each, each) for each in nested])
    assert [iou(*pair) for pair in zip(kept, nested, strict=True)] == [1, 1]


def test_only_windows_that_nearly_agree_are_shared():
    windows = [
        Window(0, 0, 100, 100),
        Window(300, 0, 400, 100),
        Window(10, 5, 110, 105),
        Window(40, 40, 60, 60),
    ]
    both = Window(0, 0, 110, 105)
    assert framing.shared(windows) == [both, windows[1], both, windows[3]]
