"""What a click says of a mask, whatever the network makes of it. People click in the middle of an error."""

from collections.abc import Sequence

import cv2
import numpy as np

from fewmask_ml.geometry import Point, Window
from fewmask_ml.inference.windows import Logits, square_mask
from fewmask_ml.masks import Patch, depth, signed_depth, window_of_change

_FORCED_LOGIT = 1.0
_LEFT_OF_THE_ERROR = 0.03
# In logits: the pull for each radius of the error that a pixel lies from the outline, and the network's say.
_PULL, _MOST_CERTAINTY = 4.0, 6.0
# In radii of the error: how far it runs along the outline.
_ERROR_LENGTH = 3.0


def pulled(logits: Logits, click: Point, previous: Patch) -> Logits:
    """A click near the outline pulls it out or in by twice the distance, and less and less to either side.

    That settles what the image cannot, such as how wide a margin people leave. A click far from the outline,
    as any is from a thin object's, means another part, whose shape is left to the network.
    """
    window, side, sign = logits.window, len(logits.values), 1 if click.positive else -1
    scale = side / max(window.width, window.height)
    size = max(round(window.width * scale), 1), max(round(window.height * scale), 1)
    depths = signed_depth(cv2.resize(square_mask(previous, window, side), size) >= 0.5)
    x, y, _ = window.map_point(click, size)
    radius = -sign * float(depths[int(y), int(x)])
    if not 0 < radius < depths.max() / 2:
        return logits
    down, across = np.ogrid[: size[1], : size[0]]
    beyond = np.maximum(np.hypot(across - x, down - y) / radius - 1, 0)
    expected = depths / radius + 2 * sign * np.exp(-0.5 * (beyond / _ERROR_LENGTH) ** 2)
    pull = _PULL * cv2.resize(expected.clip(-2, 2).astype(np.float32), (side, side))
    values = logits.values.clip(-_MOST_CERTAINTY, _MOST_CERTAINTY) + pull
    return Logits(window, np.asarray(values, np.float32))


def leaning(logits: Logits, click: Point, previous: Patch, most: float) -> Logits:
    """An error reaches as far beyond the click as the mask lies short.

    A timid answer is tipped until it takes in that disc, and so moves along its own contours.
    """
    side, sign = len(logits.values), 1 if click.positive else -1
    x, y, _ = logits.window.map_point(click, (side, side))
    row, column = int(y), int(x)
    radius = depth((square_mask(previous, logits.window, side) >= 0.5) != click.positive)[row, column]
    down, across = np.ogrid[-row : side - row, -column : side - column]
    disc = sign * logits.values[down**2 + across**2 <= max(radius, 1) ** 2]
    tip = float(np.clip(-np.quantile(disc, _LEFT_OF_THE_ERROR), 0, most))
    return Logits(logits.window, logits.values + np.float32(sign * tip))


def obeying(logits: Logits, click: Point) -> Patch:
    """The mask, bent round the click where the network alone would leave that pixel wrong."""
    rows, columns = logits.values.shape
    x, y, _ = logits.window.map_point(click, (columns, rows))
    sign = 1 if click.positive else -1
    row, column = int(y), int(x)
    shortfall = _FORCED_LOGIT - sign * float(logits.values[row, column])
    if shortfall <= 0:
        return logits.mask()
    radius = min(max(float(depth(sign * logits.values <= 0)[row, column]), 2), rows / 12)
    across, down = (
        np.exp(-0.5 * ((np.arange(n) - at) / radius) ** 2) for n, at in ((columns, column), (rows, row))
    )
    # A flat top makes the change a small disc even where the network is very sure.
    bent = logits.values + sign * shortfall * np.minimum(1.3 * np.outer(down, across), 1)
    return Logits(logits.window, bent.astype(np.float32)).mask()


def changed_at(click: Point, old: Patch, new: Patch, seen: Window, earlier: Sequence[Point]) -> Patch:
    """`old`, with only that change from `new` which is joined to the click, so the rest stays as it was."""
    window = window_of_change(click, old, new)
    before, after = old.crop(window), new.crop(window)
    changed = np.zeros_like(before)
    if inside := seen.overlap(window):
        part = inside.relative_to(window).slices
        changed[part] = (after & ~before if click.positive else before & ~after)[part]
    for point in earlier:
        if point.positive != click.positive and window.contains(point):
            changed[int(point.y) - window.y0, int(point.x) - window.x0] = False
    column, row = int(click.x) - window.x0, int(click.y) - window.y0
    if before[row, column] != click.positive:
        changed[row, column] = True
        filled = changed.astype(np.uint8)
        cv2.floodFill(filled, None, (column, row), (2,), flags=8)
        changed = filled == 2
    return Patch(window.x0, window.y0, before ^ changed).trimmed()
