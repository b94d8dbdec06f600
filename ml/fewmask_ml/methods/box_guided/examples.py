"""One training example of the box-guided method: a view of a chip, its box mask and its labels."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fewmask_ml.dense.augment import Augmenter, View, seen_through
from fewmask_ml.dense.chips import Chip
from fewmask_ml.dense.labels import paint
from fewmask_ml.dense.levels import Plane
from fewmask_ml.geometry import Box
from fewmask_ml.masks import decode_patch, regions, union
from fewmask_ml.methods.box_guided.settings import Settings
from fewmask_ml.pool import Pool
from fewmask_ml.training.survey import Survey

# How far each side of a mask's box may move, as a share of its size: people draw both neat and loose boxes.
_SHAKES = (0, 0, 0.02, 0.03, 0.05, 0.12)
# A weak box may be a little loose, so its ends need not be spanned.
_LOOSENESS = 0.03
_SINGLE_SHARE = 0.9
_INSPECTED_SAMPLES = 16


class Example(NamedTuple):
    view: View
    planes: Plane
    """In the chip's frame: each class's target, each class's weight, and which pixels count."""
    guides: Plane
    """In the view's frame: the box mask, then for each class the part of a weak box that it must span."""


def fitted_single_share(pool: Pool, found: Survey) -> float:
    """One box against its own object teaches touching objects apart.

    But thin objects that never touch, such as cracks, are pieces that broke off by chance. There it would
    teach that the next piece within the box is background.
    """
    if not all(each.is_thin for each in found.classes.values()):
        return _SINGLE_SHARE
    for sample in [sample for sample in pool.samples if sample.has_masks][:_INSPECTED_SAMPLES]:
        masks = [
            patch for each in sample.objects if each.mask and (patch := decode_patch(each.mask)).pixels.size
        ]
        if len(masks) > 1 and len(regions(union(masks).pixels)) < len(masks):
            return _SINGLE_SHARE
    return 0


def example(
    chip: Chip, classes: int, settings: Settings, augmenter: Augmenter, rng: np.random.Generator, masked: bool
) -> Example:
    """`masked` prefers an object with a mask, where the chip has both kinds."""
    size = len(chip.pixels)
    shapes = [shape for shape in chip.shapes if shape.outline is not None]
    # All boxes together teach an outline only where the background and every mask are known.
    known = chip.complete and chip.unfinished is None and not chip.open_channels
    alike = known and len({bool(shape.cover) for shape in shapes}) == 1
    if shapes and (rng.random() < (settings.single_share or 0) or not alike):
        shapes = [shape for shape in shapes if bool(shape.cover) == masked] or shapes
        shapes = [shapes[rng.integers(len(shapes))]]
        # Beside one object's mask, everything is "not that object", on any image.
        chip = replace(chip, complete=True, unfinished=None, open_channels=frozenset())
    strong = all(shape.cover for shape in shapes)
    target, weight = paint(replace(chip, shapes=shapes), classes)
    counted = np.full((size, size), 255, np.uint8) if chip.counted is None else chip.counted

    view = augmenter.view(rng, keep_axes=not strong)
    boxes: list[Box] = []
    guides = np.zeros((1 + classes, size, size), np.uint8)
    for shape in shapes:
        assert shape.outline is not None
        outline = seen_through(view, shape.outline, size)
        box = np.concatenate([outline.min(0), outline.max(0)])
        extent = np.tile(box[2:] - box[:2], 2)
        if shape.cover and settings.shake_boxes:
            box += rng.uniform(-1, 1, 4) * rng.choice(_SHAKES) * extent
        boxes.append(tuple(box.tolist()))
        corners = np.concatenate([outline, shape.outline])
        if not shape.cover and corners.min() >= -1 and corners.max() <= size + 1:
            middle = box + extent * _LOOSENESS * [1, 1, -1, -1]
            guides[1 + shape.channel] |= box_mask([tuple(middle.tolist())], size)
    guides[0] = box_mask(boxes, size)
    return Example(view, np.concatenate([target, weight * strong, counted[None]]), guides)


def box_mask(boxes: Iterable[Box], size: int) -> Plane:
    """How much of each pixel the boxes cover, from 0 to 255."""
    plane, edges = np.zeros((size, size), np.uint8), np.arange(size, dtype=np.float32)
    for x0, y0, x1, y1 in boxes:
        columns = (np.minimum(edges + 1, x1) - np.maximum(edges, x0)).clip(0)
        rows = (np.minimum(edges + 1, y1) - np.maximum(edges, y0)).clip(0)
        np.maximum(plane, np.outer(rows * 255, columns).round().astype(np.uint8), out=plane)
    return plane
