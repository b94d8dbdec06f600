"""Small generated pools for the dense methods."""

import cv2
import numpy as np

from fewmask_ml import LabelledObject, Picture, Pool, Sample, masks
from fewmask_ml.dense.chips import Chips
from fewmask_ml.dense.settings import Layout
from fewmask_ml.loading import weakened
from fewmask_ml.masks import Patch

RED, BLUE = 3, 7
SMALL = {"encoder": "convnext_atto", "size": 64, "tiles": False, "batch_size": 4}
LAYOUT = Layout(encoder="convnext_atto", size=64)


def discs(seed, width=93, height=71):
    """A red disc and a blue one on noise, on either side."""
    rng = np.random.default_rng(seed)
    pixels = rng.integers(90, 130, (height, width, 3), np.uint8)
    objects = []
    for class_id, side in zip((RED, BLUE), rng.permutation([0.25, 0.75]), strict=True):
        centre = int(side * width), int(rng.uniform(0.3, 0.7) * height)
        mask = cv2.circle(np.zeros((height, width), np.uint8), centre, int(rng.integers(13, 19)), 1, -1) > 0
        pixels[mask] = (220, 60, 50) if class_id == RED else (50, 70, 220)
        objects.append(LabelledObject(class_id, mask=masks.encode(mask)))
    return Sample(f"discs-{seed}", width, height, lambda: pixels, objects, complete=True)


def disc_pool(weak=None, masked=6, others=6):
    samples = [discs(seed) for seed in range(masked)]
    if weak:
        samples += [weakened(discs(100 + seed), weak) for seed in range(others)]
    return Pool(samples, [RED, BLUE])


def class_ious(predictor, sample):
    """The IoU of each of a sample's objects with all that is found of its class."""
    found = predictor.predict(Picture.of_sample(sample))
    return [
        masks.iou(
            masks.union(p.mask for p in found if p.class_id == each.class_id), masks.decode_patch(each.mask)
        )
        for each in sample.objects
    ]


def rectangle(x0, y0, x1, y1, side=64):
    return masks.encode_patch(Patch(x0, y0, np.ones((y1 - y0, x1 - x0), bool)), side, side)


def sample_of(*objects, side=64, complete=True, **fields):
    return Sample("key", side, side, lambda: np.zeros((side, side, 3), np.uint8), objects, complete, **fields)


def chip_of(sample):
    return Chips(Pool([sample], [1, 2]), LAYOUT).of(sample)[0]
