"""From what the label files drew on an image to the labels that it is to have."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fewmask_ml import masks
from fewmask_ml.geometry import Window, enclosing, pixel_box
from fewmask_ml.masks import Rle
from fewmask_server.annotations.imported import ImportedLabels
from fewmask_server.annotations.schemas import MAX_OBJECTS, AnnotatedObject
from fewmask_server.errors import TooLarge
from fewmask_server.exchange.importing.reading import Contribution, Use
from fewmask_server.exchange.importing.report import Reporter
from fewmask_server.exchange.labels import BACKGROUND, ClassRef, Mark
from fewmask_server.exchange.schemas import ImportOptions

SPECK_PIXELS = 100
SPECK_SHARE = 0.1

Placed = tuple[int, Mark]
"""A mark and its class id."""


@dataclass(frozen=True)
class Assembler:
    options: ImportOptions
    meanings: Mapping[Use, ClassRef | None]
    """None for a mask's ignored value."""
    class_ids: Mapping[ClassRef, int]
    reporter: Reporter

    def assemble(self, image_id: int, contributions: Sequence[Contribution]) -> ImportedLabels:
        placed: list[Placed] = []
        ignored: list[Rle] = []
        formats: set[str] = set()
        chosen = self._best_matched(contributions)
        # Masks first, so that a box for the same object gives way to them.
        for part in sorted(chosen, key=lambda part: (not _has_masks(part), part.file)):
            marks, unknown = self._classified(part)
            if self.options.weak and part.format == "masks":
                marks = self._without_specks(marks)
            placed += _not_yet_among(placed, marks, other_format=bool(formats - {part.format}))
            ignored += unknown
            formats.add(part.format)
        if len(placed) > MAX_OBJECTS:
            raise TooLarge(f"It gives the image more than {MAX_OBJECTS:,} objects: split the image.")
        objects = [self._object(number, *pair) for number, pair in enumerate(placed, 1)]
        return ImportedLabels(image_id, objects, _united(ignored), all(part.complete for part in chosen))

    def _best_matched(self, contributions: Sequence[Contribution]) -> list[Contribution]:
        """A label from another folder is a namesake's, if the image has one from its own."""
        exact = {(part.source, part.format): part.file for part in contributions if part.exact}
        chosen = []
        for part in contributions:
            rival = exact.get((part.source, part.format))
            if part.exact or rival is None:
                chosen.append(part)
            else:
                reason = f"The only image of this name is labelled by {rival!r}: import this one's image too."
                self.reporter.leave_out(part.file, reason)
        return chosen

    def _classified(self, part: Contribution) -> tuple[list[Placed], list[Rle]]:
        placed, ignored = [], [part.drawing.ignore] if part.drawing.ignore else []
        for mark in part.drawing.marks:
            label = self.meanings[part.use(mark)]
            if label == BACKGROUND:
                continue
            if label is not None:
                placed.append((self.class_ids[label], mark))
            elif mark.mask:
                ignored.append(mark.mask)
        return placed, ignored

    def _without_specks(self, placed: list[Placed]) -> list[Placed]:
        """A speck is small both in pixels and beside its class's largest region, so small objects stay."""
        areas = [masks.area(mark.mask) if mark.mask else 0 for _, mark in placed]
        largest: dict[int, int] = defaultdict(int)
        for (class_id, _), area in zip(placed, areas, strict=True):
            largest[class_id] = max(largest[class_id], area)
        kept = [
            pair
            for pair, area in zip(placed, areas, strict=True)
            if area >= min(SPECK_PIXELS, SPECK_SHARE * largest[pair[0]])
        ]
        self.reporter.note(
            "Specks in the masks that were given no box or point: {count}.", len(placed) - len(kept)
        )
        return kept

    def _object(self, number: int, class_id: int, mark: Mark) -> AnnotatedObject:
        _, box, points, mask = mark
        if self.options.weak == "box" and (mask or box):
            box, points, mask = masks.bounding_box(mask) if mask else box, (), None
        elif self.options.weak == "point" and mask:
            box, points, mask = None, [point] if (point := masks.interior_point(mask)) else [], None
        elif self.options.weak == "point" and box and any(point.positive for point in points):
            box = None
        elif self.options.weak == "point" and box:
            self.reporter.note("Boxes stayed boxes, as their middle may lie outside the object: {count}.")
        return AnnotatedObject(
            id=f"imported-{number}",
            class_id=class_id,
            box=box,
            points=[(x, y, 1 if positive else 0) for x, y, positive in points],
            mask=mask,
        )


def _has_masks(part: Contribution) -> bool:
    return any(mark.mask for mark in part.drawing.marks)


def _not_yet_among(earlier: list[Placed], marks: list[Placed], *, other_format: bool) -> list[Placed]:
    """Data sets give an object twice: the same in two files, or as a mask here and a box or polygon there."""
    if not earlier:
        return marks
    known = {_identity(*pair) for pair in earlier}
    masked: dict[int, list[Window]] = defaultdict(list)
    for class_id, mark in earlier if other_format else ():
        masked[class_id] += [_extent(mark)] if mark.mask else []
    extents = {class_id: np.array(windows) for class_id, windows in masked.items() if windows}
    fresh = [
        (class_id, mark, _extent(mark)) for class_id, mark in marks if _identity(class_id, mark) not in known
    ]
    return [
        (class_id, mark)
        for class_id, mark, extent in fresh
        if class_id not in extents or not _mostly_inside_one(extent, extents[class_id])
    ]


def _identity(class_id: int, mark: Mark) -> tuple[object, ...]:
    return (class_id, mark.mask["counts"]) if mark.mask else (class_id, mark.box, *mark.points)


def _extent(mark: Mark) -> Window:
    if mark.mask and (window := masks.bounding_box(mark.mask)):
        return window
    return Window.covering(mark.box or enclosing(pixel_box(point) for point in mark.points if point.positive))


def _mostly_inside_one(extent: Window, others: NDArray[np.int64]) -> bool:
    """`others` has a box a row."""
    sides = (np.minimum(others[:, 2:], extent[2:]) - np.maximum(others[:, :2], extent[:2])).clip(0)
    return bool((2 * sides.prod(1) >= max(extent.width * extent.height, 1)).any())


def _united(parts: Sequence[Rle]) -> Rle | None:
    if len(parts) < 2:
        return parts[0] if parts else None
    height, width = parts[0]["size"]
    return masks.encode_patch(masks.union(map(masks.decode_patch, parts)), height, width)
