"""Which masks the label audit doubts, and that no method trains on those."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from fewmask_ml import LabelledObject, Pool, Sample, masks, train
from fewmask_ml.audit import audit
from tests.support.pictures import rectangle

GOOD = LabelledObject(1, box=(20, 20, 40, 40), mask=rectangle(20, 20, 40, 40))
INVERTED = replace(GOOD, mask=masks.encode(~masks.decode(GOOD.mask)))
EMPTY = replace(GOOD, mask=masks.encode(np.zeros((64, 96), bool)))


def images(*contents):
    return [Sample(str(n), 96, 64, None, objects, True) for n, objects in enumerate(contents)]


def test_a_stray_inverted_or_empty_mask_is_dropped_and_its_box_stays():
    large = LabelledObject(1, mask=rectangle(0, 0, 96, 40))
    found = audit(given := images([INVERTED], [EMPTY], [large], [GOOD], [GOOD]))
    assert [each.objects for each in found.samples[:2]] == [[replace(GOOD, mask=None)]] * 2
    assert (found.samples[2:], found.inverted, found.surrounded_only) == (given[2:], ["0"], [])


def test_a_class_that_surrounds_things_is_kept_and_doubted_only_where_it_is_alone():
    found = audit(given := images([INVERTED], *[[INVERTED, replace(GOOD, class_id=2)]] * 3))
    assert (found.samples, found.surrounding_classes, found.surrounded_only) == (given, {1}, ["0"])
    assert audit(given, never_surrounding=[1]).inverted == ["0", "1", "2", "3"]


@pytest.mark.parametrize(("count", "doubted"), [(3, False), (30, True)])
def test_dozens_of_classes_of_specks_are_doubted(count, doubted):
    rng = np.random.default_rng(0)
    specks = [LabelledObject(n + 2, mask=masks.encode(rng.random((64, 96)) < 0.01)) for n in range(count)]
    assert audit(images([GOOD, *specks])).speck_classes == {each.class_id for each in specks if doubted}


@pytest.mark.parametrize("method", ["prompt", "box-guided", "pnl", "automatic"])
def test_no_method_is_given_an_inverted_mask(method, monkeypatch, tmp_path):
    module = SimpleNamespace(train=lambda run, settings, folder: run.pool)
    monkeypatch.setattr("fewmask_ml.training.dispatch.method_module", lambda *_: module)
    (given,) = train(method, Pool(images([INVERTED], *[[GOOD]] * 4), [1]), tmp_path)
    assert [each.has_masks for each in given.samples] == [False, True, True, True, True]
