"""The little that is remembered of one object."""

from collections import deque
from dataclasses import dataclass, field
from typing import NamedTuple

import torch
from torch import Tensor

from fewmask_ml.following.framing import Course
from fewmask_ml.masks import Patch
from fewmask_ml.models.video import KEYFRAME_AGE

SLOTS, POINTERS = 3, 8
_EMPTY = -1e4


class Impression(NamedTuple):
    """The object on one frame."""

    tokens: Tensor
    """Where it lay in its window, and what it looked like."""
    pointer: Tensor
    """What it is, in one vector."""


@dataclass
class Memory:
    course: Course
    start: Impression
    goal: Impression | None
    frames: int = 0
    is_lost: bool = False
    recent: deque[Tensor] = field(default_factory=lambda: deque(maxlen=SLOTS - 1))
    pointers: deque[Tensor] = field(default_factory=lambda: deque(maxlen=POINTERS - 1))

    def miss(self) -> None:
        self.frames, self.is_lost = self.frames + 1, True

    def add(self, impression: Impression, mask: Patch) -> None:
        self.frames, self.is_lost, self.course = self.frames + 1, False, self.course.after(mask.window)
        self.recent.appendleft(impression.tokens)
        self.pointers.appendleft(impression.pointer)

    def inputs(self, frames_to_goal: int) -> list[Tensor]:
        """For `VideoNetwork.recall`. Keyframes come first, and the latest frames fill what room is left."""
        keyframes = [(self.start, self.frames + 1)]
        if self.goal:
            keyframes.append((self.goal, frames_to_goal - self.frames - 1))
        slots = [(each.tokens, KEYFRAME_AGE) for each, _ in keyframes]
        slots += [(tokens, age) for age, tokens in enumerate(self.recent, 1)]
        pointers = [(each.pointer, distance) for each, distance in keyframes]
        pointers += [(pointer, distance) for distance, pointer in enumerate(self.pointers, 1)]
        inputs, bias = [], []
        for entries, room, kind in ((slots, SLOTS, torch.int64), (pointers, POINTERS, torch.float32)):
            tensors, ages = zip(*(entries + entries[:1] * room)[:room], strict=True)
            inputs += [torch.stack(tensors), torch.tensor(ages, dtype=kind)]
            bias += [0.0 if place < len(entries) else _EMPTY for place in range(room)]
        return [*inputs, torch.tensor(bias)]
