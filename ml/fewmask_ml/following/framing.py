"""Which part of a frame is looked at for an object."""

from collections.abc import Sequence
from dataclasses import dataclass

from fewmask_ml.geometry import Box, Window, enclosing, window_around
from fewmask_ml.inference.contract import Picture

_MARGIN, _WIDER_MARGIN = 0.2, 0.35
# A small object needs its surroundings, and in a larger frame it moves by more pixels.
_LEAST_SPANS, _LEAST_SHARE_OF_FRAME = (144, 352), 1 / 8
# A limb that is hidden for a moment must still be in view when it comes back.
_SLOWEST_SHRINKING = 0.9
_MOST_GROWTH_TO_SHARE = 1.5


@dataclass(frozen=True)
class Course:
    """Where an object is expected."""

    box: Box

    def window(self, picture: Picture) -> Window:
        span = max(picture.width, picture.height) * _LEAST_SHARE_OF_FRAME
        least = min(max(span, _LEAST_SPANS[0]), _LEAST_SPANS[1])
        return window_around(self.box, picture.width, picture.height, _MARGIN, least)

    def after(self, found: Box) -> "Course":
        x, y = (found[0] + found[2]) / 2, (found[1] + found[3]) / 2
        across, down = (
            max(found[axis + 2] - found[axis], (self.box[axis + 2] - self.box[axis]) * _SLOWEST_SHRINKING) / 2
            for axis in (0, 1)
        )
        return Course((x - across, y - down, x + across, y + down))


def wider(window: Window, picture: Picture) -> Window:
    return window_around(window, picture.width, picture.height, _WIDER_MARGIN, 0)


def is_cut_off(found: Window, window: Window, picture: Picture) -> bool:
    """Whether the object reaches an edge of the window that is not the frame's own."""
    edges = zip(found, window, (0, 0, picture.width, picture.height), strict=True)
    return any(abs(reached - edge) <= 1 and edge != limit for reached, edge, limit in edges)


def shared(windows: Sequence[Window]) -> list[Window]:
    """The same windows, but those that nearly agree become one, which is then encoded once."""
    groups: list[tuple[Window, int]] = []
    places = []
    for window in windows:
        for place, (others, least) in enumerate(groups):
            both, least = Window.covering(enclosing([others, window])), min(least, _area(window))
            if _area(both) <= least * _MOST_GROWTH_TO_SHARE:
                groups[place] = both, least
                break
        else:
            place = len(groups)
            groups.append((window, _area(window)))
        places.append(place)
    return [groups[place][0] for place in places]


def _area(window: Window) -> int:
    return window.width * window.height
