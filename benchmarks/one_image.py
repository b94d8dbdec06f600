"""Counts a simulated person's actions on single images, in a project that has learnt nothing yet.

The person and the costs are the campaign's. Each kind of image is labelled twice on one server: with boxes,
clicks and the brush alone, and then also with the tool that is meant for it. These are the assumptions:

- Confirming, zooming, panning and choosing a class are free, as in the campaign.
- Nuclei: the person marks the first three, and presses one key for their look-alikes. They leave the score's
  slider where it is, search once, and use neither split, merge nor the lasso.
- A street: they outline each region of one class to an IoU of 0.75, the largest first, so none hides a
  smaller one. Then they paint each gap of 100 pixels or more, with a click and a stroke. With the gap
  tools, two keys first give each gap's pixels to the nearest object, and they paint only where that is wrong.
  The editor fills gaps in the browser, so here a distance transform stands in for it.
- A wall: a photo of a crack, mirrored outwards to 53 megapixels. Only the original's cracks are labelled, and
  the person is zoomed in on it. With `view`, the model looks at that part too.
"""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import cv2
import numpy as np
from PIL import Image

from benchmarks.campaign.assistants import Fewmask
from benchmarks.campaign.person import SATISFYING_IOU, Answer, Work, label
from benchmarks.harness import Server, machine, print_table, temporary_folder
from benchmarks.protocol import LEAST_OBJECT_PIXELS, Case, cases
from fewmask_ml import masks
from fewmask_ml.geometry import Window

_EXAMPLES, _SEARCH_KEYS = 3, 1
_STREET_IOU, _FILL_KEYS, _PAINTING_A_GAP = 0.75, 2, 3
_WALL_WIDTH, _WALL_HEIGHT = 8900, 5950

Counts = tuple[int, int]
"""The actions without the tool, and with it."""


class _Editor(Fewmask):
    """Offers nothing but the look-alikes of `examples`, and sends `view` with each question."""

    examples: Sequence[Window] = ()
    view: Window | None = None

    def offers(self, case: Case) -> list[Answer]:
        found = self._predict(case, like=json.dumps(self.examples)) if self.examples else []
        return found[len(self.examples) :]

    def _predict(self, case: Case, **form: Any) -> list[Answer]:
        return super()._predict(case, **form, **({"view": json.dumps(self.view)} if self.view else {}))


def nuclei(server: Server, case: Case) -> Counts:
    editor = _Editor(server, case.image.name, [case])
    before = label(case, editor, SATISFYING_IOU["nuclei"])
    editor.examples = [each.mask.window for each in before.labels[:_EXAMPLES]]
    after = label(case, editor, SATISFYING_IOU["nuclei"])
    return before.actions.total(), after.actions.total() + _SEARCH_KEYS


def street(server: Server, case: Case) -> Counts:
    work = label(case, _Editor(server, case.image.name, [case]), _STREET_IOU)
    drawn, truth = _flat(case, work), np.zeros(case.size[::-1], np.uint8)
    for class_id, whole in case.truth.items():
        truth[whole.pixels] = class_id
    gaps = (drawn == 0) & (truth > 0)
    free = (drawn == 0).view(np.uint8)
    _, nearest = cv2.distanceTransformWithLabels(free, cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL)
    filled = drawn[drawn > 0][np.asarray(nearest, int) - 1]

    def painting(left: masks.Mask) -> int:
        """A stroke paints one class."""
        parts = (masks.regions(left & whole.pixels, LEAST_OBJECT_PIXELS) for whole in case.truth.values())
        return sum(map(len, parts)) * _PAINTING_A_GAP

    outlining = work.actions.total()
    return outlining + painting(gaps), outlining + _FILL_KEYS + painting(gaps & (filled != truth))


def _flat(case: Case, work: Work) -> np.ndarray:
    canvas = np.zeros(case.size[::-1], np.uint8)
    drawn = zip(case.objects, work.labels, strict=True)
    for (class_id, _), each in sorted(drawn, key=lambda pair: -pair[1].mask.pixels.sum()):
        canvas[each.mask.window.slices][each.mask.pixels] = class_id
    return canvas


def wall(server: Server, photo: Case) -> Counts:
    (width, height), path = photo.size, server.data.parent / f"wall-{photo.image.stem}.jpg"
    x, y = (_WALL_WIDTH - width) // 2, (_WALL_HEIGHT - height) // 2
    margins = (y, _WALL_HEIGHT - height - y), (x, _WALL_WIDTH - width - x), (0, 0)
    Image.fromarray(np.pad(photo.pixels(), margins, "symmetric")).save(path, quality=95)
    moved = [patch._replace(x=patch.x + x, y=patch.y + y) for _, patch in photo.objects]
    case = Case(path, [masks.encode_patch(patch, _WALL_HEIGHT, _WALL_WIDTH) for patch in moved])
    editor = _Editor(server, case.image.name, [case])
    before = label(case, editor, SATISFYING_IOU["cracks"])
    editor.view = Window(x, y, x + width, y + height)
    return before.actions.total(), label(case, editor, SATISFYING_IOU["cracks"]).actions.total()


def main() -> None:
    kinds = {"nuclei": nuclei, "streets": street, "cracks": wall}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, help="the folder of data sets")
    parser.add_argument("--sets", nargs="+", choices=list(kinds), default=list(kinds))
    parser.add_argument("--images", type=int, default=5, help="of each set's test images")
    arguments, rows = parser.parse_args(), []
    with temporary_folder() as folder, Server(folder) as server:
        for name in arguments.sets:
            chosen = cases(arguments.data / name / "test")[: arguments.images]
            before, after = zip(*(kinds[name](server, case) for case in chosen), strict=True)
            objects = fmean(len(case.objects) for case in chosen)
            each = ", ".join(f"{one} to {other}" for one, other in zip(before, after, strict=True))
            rows.append([name, f"{objects:.1f}", f"{fmean(before):.1f}", f"{fmean(after):.1f}", each])
    print(machine())
    print_table(["Set", "Objects an image", "Actions without", "Actions with", "Each image"], rows)


if __name__ == "__main__":
    main()
