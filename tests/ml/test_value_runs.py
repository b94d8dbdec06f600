import tracemalloc

import numpy as np
import pytest

from fewmask_ml import masks
from fewmask_ml.mask_files.runs import ValueRuns


@pytest.mark.parametrize("seed", range(12))
def test_regions_of_runs_are_those_of_pixels(seed):
    random = np.random.default_rng(seed)
    for classes in (1, 2, 5):
        pixels = random.integers(-1, classes, random.integers(1, 30, 2))
        runs = ValueRuns.of(pixels)
        expected = [
            (value, masks.encode_patch(region, *pixels.shape)["counts"])
            for value in range(classes)
            for region in masks.regions(pixels == value)
        ]
        assert sorted((value, rle["counts"]) for value, rle in runs.masks(runs.regions())) == sorted(expected)


def test_memory_follows_the_runs_and_not_each_objects_box():
    rows, columns = np.ogrid[:1000, :1500]
    runs = ValueRuns.of(((rows + columns) // 12 % 2).astype(np.int8) - 1)
    tracemalloc.start()
    count = sum(1 for _ in runs.masks(runs.regions()))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 104 and peak < 100 * len(runs.starts)
