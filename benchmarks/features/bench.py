"""A server under test, and the table of what was timed on it."""

import sys
import threading
from collections import defaultdict
from collections.abc import Callable
from itertools import count
from pathlib import Path

from benchmarks.features.interfaces import CommandLine, Interface, Python, Rest
from benchmarks.harness import Server, duration, median_seconds, print_table, seconds

_REPEATS = 20


class Bench:
    """Timing a feature a second time through the same interface fills the column for ten times the size."""

    def __init__(self, server: Server, shrink: float) -> None:
        self.server, self._shrink = server, shrink
        self.rest, self.python, self.command_line = Rest(server), Python(server), CommandLine(server)
        self.interfaces: list[Interface] = [self.rest, self.python, self.command_line]
        self._seconds: dict[tuple[str, str], list[float]] = defaultdict(list)
        self._megabytes: dict[tuple[str, str], float] = defaultdict(float)
        self._numbers = count()

    def sizes(self, usual: int, least: int = 2) -> tuple[int, int]:
        size = max(least, round(usual * self._shrink))
        return size, 10 * size

    def fresh_path(self) -> Path:
        return self.server.log.parent / f"files-{next(self._numbers)}"

    def once(self, feature: str, interface: str, action: Callable[[], object]) -> None:
        """Also watches the memory of the server and its workers."""
        key, done = (feature, interface), threading.Event()

        def watch() -> None:
            while not done.wait(0.2):
                self._megabytes[key] = max(self._megabytes[key], self.server.memory_megabytes())

        threading.Thread(target=watch, daemon=True).start()
        try:
            self._note(key, seconds(action))
        finally:
            done.set()

    def often(
        self, feature: str, interface: str, action: Callable[[], object], repeats: int = _REPEATS
    ) -> None:
        self._note((feature, interface), median_seconds(action, repeats))

    def print(self) -> None:
        rows = []
        for key, (usual, *larger) in self._seconds.items():
            growth = [duration(larger[0]), f"{larger[0] / usual:.1f}"] if larger else ["", ""]
            rows.append([*key, duration(usual), *growth, round(self._megabytes[key]) or ""])
        print_table(["Feature", "Through", "Usual", "Ten times", "Ratio", "Peak MB"], rows)

    def _note(self, key: tuple[str, str], took: float) -> None:
        self._seconds[key].append(took)
        print(f"{key[0]}, {key[1]}: {duration(took)}", file=sys.stderr)
