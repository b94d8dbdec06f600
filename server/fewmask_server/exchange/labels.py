"""Labels as a file gives them, before their classes and their image are stored ones."""

from base64 import b64decode, b64encode
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import PlainSerializer, PlainValidator

from fewmask_ml import masks
from fewmask_ml.geometry import Box, Point, Window, check_point, clip_box
from fewmask_ml.mask_files.meanings import IGNORED
from fewmask_ml.mask_files.runs import ValueRuns
from fewmask_ml.masks import Patch, Rle
from fewmask_ml.runlength import Runs
from fewmask_server.errors import BadInput
from fewmask_server.exchange.manifest import ManifestObject
from fewmask_server.exchange.problems import tolerating

MAX_REGIONS = 5000
"""Of one class in one mask. Any further ones, the smallest, make one object together."""


class ClassRef(NamedTuple):
    """How a file names a class. With nothing set, it is "the object" of a file that has no classes."""

    name: str | None = None
    format: str | None = None
    number: int | None = None
    """Its id, index or mask value in that format."""


class Mark(NamedTuple):
    """One object."""

    label: ClassRef
    box: Box | None = None
    points: Sequence[Point] = ()
    mask: Rle | None = None
    crowd: bool = False
    suggestion: ManifestObject | None = None
    track: str | None = None
    locked: bool | None = None


_ARRAYS = ("starts", "values")


def _packed(runs: ValueRuns) -> dict[str, Any]:
    arrays = {name: b64encode(getattr(runs, name).astype(np.int64).data).decode() for name in _ARRAYS}
    return {**vars(runs), **arrays, "palette": list(runs.palette.items())}


def _unpacked(packed: dict[str, Any]) -> ValueRuns:
    arrays = {name: np.frombuffer(b64decode(packed[name]), np.int64) for name in _ARRAYS}
    return ValueRuns(**{**packed, **arrays, "palette": dict(packed["palette"])})


@dataclass
class Drawing:
    """What one file says about one image, in the pixels of the image as that file saw it."""

    width: int
    height: int
    marks: list[Mark] = field(default_factory=list)
    ignore: Rle | None = None
    problems: list[str] = field(default_factory=list)
    values: Annotated[ValueRuns, PlainValidator(_unpacked), PlainSerializer(_packed)] | None = None
    """A mask file's, until its whole set shows what they mean."""
    unturned: bool = False
    """The file has the photo's stored size, and not its upright one."""

    def attempt(self, place: str) -> AbstractContextManager[None]:
        """A bad object is reported and spares the others, but leaves the image incomplete."""
        return tolerating(lambda problem: self.problems.append(f"{place}: {problem}"))

    def add_prompts(self, label: ClassRef, box: Box | None = None, points: Sequence[Point] = ()) -> None:
        """A box may be given by any two opposite corners."""
        if box is not None:
            (x0, x1), (y0, y1) = sorted(box[0::2]), sorted(box[1::2])
            box = clip_box((x0, y0, x1, y1), self.width, self.height)
        checked = [check_point(self._inside(point), self.width, self.height) for point in points]
        if box is None and not any(point.positive for point in checked):
            raise BadInput("It has no mask, box or positive point: give it one.")
        self.marks.append(Mark(label, box, checked))

    def add_mask(self, label: ClassRef, patch: Patch) -> None:
        self.marks.append(Mark(label, mask=self.encode(patch)))

    def add_values(self, runs: ValueRuns, label: Callable[[int], ClassRef], groups: Runs | None) -> None:
        """Each group of runs is an object. With no groups, each connected region is."""
        if groups is None:
            groups = runs.regions()
            areas = np.bincount(groups + 1, runs.ends - runs.starts, len(groups) + 1)[1:]
            for value in np.unique(runs.values) if np.count_nonzero(areas) > MAX_REGIONS else ():
                regions = np.flatnonzero((runs.values == value) & (areas > 0))
                if len(smallest := regions[np.argsort(-areas[regions])][MAX_REGIONS - 1 :]):
                    groups[np.isin(groups, smallest)] = smallest[0]
        found = sorted(runs.masks(groups), key=lambda pair: pair[0])
        self.marks += [Mark(label(value), mask=rle) for value, rle in found]
        self.ignore = runs.mask_where(runs.values == IGNORED)

    def erase(self, patch: Patch) -> None:
        """Takes the pixels out of every mask so far, as a shape that is painted over them does."""

        def without(rle: Rle) -> Rle | None:
            own = masks.decode_patch(rle)
            left = own.pixels & ~patch.crop(own.window)
            return self.encode(Patch(own.x, own.y, left)) if left.any() else None

        marks = [(mark, mark.mask and without(mark.mask)) for mark in self.marks]
        self.marks = [mark._replace(mask=mask) for mark, mask in marks if mask or not mark.mask]
        self.ignore = self.ignore and without(self.ignore)

    def encode(self, patch: Patch) -> Rle:
        """The part of the patch that lies in the image."""
        inside = patch.window.overlap(Window(0, 0, self.width, self.height))
        if inside is None or not (pixels := patch.pixels[inside.relative_to(patch.window).slices]).any():
            raise BadInput(f"It covers no pixel of the {self.width} x {self.height} image: draw it again.")
        return masks.encode_patch(Patch(inside.x0, inside.y0, pixels), self.height, self.width)

    def _inside(self, point: Point) -> Point:
        """Tools clamp a click to the image's far edge, which belongs to the last pixel."""
        x = point.x - 0.5 if point.x == self.width else point.x
        y = point.y - 0.5 if point.y == self.height else point.y
        return Point(x, y, point.positive)
