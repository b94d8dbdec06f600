"""Lets any model look at only the part of an image that a person sees."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import repeat

from fewmask_ml.geometry import Box, Point, Window, enclosing, on_grid, pixel_box, window_around
from fewmask_ml.inference.contract import Picture, Prediction, Prompt
from fewmask_ml.masks import Patch, union

_LEAST_SPAN = 32
_GRID_CELLS = 16
_MARGIN = 0.2
# Of an image's area. A view of more gains nothing on the whole, which is often encoded already.
_NEARLY_ALL = 0.7


@dataclass(frozen=True)
class View:
    seen: Window
    """Nothing outside it is marked or changed."""
    frame: Window
    """What the model looks at: a little more, and the same for nearby views, which so share an embedding."""
    whole: Window

    @classmethod
    def of(cls, picture: Picture, box: Box | None, prompts: Sequence[Prompt] = ()) -> "View":
        """`box`, widened to hold what the prompts ask about. With none, the whole picture."""
        whole = Window(0, 0, picture.width, picture.height)
        if box is None:
            return cls(whole, whole, whole)
        outside = [each for prompt in prompts for each in _subject(prompt) if enclosing([box, each]) != box]
        padded = (window_around(each, *whole[2:], _MARGIN, _LEAST_SPAN) for each in outside)
        seen = Window.covering(enclosing([box, *padded]))
        frame = on_grid(window_around(seen, *whole[2:], 0, _LEAST_SPAN, 4), _GRID_CELLS).overlap(whole)
        if frame is None or frame.width * frame.height > _NEARLY_ALL * whole.width * whole.height:
            frame = whole
        return cls(seen, frame, whole)

    def cropped(self, picture: Picture) -> Picture:
        return picture if self.frame == self.whole else picture.cropped(self.frame)

    def boxes(self, boxes: Iterable[Box]) -> list[Box]:
        """Their parts in the cropped picture. Those outside it are left out."""
        x, y, right, bottom = self.frame
        parts = ((max(a, x), max(b, y), min(c, right), min(d, bottom)) for a, b, c, d in boxes)
        return [(x0 - x, y0 - y, x1 - x, y1 - y) for x0, y0, x1, y1 in parts if x0 < x1 and y0 < y1]

    def inward(self, prompt: Prompt) -> Prompt:
        """For the cropped picture."""
        if self.frame == self.whole:
            return prompt
        x, y = self.frame[:2]
        box = next(iter(self.boxes([prompt.box])), None) if prompt.box else None
        points = [Point(p.x - x, p.y - y, p.positive) for p in prompt.points if self.frame.contains(p)]
        return Prompt(box, points, prompt.mask and Patch(0, 0, prompt.mask.crop(self.frame)).trimmed())

    def outward(self, found: Iterable[Prediction], prompts: Sequence[Prompt] = ()) -> Iterator[Prediction]:
        """In the whole picture again. `found` answers `prompts` in order, if there are any."""
        for each, prompt in zip(found, prompts or repeat(None), strict=False):
            if self.seen == self.whole:
                yield each
                continue
            moved = Patch(each.mask.x + self.frame.x0, each.mask.y + self.frame.y0, each.mask.pixels)
            shown = moved.window.overlap(self.seen)
            parts = [Patch(shown.x0, shown.y0, moved.crop(shown))] if shown else []
            if prompt and prompt.mask:
                parts.append(_outside(prompt.mask, self.seen))
            mask = union(parts).trimmed()
            if prompt or mask.pixels.size:
                yield replace(each, mask=mask)


def _subject(prompt: Prompt) -> list[Box]:
    """A mask already holds the effect of its box and earlier clicks, so only the newest must be in view."""
    if prompt.mask:
        return [pixel_box(prompt.points[-1])]
    return [*map(pixel_box, prompt.points), *([prompt.box] if prompt.box else [])]


def _outside(mask: Patch, window: Window) -> Patch:
    pixels = mask.pixels.copy()
    if shared := window.overlap(mask.window):
        pixels[shared.relative_to(mask.window).slices] = False
    return mask._replace(pixels=pixels)
