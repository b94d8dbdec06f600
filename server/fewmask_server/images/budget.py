"""Keeps the memory of the files that one process decodes at the same time within a bound."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

# What one holder is counted as at most, so that ordinary photos pass while a huge one is decoded.
_LARGEST_SHARE = 0.8


class MemoryBudget:
    """Threads wait until what they need is free."""

    def __init__(self, total_bytes: int) -> None:
        self._total = total_bytes
        self._held: list[tuple[int, int]] = []
        self._changed = threading.Condition()

    @contextmanager
    def holding(self, needed_bytes: int) -> Iterator[None]:
        thread, amount = threading.get_ident(), min(needed_bytes, int(self._total * _LARGEST_SHARE))

        def may_start() -> bool:
            # A thread that has two files open would wait for itself.
            is_holder = any(holder == thread for holder, _ in self._held)
            return is_holder or amount + sum(held for _, held in self._held) <= self._total

        with self._changed:
            self._changed.wait_for(may_start)
            self._held.append((thread, amount))
        try:
            yield
        finally:
            with self._changed:
                self._held.remove((thread, amount))
                self._changed.notify_all()
