"""Masks as arrays, as run-length text, and as patches whose cost follows the object and not the image."""

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fewmask_ml.errors import InvalidMask
from fewmask_ml.geometry import Point, Window, enclosing, pixel_box
from fewmask_ml.runlength import Rle as Rle
from fewmask_ml.runlength import Runs, pack, unpack

Mask: TypeAlias = NDArray[np.bool_]
"""Height x width."""
Pixels: TypeAlias = NDArray[np.uint8]
"""Height x width x 3, upright sRGB."""


class Patch(NamedTuple):
    """A mask's pixels from (x, y) on. Everything outside them is background."""

    x: int
    y: int
    pixels: Mask

    @property
    def window(self) -> Window:
        return Window(self.x, self.y, self.x + self.pixels.shape[1], self.y + self.pixels.shape[0])

    def crop(self, window: Window) -> Mask:
        """A new array of the mask as seen through any window."""
        seen = np.zeros((window.height, window.width), bool)
        if shared := window.overlap(self.window):
            seen[shared.relative_to(window).slices] = self.pixels[shared.relative_to(self.window).slices]
        return seen

    def covers(self, point: Point) -> bool:
        return self.window.contains(point) and bool(self.pixels[int(point.y) - self.y, int(point.x) - self.x])

    def trimmed(self) -> "Patch":
        """Cut down to its tight box. An empty mask becomes 0 x 0."""
        rows, columns = np.flatnonzero(self.pixels.any(1)), np.flatnonzero(self.pixels.any(0))
        if not rows.size:
            return Patch(0, 0, self.pixels[:0, :0])
        tight = self.pixels[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        return Patch(self.x + int(columns[0]), self.y + int(rows[0]), tight)


def encode(mask: Mask) -> Rle:
    return encode_patch(Patch(0, 0, mask), mask.shape[0], mask.shape[1])


def decode(rle: Rle) -> Mask:
    height, width = rle["size"]
    return decode_patch(rle).crop(Window(0, 0, width, height))


def encode_patch(patch: Patch, height: int, width: int) -> Rle:
    """The patch, which must lie inside a height x width image, as that image's mask."""
    rows, columns = patch.pixels.shape
    padded = np.zeros((rows + 2, columns), bool)
    padded[1:-1] = patch.pixels
    # Finding the few edges row by row and sorting them is faster than transposing every pixel.
    y, x = np.divmod(np.flatnonzero(padded[1:] != padded[:-1]), max(columns, 1))
    edges, repeats = np.unique((x + patch.x) * height + y + patch.y, return_counts=True)
    # A run that ends one column and starts the next is a single run.
    edges = edges[(repeats == 1) & (edges < height * width)]
    return pack(np.diff(np.concatenate(([0], edges, [height * width]))), height, width)


def decode_patch(rle: Rle) -> Patch:
    """The mask within its tight box. An empty mask is 0 x 0."""
    height = rle["size"][0]
    firsts, lasts = _foreground(rle)
    window = _bounds(firsts, lasts, height)
    if window is None:
        return Patch(0, 0, np.zeros((0, 0), bool))
    x, y = np.divmod(np.stack([firsts, lasts], 1), height)
    edges = ((x - window.x0) * window.height + y - window.y0 + [0, 1]).ravel()
    runs = np.diff(np.concatenate(([0], edges, [window.width * window.height])))
    columns = np.repeat(np.arange(runs.size) % 2 == 1, runs).reshape(window.width, window.height)
    return Patch(window.x0, window.y0, np.ascontiguousarray(columns.T))


def validate(rle: Rle, height: int, width: int) -> None:
    if list(rle["size"]) != [height, width]:
        raise InvalidMask(f"The mask's size is {rle['size']}, but the image needs [{height}, {width}].")
    unpack(rle)


def area(rle: Rle) -> int:
    return int(unpack(rle)[1::2].sum())


def bounding_box(rle: Rle) -> Window | None:
    """The tight box, which is also a `Box`. None for an empty mask."""
    return _bounds(*_foreground(rle), rle["size"][0])


def depth(mask: Mask) -> NDArray[np.float32]:
    """Each pixel's distance to the background. What lies beyond the array counts as background."""
    import cv2

    distances = cv2.distanceTransform(np.pad(mask, 1).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    return np.asarray(distances, np.float32)[1:-1, 1:-1]


def signed_depth(mask: Mask) -> NDArray[np.float32]:
    """Each pixel's distance to the outline, below zero outside. The array's edge is no outline."""
    import cv2

    inside, outside = (cv2.distanceTransform(each.view(np.uint8), cv2.DIST_L2, 3) for each in (mask, ~mask))
    return np.asarray(inside - outside, np.float32).clip(-max(mask.shape), max(mask.shape))


def window_of_change(click: Point, old: Patch, new: Patch) -> Window:
    """It holds the click and both masks, either of which may be empty."""
    masked = (each.window for each in (old, new) if each.pixels.size)
    return Window.covering(enclosing([pixel_box(click), *masked]))


def interior_point(mask: Rle | Patch) -> Point | None:
    """The centre of the deepest pixel. None for an empty mask."""
    patch = mask if isinstance(mask, Patch) else decode_patch(mask)
    if not patch.pixels.any():
        return None
    y, x = divmod(int(depth(patch.pixels).argmax()), patch.pixels.shape[1])
    return Point(patch.x + x + 0.5, patch.y + y + 0.5)


def regions(mask: Mask, min_area: int = 1) -> list[Patch]:
    """The 8-connected regions of at least `min_area` pixels."""
    import cv2

    x0, y0, tight = Patch(0, 0, mask).trimmed()
    if not tight.size:
        return []
    marked = tight.astype(np.uint8)
    # Most masks are one region, and counting regions takes a fraction of the time of measuring them.
    if cv2.connectedComponents(marked, connectivity=8)[0] == 2:
        return [Patch(x0, y0, marked.view(bool))] if np.count_nonzero(marked) >= min_area else []
    _, labels, stats, _ = cv2.connectedComponentsWithStats(marked, connectivity=8)
    return [
        Patch(x0 + x, y0 + y, labels[y : y + height, x : x + width] == label)
        for label, (x, y, width, height, pixels) in enumerate(stats.tolist())
        if label and pixels >= min_area
    ]


def union(patches: Iterable[Patch]) -> Patch:
    filled = [patch for patch in patches if patch.pixels.size]
    if not filled:
        return Patch(0, 0, np.zeros((0, 0), bool))
    window = Window.covering(enclosing(patch.window for patch in filled))
    pixels = np.zeros((window.height, window.width), bool)
    for patch in filled:
        pixels[patch.window.relative_to(window).slices] |= patch.pixels
    return Patch(window.x0, window.y0, pixels)


def iou(first: Patch, second: Patch, ignore: Patch | None = None) -> float:
    """Intersection over union, leaving out ignored pixels. Two empty masks agree fully."""
    if ignore is not None:
        first, second = (Patch(p.x, p.y, p.pixels & ~ignore.crop(p.window)) for p in (first, second))
    shared = np.count_nonzero(first.pixels & second.crop(first.window))
    either = np.count_nonzero(first.pixels) + np.count_nonzero(second.pixels) - shared
    return float(shared / either) if either else 1.0


def flatten(objects: Iterable[tuple[int, Rle]], height: int, width: int) -> NDArray[np.uint16]:
    """Paints (value, mask) pairs in order on zeros, last on top."""
    canvas = np.zeros((height, width), np.uint16)
    for value, rle in objects:
        patch = decode_patch(rle)
        np.copyto(canvas[patch.window.slices], np.uint16(value), where=patch.pixels)
    return canvas


def _foreground(rle: Rle) -> tuple[Runs, Runs]:
    """The first and last column-major position of each foreground run."""
    runs = unpack(rle)
    lengths, ends = runs[1::2], np.cumsum(runs)[1::2]
    return (ends - lengths)[lengths > 0], (ends - 1)[lengths > 0]


def _bounds(firsts: Runs, lasts: Runs, height: int) -> Window | None:
    if not firsts.size:
        return None
    (first_x, first_y), (last_x, last_y) = np.divmod(firsts, height), np.divmod(lasts, height)
    wraps = (first_x != last_x).any()
    top, bottom = (0, height) if wraps else (int(first_y.min()), int(last_y.max()) + 1)
    return Window(int(first_x[0]), top, int(last_x[-1]) + 1, bottom)
