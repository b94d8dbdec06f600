"""Labels as a file gives them, before their classes and their image are stored ones."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from fewmask_ml import masks
from fewmask_ml.geometry import Box, Point, Window, check_point, clip_box
from fewmask_ml.masks import Patch, Rle
from fewmask_server.errors import BadInput
from fewmask_server.exchange.problems import BAD_FILE, explain


class ClassRef(NamedTuple):
    """How a file names a class. With nothing set, it is "the object" of a file that has no classes."""

    name: str | None = None
    format: str | None = None
    number: int | None = None
    """Its id, index or mask value in that format."""


BACKGROUND = ClassRef(format="background")
"""The meaning of a mask value that only the whole set of files shows to be no class."""


class Mark(NamedTuple):
    """One object."""

    label: ClassRef
    box: Box | None = None
    points: Sequence[Point] = ()
    mask: Rle | None = None


@dataclass
class Drawing:
    """What one file says about one image, in the pixels of the image as that file saw it."""

    width: int
    height: int
    marks: list[Mark] = field(default_factory=list)
    ignore: Rle | None = None
    problems: list[str] = field(default_factory=list)

    @contextmanager
    def attempt(self, place: str) -> Iterator[None]:
        """A bad object is reported and spares the others, but leaves the image incomplete."""
        try:
            yield
        except BAD_FILE as error:
            self.problems.append(f"{place}: {explain(error)}")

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
