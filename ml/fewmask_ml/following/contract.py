"""What every propagator takes and gives."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from fewmask_ml.inference.contract import Picture, Prediction
from fewmask_ml.masks import Patch

Loss = Literal["gone", "unsure"]
"""Why an object was not found on a frame."""

Redraw = Callable[[Picture, Patch], Prediction]
"""Another model's outline of the object that a mask roughly covers."""


class Keyframe(NamedTuple):
    """A frame on which an object's mask is given. The mask is not empty."""

    picture: Picture
    mask: Patch


@dataclass
class Trail:
    """One object on its way, in one direction. Its size does not grow with the frames."""

    start: Keyframe
    goal: Keyframe | None = None
    """The next frame on which its mask is given, if there is one."""
    frames_to_goal: int = 0
    redraw: Redraw | None = None
    memory: Any = None
    """The propagator's own."""


class Propagator(ABC):
    """Keeps no current sequence: all that it remembers is in the trails. Several threads may share it."""

    @abstractmethod
    def advance(self, picture: Picture, trails: Sequence[Trail]) -> list[Prediction | Loss]:
        """Moves each trail on to the next frame, and gives its mask there. A lost one may turn up again.

        No two masks share a pixel, unless one object lay within the other at the start.
        """

    def speed_up(self) -> None:  # noqa: B027
        """Spends seconds once, to follow faster from then on. May run beside `advance`."""
