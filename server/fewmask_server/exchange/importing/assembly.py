"""From what the label files drew on an image to the labels that it is to have."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from pycocotools import mask as coco_mask

from fewmask_ml import layers, masks
from fewmask_ml.geometry import Window, enclosing, pixel_box
from fewmask_ml.masks import Rle
from fewmask_server.annotations.imported import ImportedLabels
from fewmask_server.annotations.schemas import MAX_OBJECTS, AnnotatedObject, Region
from fewmask_server.errors import TooLarge
from fewmask_server.exchange.importing.manifests import Manifest
from fewmask_server.exchange.importing.reading import Contribution, Reading
from fewmask_server.exchange.labels import ClassRef, Drawing, Mark
from fewmask_server.exchange.manifest import ManifestObject

SPECK_PIXELS = 100
SPECK_SHARE = 0.1

Placed = tuple[int, Mark]
"""A mark and its class id."""


@dataclass(frozen=True)
class Assembler:
    reading: Reading
    class_ids: Mapping[ClassRef, int]

    def assemble(self, name: str) -> ImportedLabels | None:
        """None if nothing was read for the image. The caller fills in the image's id."""
        parts = self.reading.parts.get(name, [])
        if read := [(part, self.reading.drawing(part)) for part in parts if part.drawing_key]:
            with self.reading.reporter.attempt(read[0][0].file.shown):
                labels = self._joined(name, read)
                is_whole = len(read) == len(parts) and not any(drawing.problems for _, drawing in read)
                return labels if is_whole else replace(labels, complete=False, regions=())
        return None

    def _joined(self, name: str, read: list[tuple[Contribution, Drawing]]) -> ImportedLabels:
        placed: list[Placed] = []
        formats, complete, regions, ignored = set[str](), True, list[Region](), list[Rle]()
        # Masks first, so that a box for the same object gives way to them.
        for part, drawing in sorted(read, key=lambda pair: not any(mark.mask for mark in pair[1].marks)):
            marks = [(self.class_ids[mark.label], mark) for mark in drawing.marks]
            if part.tracks:
                marks = [
                    (class_id, mark._replace(track=f"imported-{class_id}-{number}"))
                    for (class_id, mark), number in zip(marks, part.tracks, strict=True)
                ]
            ignore = drawing.ignore
            if manifest := self.reading.manifests.over(part.file):
                marks = self._with_states(_with_tracks_and_locks(marks, manifest, name), manifest, name)
                complete &= name not in manifest.incomplete
                regions = manifest.regions.get(name, [])
                if regions and ignore and manifest.head.format in ("masks", "voc"):
                    ignore = _within(regions, ignore)
            ignored += [ignore] if ignore else []
            if self.reading.options.weak:
                marks = [pair for pair in marks if not pair[1].suggestion]
                marks = self._without_specks(marks) if part.format == "masks" else marks
            placed += _not_yet_among(placed, marks, other_format=bool(formats - {part.format}))
            formats.add(part.format)
        if len(placed) > MAX_OBJECTS:
            raise TooLarge(f"It gives the image more than {MAX_OBJECTS:,} objects: split the image.")
        objects = [self._object(number, *pair) for number, pair in enumerate(placed, 1)]
        return ImportedLabels(0, objects, layers.merged(ignored) if ignored else None, complete, regions)

    def _with_states(self, marks: list[Placed], manifest: Manifest, name: str) -> list[Placed]:
        """Our own export's suggestions stay suggestions. Where the format has joined or parted objects, so
        that they cannot be told from the rest, their whole class does."""
        listed = manifest.objects.get(name, [])
        suggested = {
            manifest.class_names.get(each.class_id): each for each in listed if each.state == "suggested"
        }
        if not suggested:
            return marks
        states: Sequence[ManifestObject | None] = listed
        if len(listed) != len(marks) or manifest.is_by_class:
            states = [suggested.get(mark.label.name) for _, mark in marks]
        self.reading.reporter.note("Images whose exported suggestions were not confirmed: {count}.")
        return [
            (class_id, mark._replace(suggestion=state) if state and state.state == "suggested" else mark)
            for (class_id, mark), state in zip(marks, states, strict=True)
            if mark.mask or not state or state.state != "suggested"  # A suggestion's box would be a label.
        ]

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
        self.reading.reporter.note(
            "Specks in the masks that were given no box or point: {count}.", len(placed) - len(kept)
        )
        return kept

    def _object(self, number: int, class_id: int, mark: Mark) -> AnnotatedObject:
        _, box, points, mask, crowd, suggestion, track, locked = mark
        if self.reading.options.weak == "box" and (mask or box):
            box, points, mask = masks.bounding_box(mask) if mask else box, (), None
        elif self.reading.options.weak == "point" and mask:
            box, points, mask = None, [point] if (point := masks.interior_point(mask)) else [], None
        elif self.reading.options.weak == "point" and box and any(point.positive for point in points):
            box = None
        elif self.reading.options.weak == "point" and box:
            self.reading.reporter.note(
                "Boxes stayed boxes, as their middle may lie outside the object: {count}."
            )
        return AnnotatedObject(
            id=f"imported-{number}",
            class_id=class_id,
            box=box,
            points=[(x, y, 1 if positive else 0) for x, y, positive in points],
            mask=mask,
            crowd=crowd or None,
            track=track,
            locked=locked,
            state="suggested" if suggestion else "confirmed" if mask else None,
            model=suggestion.model if suggestion else None,
            score=suggestion.score if suggestion else None,
        )


def names_of_boxes_round(marks: Sequence[Mark]) -> Counter[tuple[ClassRef, str]]:
    """How often a region of a mask's bare value is an object that another file names."""
    bare = [mark for mark in marks if mark.label.format == "masks" and not mark.label.name]
    named = [mark for mark in marks if mark.label.format != "masks" and mark.label.name]
    if not (bare and named):
        return Counter()
    fits = coco_mask.iou(
        *([_coco_box(_extent(mark)) for mark in side] for side in (bare, named)), [0] * len(named)
    )
    return Counter(
        (mark.label, named[row.argmax()].label.name or "")
        for mark, row in zip(bare, fits, strict=True)
        if row.max() > 0.5
    )


def _coco_box(window: Window) -> list[int]:
    return [window.x0, window.y0, window.width, window.height]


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


def _with_tracks_and_locks(marks: list[Placed], manifest: Manifest, name: str) -> list[Placed]:
    """Where our own export has kept its objects apart and in order."""
    listed = manifest.objects.get(name, [])
    classes = [manifest.class_names.get(each.class_id) for each in listed]
    if manifest.is_by_class or classes != [mark.label.name for _, mark in marks]:
        return marks
    return [
        (class_id, mark._replace(track=each.track, locked=each.locked))
        for (class_id, mark), each in zip(marks, listed, strict=True)
    ]


def _within(regions: Sequence[Region], ignore: Rle) -> Rle | None:
    """Beyond its regions our mask file has the ignore value for what is only not labelled yet."""
    painted = layers.without(ignore, [layers.inverted(layers.rectangles(regions, *ignore["size"]))])
    return painted if masks.area(painted) else None
