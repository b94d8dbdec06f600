"""What the values in a set of mask files mean. One file cannot say: 255 is an object here, ignored there."""

import threading
from collections.abc import Collection
from functools import cached_property

from fewmask_server.exchange.labels import COLOUR, WHITE, ClassRef, distance
from fewmask_server.exchange.schemas import ImportOptions

_JPEG_DRIFT = 20


class MaskValues:
    """Is shown every file's values first, and asked for their meaning afterwards."""

    def __init__(self, options: ImportOptions) -> None:
        self.background = None if options.background == "none" else options.background or 0
        self.ignore = options.ignore
        self._seen: set[int] = set()
        self._drifted: set[int] = set()
        self._several_in_one_file = False
        self._lock = threading.Lock()

    def see(self, values: Collection[int], *, lossy: bool) -> None:
        marked = set(values) - {self.background, self.ignore}
        with self._lock:
            (self._drifted if lossy else self._seen).update(marked)
            self._several_in_one_file |= len(marked) > 1

    def meaning(self, value: int) -> ClassRef | None:
        """The value's class, or None where it is to be ignored."""
        if value == self.ignore:
            return None
        if self._is_binary:
            return ClassRef()
        value = self._settled.get(value, value)
        return None if value in self.ignored_by_default else ClassRef(None, "masks", value)

    @cached_property
    def ignored_by_default(self) -> set[int]:
        """Among colours, white is one more class."""
        applies = self.ignore is None and not self._is_binary and not self._colours
        return self._values & WHITE if applies else set()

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
        return self._seen | set(self._settled.values())

    @cached_property
    def _colours(self) -> set[int]:
        return {value for value in self._values if value >= COLOUR}

    @cached_property
    def _is_binary(self) -> bool:
        if self.background is None or self._several_in_one_file or len(self._colours) > 1:
            return False
        return self._values - self._colours <= {0, 1, *WHITE}
