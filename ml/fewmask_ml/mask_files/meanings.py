"""What the values in a set of mask files mean. One file cannot say: 255 is an object here, ignored there."""

import threading
from collections.abc import Collection
from enum import Enum, auto
from functools import cached_property
from typing import Literal

from fewmask_ml.mask_files.values import COLOUR, WHITE, distance

_JPEG_DRIFT = 20
# Where no file has black: the low end of Matplotlib's default colours, or else the white of paper.
_BACKDROPS = (COLOUR + 0x440154, 255)


class Meaning(Enum):
    BACKGROUND = auto()
    IGNORED = auto()
    OBJECT = auto()
    """The one class of a set of binary masks."""


class Meanings:
    """Is shown every file's values first, and asked for their meaning afterwards."""

    def __init__(
        self, background: int | Literal["none"] | None = None, ignore: int | Literal["none"] | None = None
    ) -> None:
        self.background = None if background == "none" else background or 0
        self.ignore = ignore
        self._seen: set[int] = set()
        self._drifted: set[int] = set()
        self._most_in_one_file = 0
        self._may_have_backdrop = background is None
        self._lock = threading.Lock()

    def see(self, values: Collection[int], *, lossy: bool) -> None:
        marked = set(values) - {self.background, self.ignore}
        with self._lock:
            (self._drifted if lossy else self._seen).update(marked)
            self._most_in_one_file = max(self._most_in_one_file, len(marked))
            self._may_have_backdrop &= 0 not in values

    def of(self, value: int) -> Meaning | int:
        """A number is the value that stands for a class of its own."""
        if value == self.ignore:
            return Meaning.IGNORED
        if value == self.background:
            return Meaning.BACKGROUND
        value = self._settled.get(value, value)
        if value == self.backdrop:
            return Meaning.BACKGROUND
        if self._is_binary:
            return Meaning.OBJECT
        return Meaning.IGNORED if value in self.ignored_by_default else value

    @cached_property
    def ignored_by_default(self) -> set[int]:
        """Among colours, white is one more class."""
        applies = self.ignore is None and not self._is_binary and not self._colours
        return self._values & WHITE if applies else set()

    @cached_property
    def backdrop(self) -> int | None:
        """The background of coloured masks that have no black."""
        values = self._seen | set(self._settled.values())
        if not self._may_have_backdrop or max(values, default=0) < COLOUR:
            return None
        near = (value for meant in _BACKDROPS for value in sorted(values) if distance(value, meant) <= 8)
        return next(near, None)

    @cached_property
    def _settled(self) -> dict[int, int]:
        """JPEG gives one colour a slightly different value in each file."""
        known, settled = sorted(self._seen), {}
        for value in sorted(self._drifted):
            settled[value] = next((other for other in known if distance(value, other) <= _JPEG_DRIFT), value)
            if settled[value] == value:
                known.append(value)
        return settled

    @cached_property
    def _values(self) -> set[int]:
        return (self._seen | set(self._settled.values())) - {self.backdrop}

    @cached_property
    def _colours(self) -> set[int]:
        return {value for value in self._values if value >= COLOUR}

    @cached_property
    def _is_binary(self) -> bool:
        is_several = self._most_in_one_file > (1 if self.backdrop is None else 2)
        if self.background is None or is_several or len(self._colours) > 1:
            return False
        return self._values - self._colours <= {0, 1, *WHITE}
