"""What is done to any model's masks before a person gets them."""

from collections.abc import Iterator, Sequence

import numpy as np

from fewmask_ml.geometry import Point, Window
from fewmask_ml.inference.contract import Prompt
from fewmask_ml.masks import (
    Mask,
    Patch,
    Rle,
    bounding_box,
    decode_patch,
    depth,
    encode_patch,
    window_of_change,
)

# A speck or a pinhole would fit in a square whose side is this share of the object's greatest depth.
_SPECK_SIDE = 1 / 3
_FILLINGS = 3
# People click at least this deep in an error, as a share of its deepest point.
_MIDDLE = 0.4
_MOST_REMOVED = 0.4
# A correction's reach: times its distance from the outline, and within these shares of the mask's length.
_REACH, _LEAST_REACH, _MOST_BITE = 2.5, 0.1, 0.25
_NESTED_SHARE = 2 / 3


def finished(mask: Patch, prompt: Prompt) -> Patch:
    """A first mask without specks, or a correction that leaves the rest of its mask exactly as it was."""
    if prompt.mask is None or not prompt.mask.pixels.size:
        return without_specks(mask, prompt.points)
    click, tidy = prompt.points[-1], without_specks(mask, prompt.points)
    window = window_of_change(click, prompt.mask, mask)
    before, at = prompt.mask.crop(window), (int(click.y) - window.y0, int(click.x) - window.x0)
    change = _filled(before ^ mask.crop(window), tidy.crop(window) != before, before != click.positive)
    if not _is_meant(change, before, at, click.positive):
        change &= _within_reach(before, at, click.positive)
    return Patch(window.x0, window.y0, before ^ change).trimmed()


def without_specks(mask: Patch, kept: Sequence[Point] = ()) -> Patch:
    """Drops islands and fills holes that are tiny beside the object's thickness, unless they were clicked.

    So a crack keeps its pieces, and a ring its hole.
    """
    if not mask.pixels.size:
        return mask
    window = Window(mask.x - 1, mask.y - 1, mask.window.x1 + 1, mask.window.y1 + 1)
    clicked = [(int(p.y) - window.y0, int(p.x) - window.x0) for p in kept if window.contains(p)]
    pixels = mask.crop(window)
    # Pinholes make a mask seem thin, so its thickness is measured again once they are filled.
    for _ in range(_FILLINGS):
        if not (holes := _small_parts(pixels, False, clicked)).any():
            break
        pixels |= holes
    return Patch(window.x0, window.y0, pixels & ~_small_parts(pixels, True, clicked)).trimmed()


def _small_parts(pixels: Mask, islands: bool, clicked: Sequence[tuple[int, int]]) -> Mask:
    """`pixels` have a border of background."""
    import cv2

    marked = (pixels == islands).view(np.uint8)
    count, labels = cv2.connectedComponents(marked, connectivity=8 if islands else 4)
    if count <= 2:
        return np.zeros_like(pixels)
    small = np.bincount(labels.ravel()) < (float(depth(pixels).max()) * _SPECK_SIDE) ** 2
    small[[0, labels[0, 0], *(labels[at] for at in clicked)]] = False
    return np.asarray(small[np.asarray(labels, np.int32)])


def _filled(change: Mask, tidy_change: Mask, changeable: Mask) -> Mask:
    """The change, with the specks that it would leave behind. Those that were there before stay."""
    import cv2

    wider = change | (tidy_change & changeable)
    count, labels = cv2.connectedComponents(wider.view(np.uint8))
    return np.asarray(
        wider & (np.bincount(labels[change], minlength=count) > 0)[np.asarray(labels, np.int32)]
    )


def _is_meant(change: Mask, before: Mask, at: tuple[int, int], positive: bool) -> bool:
    """A change may run far, as a rim does, if the click lies in its middle and most of the mask stays."""
    depths = depth(change)
    spares_most = positive or np.count_nonzero(change) <= _MOST_REMOVED * np.count_nonzero(before)
    return bool(spares_most and depths[at] >= _MIDDLE * depths.max())


def _within_reach(before: Mask, at: tuple[int, int], positive: bool) -> Mask:
    import cv2

    length = max(Patch(0, 0, before).trimmed().pixels.shape)
    alike = before if before[at] else ~before
    distance = (
        depth(alike)[at] if before[at] else cv2.distanceTransform(alike.view(np.uint8), cv2.DIST_L2, 5)[at]
    )
    reach = max(_REACH * float(distance), _LEAST_REACH * length)
    if not positive:
        reach = min(reach, _MOST_BITE * length)
    down, across = np.ogrid[-at[0] : len(before) - at[0], -at[1] : before.shape[1] - at[1]]
    return np.asarray(down**2 + across**2 <= reach**2)


def part_neighbours(masks: list[Rle]) -> Iterator[None]:
    """Gives each pixel that two masks claim to the one that it lies deeper in. Yields after each slow step.

    A mask that lies mostly within another, as a nucleus does in its cell, is no neighbour: both stay whole.
    """
    if len(masks) < 2:
        return
    from fewmask_ml.layers import overlaps

    boxes = np.array([bounding_box(each) or (0, 0, 0, 0) for each in masks])
    for first, box in enumerate(boxes):
        earlier = boxes[:first]
        near = np.flatnonzero(((earlier[:, :2] < box[2:]) & (earlier[:, 2:] > box[:2])).all(1))
        if not near.size:
            continue
        one, others = [masks[first]], [masks[index] for index in near.tolist()]
        shares = np.maximum(
            overlaps(one, others, share_of_find=True)[0], overlaps(others, one, share_of_find=True)[:, 0]
        )
        yield
        for second in near[(shares > 0) & (shares < _NESTED_SHARE)].tolist():
            masks[first], masks[second] = _parted(masks[first], masks[second])
            yield


def _parted(*pair: Rle) -> list[Rle]:
    first, second = patches = [decode_patch(each) for each in pair]
    if shared := first.window.overlap(second.window):
        margin = max(shared.width, shared.height) // 2 + 2
        around = Window(shared.x0 - margin, shared.y0 - margin, shared.x1 + margin, shared.y1 + margin)
        one, other = (depth(each.crop(around))[shared.relative_to(around).slices] for each in patches)
        first.pixels[shared.relative_to(first.window).slices] &= one > other
        second.pixels[shared.relative_to(second.window).slices] &= one <= other
    height, width = pair[0]["size"]
    return [encode_patch(each, height, width) for each in patches]
