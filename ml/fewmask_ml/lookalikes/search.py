"""The search: outline the examples, classify the pixels, part them into objects, and score those."""

import math
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from skimage.measure import regionprops

from fewmask_ml.device import choose_device
from fewmask_ml.errors import InvalidPrompt
from fewmask_ml.geometry import Box, Window, box_area, box_ious
from fewmask_ml.inference import Picture, Prediction, Prompt
from fewmask_ml.lookalikes import Searcher
from fewmask_ml.lookalikes.features import choose_grid, encode_picture
from fewmask_ml.lookalikes.foreground import Plane, foreground_logits, grown
from fewmask_ml.lookalikes.likeness import scores
from fewmask_ml.lookalikes.outlining import Outliner
from fewmask_ml.lookalikes.separation import Labels, separate
from fewmask_ml.masks import Mask, Patch
from fewmask_ml.methods.finder.encoding import Encoded, shared_encoder
from fewmask_ml.weights import SAM_REPOSITORY

# Of the smallest example's area. Anything less is a speck.
_LEAST_AREA = 0.1
_SAME_BOX = 0.3
# All their masks are held at once, so the examples may cover the picture only so many times.
_MOST_COVER = 3


class LookAlikes(Searcher):
    slots = ("box",)

    def __init__(self, fetch: Callable[[str], Path]) -> None:
        device = choose_device()
        self._outliner = Outliner(fetch(SAM_REPOSITORY), device)
        self._encoder = shared_encoder(fetch, device)

    def predict(
        self, picture: Picture, prompts: Sequence[Prompt] = (), class_id: int | None = None
    ) -> list[Prediction]:
        """Outlines each box, as it does an example."""
        boxes = [prompt.box for prompt in prompts if prompt.box and not prompt.points]
        if not boxes or len(boxes) < len(prompts):
            raise InvalidPrompt("This model takes only boxes. Give the box of each example.")
        return [replace(self._outliner.outline(picture, box), class_id=class_id) for box in boxes]

    def search(
        self, picture: Picture, examples: Sequence[Box], unlike: Sequence[Box], threshold: float
    ) -> Generator[None, None, list[Prediction]]:
        if sum(map(box_area, examples)) > _MOST_COVER * picture.width * picture.height:
            raise InvalidPrompt("The examples cover the image several times over. Give each one box.")
        grid, outlines = choose_grid(picture.width, picture.height, examples), []
        for box in examples:
            outlines.append(self._outliner.outline(picture, box).mask)
            yield
        encoded = yield from encode_picture(self._encoder, picture, grid)
        found = look_alikes(encoded, (picture.width, picture.height), outlines, unlike, threshold)
        return [*(Prediction(each, 1.0, None) for each in outlines), *found]


def look_alikes(
    encoded: Encoded,
    size: tuple[int, int],
    outlines: Sequence[Patch],
    unlike: Sequence[Box],
    threshold: float,
) -> list[Prediction]:
    """In a picture of `size` (width, height), whose scaled copy is `encoded`. The best come first."""
    scaled = encoded.pixels.shape[1], encoded.pixels.shape[0]
    examples = [_scaled_example(each, size, scaled) for each in outlines]
    marked = np.zeros(scaled[::-1], bool)
    for each in examples:
        marked[each.window.slices] |= each.pixels
    areas = [np.count_nonzero(each.pixels) for each in examples]
    across = math.sqrt(np.mean(areas))
    logits = foreground_logits(encoded, marked, across)
    finds = list(_objects(separate(logits, across), grown(marked, 1), _LEAST_AREA * min(areas)))
    if not finds:
        return []
    dismissed = _named(finds, [Window(0, 0, *size).map_box(box, scaled) for box in unlike])
    likeness = scores(finds, examples, dismissed, encoded, logits)
    found = (
        Prediction(_resized(finds[index], size, scaled, logits), float(likeness[index]), None)
        for index in np.argsort(-likeness, kind="stable").tolist()
        if likeness[index] >= threshold and index not in dismissed
    )
    return [each for each in found if each.mask.pixels.size]


def _objects(labels: Labels, taken: Mask, least_area: float) -> Iterator[Patch]:
    """Without what the examples have `taken`. An object that is mostly taken is an example."""
    for region in regionprops(labels):
        rows, columns = region.slice
        free = region.image & ~taken[rows, columns]
        if np.count_nonzero(free) >= max(least_area, 0.6 * np.count_nonzero(region.image)):
            yield Patch(columns.start, rows.start, free).trimmed()


def _named(finds: Sequence[Patch], boxes: Sequence[Box]) -> set[int]:
    """The index of the find that each box was drawn round, if there is one."""
    windows = np.array([each.window for each in finds])
    overlaps = (box_ious(windows, box) for box in boxes)
    return {int(each.argmax()) for each in overlaps if each.max() > _SAME_BOX}


def _scaled_example(mask: Patch, size: tuple[int, int], scaled: tuple[int, int]) -> Patch:
    """One that is too thin to survive becomes its box."""
    window = _clipped(Window(0, 0, *size).map_box(mask.window, scaled), scaled)
    resized = _resized(mask, scaled, size)
    return (
        resized if resized.pixels.size else Patch(*window[:2], np.ones((window.height, window.width), bool))
    )


def _resized(
    mask: Patch, size: tuple[int, ...], present: tuple[int, int], logits: Plane | None = None
) -> Patch:
    """From a picture of the `present` size to one of `size`. `logits` place the edge between pixels."""
    old = _clipped((mask.x - 1, mask.y - 1, mask.window.x1 + 1, mask.window.y1 + 1), present)
    new = _clipped(Window(0, 0, *present).map_box(old, (size[0], size[1])), size)
    sureness = np.float32(1) if logits is None else np.abs(logits[old.slices]).clip(0.1, 2)
    step_x, step_y = present[0] / size[0], present[1] / size[1]
    matrix = np.array(
        [
            [step_x, 0, (new.x0 + 0.5) * step_x - 0.5 - old.x0],
            [0, step_y, (new.y0 + 0.5) * step_y - 0.5 - old.y0],
        ]
    )
    values = cv2.warpAffine(
        np.where(mask.crop(old), sureness, -sureness),
        matrix,
        (new.width, new.height),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return Patch(new.x0, new.y0, values > 0).trimmed()


def _clipped(box: Box, size: tuple[int, ...]) -> Window:
    """At least one pixel, in a picture of `size`."""
    x0, y0, x1, y1 = Window.covering(box)
    x0, y0 = min(max(x0, 0), size[0] - 1), min(max(y0, 0), size[1] - 1)
    return Window(x0, y0, min(max(x1, x0 + 1), size[0]), min(max(y1, y0 + 1), size[1]))
