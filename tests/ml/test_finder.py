"""The finder's parts that need no training. `tests/worker/test_learning.py` trains one."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
import torch
from transformers import Dinov2Model

from fewmask_ml import LabelledObject, Point, masks
from fewmask_ml.dense.chips import cut_chip
from fewmask_ml.device import Device
from fewmask_ml.geometry import Window
from fewmask_ml.masks import Patch
from fewmask_ml.methods.finder.cores import objects_of, paint_cores
from fewmask_ml.methods.finder.encoding import Encoded, levelled
from fewmask_ml.methods.finder.settings import FinderLayout
from fewmask_ml.methods.finder.views import ViewStore
from fewmask_ml.models.frozen import Dino
from fewmask_ml.weights import DINO_REPOSITORY, REVISIONS, fetch_weights
from tests.ml.scenes import discs, rectangle, sample_of


def test_our_dino_equals_the_library():
    theirs = Dinov2Model.from_pretrained(DINO_REPOSITORY, revision=REVISIONS[DINO_REPOSITORY]).eval()
    image = torch.randn(1, 3, 84, 84, generator=torch.Generator().manual_seed(0))
    with torch.no_grad():
        expected = theirs(image, output_hidden_states=True).hidden_states[9][:, 1:]
        ours = Dino(fetch_weights(DINO_REPOSITORY), 6)(image)[1].flatten(1, 2)
    torch.testing.assert_close(ours, expected, atol=1e-3, rtol=1e-3)


def through_cores(patches, side=96):
    sample = sample_of(
        *(LabelledObject(1, mask=masks.encode_patch(p, side, side)) for p in patches), side=side
    )
    whole = Window(0, 0, side, side)
    cores = paint_cores(cut_chip(sample, sample.load(), [1], whole, side)) > 0
    return masks.union(patches).crop(whole), cores


@pytest.mark.parametrize("seed", range(10))
def test_touching_cells_come_back_one_by_one(seed):
    rng = np.random.default_rng(seed)
    centres = np.mgrid[16:96:16, 16:96:16].reshape(2, -1).T + rng.integers(-2, 3, (25, 2))
    distances = np.linalg.norm(np.mgrid[:96, :96].T[:, :, None] - centres, axis=3)
    cells = [Patch(0, 0, (distances.argmin(2) == n) & (distances.min(2) < 9)).trimmed() for n in range(25)]
    marked, cores = through_cores(cells)
    assert len(masks.regions(marked)) < 5
    found = objects_of(marked, cores, 6)
    assert len(found) == 25
    assert min(max(masks.iou(cell, each) for each in found) for cell in cells) > 0.8


def test_a_crack_that_is_found_in_pieces_is_one_object():
    line = cv2.line(np.zeros((96, 96), np.uint8), (3, 10), (92, 80), 1, 2) > 0
    marked, cores = through_cores([Patch(0, 0, line)])
    marked[:, 40:44] = False
    (found,) = objects_of(marked, cores, 6)
    assert np.array_equal(found.crop(Window(0, 0, 96, 96)), marked)


def test_a_dim_exposure_is_levelled_to_look_like_a_bright_one():
    bright = discs(0).load()
    assert np.abs(levelled(bright // 3).astype(int) - levelled(bright)).max() <= 6


class PixelsOnly:
    device = Device(torch.device("cpu"), torch.float32)

    def encode(self, pixels):
        return Encoded(torch.from_numpy(pixels), *[torch.zeros(1)] * 3)


def store_of(samples, dismissed=None, class_ids=(1,)):
    store = ViewStore(PixelsOnly(), class_ids, np.random.default_rng(0))
    store.update(samples, dismissed or {}, (), FinderLayout(span=1000), upright=False)
    return store


def test_views_keep_pixels_and_labels_together(monkeypatch):
    monkeypatch.setattr("fewmask_ml.methods.finder.views._NEGATIVE_SHARE", 0)
    store = store_of([discs(0)], class_ids=(3, 7))
    for _ in range(8):
        store.add()
    for view in store.draw(20):
        for channel, colour in ((0, 0), (1, 2)):
            assert (
                view.tile.pixels[view.labels[..., channel] == 255].argmax(1) == colour
            ).float().mean() > 0.97


def test_weak_labels_and_mistakes_are_learnt_from():
    def weights(*objects, dismissed=None):
        store = store_of([sample_of(*objects)], dismissed and {"key": dismissed})
        store.add()
        (view,) = store.draw(1)
        target, _, weight, _ = view.labels.permute(2, 0, 1)
        return set(weight[target > 127].tolist()), set(weight[target == 0].tolist())

    square = rectangle(20, 20, 40, 40)
    assert weights(LabelledObject(1, mask=square)) == ({127}, {127})
    assert weights(LabelledObject(1, box=(20, 20, 40, 40))) == (set(), {0, 127})
    assert weights(LabelledObject(1, points=[Point(30, 30)])) == ({127}, {0})
    assert weights(LabelledObject(1, mask=square, points=[Point(30, 30)])) == ({127, 255}, {127})
    assert weights(LabelledObject(1, mask=square), dismissed=rectangle(42, 20, 46, 40)) == ({127}, {127, 255})


def test_an_image_that_changes_or_leaves_is_no_longer_learnt_from():
    first, second = discs(0), discs(1)
    store = store_of([first, second], class_ids=(3, 7))
    while store.is_short:
        store.add()
    layout = FinderLayout(span=1000)
    assert store.update([discs(0)], {}, (), layout, upright=False) == 0
    assert {view.key for view in store.draw(20)} == {first.key}
    assert store.update([replace(first, objects=first.objects[:1])], {}, (), layout, upright=False) == 1
    assert store.is_short
