"""Masks that lie on one another. It all works on their runs, so a huge image costs little."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from pycocotools import mask as coco_mask

from fewmask_ml.geometry import Box
from fewmask_ml.runlength import Rle, pack, unpack


def merged(masks: Sequence[Rle]) -> Rle:
    """The union of one mask or more."""
    return _as_text(coco_mask.merge(list(masks)))


def overlaps(found: Sequence[Rle], true: Sequence[Rle], *, share_of_find: bool = False) -> np.ndarray:
    """Found x true: their IoU, or else how much of the find is in the other."""
    if not found or not true:
        return np.zeros((len(found), len(true)))
    return np.asarray(coco_mask.iou(list(found), list(true), [share_of_find] * len(true)))


def inverted(mask: Rle) -> Rle:
    runs = unpack(mask)
    return pack(np.insert(runs, 0, 0) if runs[0] else runs[1:], *mask["size"])


def without(mask: Rle, covers: Sequence[Rle]) -> Rle:
    """What shows of the mask when these lie on top. It may be empty."""
    touching = [cover for cover, share in zip(covers, overlaps([mask], covers)[0], strict=True) if share > 0]
    return _as_text(coco_mask.merge([mask, inverted(merged(touching))], intersect=True)) if touching else mask


def showing(layers: Sequence[tuple[int, Rle]]) -> list[Rle]:
    """Of each (class id, mask), what no later mask of another class hides. Objects of a class may overlap."""
    shown = [mask for _, mask in layers]
    above: dict[int, Rle] = {}
    if len({class_id for class_id, _ in layers}) < 2:
        return shown
    for place, (class_id, mask) in reversed(list(enumerate(layers))):
        shown[place] = without(mask, [cover for other, cover in above.items() if other != class_id])
        above[class_id] = merged([above[class_id], mask]) if class_id in above else mask
    return shown


def rectangles(boxes: Sequence[Box], height: int, width: int) -> Rle:
    """The union of one box or more, of whole pixels."""
    sized = np.array([(x0, y0, x1 - x0, y1 - y0) for x0, y0, x1, y1 in boxes], float)
    return merged(coco_mask.frPyObjects(sized, height, width))


def _as_text(encoded: Mapping[str, Any]) -> Rle:
    return {"size": list(encoded["size"]), "counts": encoded["counts"].decode()}
