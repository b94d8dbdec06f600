"""A server under test, and the table of what was timed on it."""

import sys
import threading
from collections import defaultdict
from collections.abc import Callable
from itertools import count
from pathlib import Path

import psutil

from benchmarks.features.interfaces import Caller, CommandLine, Interface, Python, Rest
from benchmarks.harness import Server, duration, median_seconds, print_table, seconds
from benchmarks.processes import megabytes

REPEATS = 20


class Bench:
    """A feature's first timing through an interface is for the usual size, and its second for ten times."""

    def __init__(self, server: Server, shrink: float) -> None:
        self.server, self._shrink = server, shrink
        self.rest, self.python, self.command_line = Rest(server), Python(server), CommandLine(server)
        self.callers: list[Caller] = [self.rest, self.python]
        self.interfaces: list[Interface] = [self.rest, self.python, self.command_line]
        self._seconds: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
        self._megabytes: dict[str, dict[int, float]] = defaultdict(lambda: defaultdict(float))
        self._numbers = count()

    def sizes(self, usual: int, least: int = 2) -> tuple[int, int]:
        size = max(least, round(usual * self._shrink))
        return size, 10 * size

    def fresh_path(self) -> Path:
        return self.server.log.parent / f"files-{next(self._numbers)}"

    def once(self, feature: str, interface: str, action: Callable[[], object]) -> None:
        """Also watches the memory of the programs that the benchmark has started."""
        peaks, size = self._megabytes[feature], len(self._seconds[feature][interface])
        done = threading.Event()

        def watch() -> None:
            while not done.is_set():
                peaks[size] = max(peaks[size], megabytes(psutil.Process().children(recursive=True)))
                done.wait(0.2)

        threading.Thread(target=watch, daemon=True).start()
        try:
            self._note(feature, interface, seconds(action))
        finally:
            done.set()

    def often(
        self, feature: str, interface: str, action: Callable[[], object], repeats: int = REPEATS
    ) -> None:
        """The median. `action` is called once more than `repeats`."""
        self._note(feature, interface, median_seconds(action, repeats))

    def get(self, feature: str, path: str) -> None:
        self.often(feature, self.rest.name, lambda: self.rest.call("GET", path))

    def send(self, feature: str, method: str, path: str, body: object = None) -> None:
        self.once(feature, self.rest.name, lambda: self.rest.call(method, path, json=body))

    def print(self, title: str) -> None:
        used = list(dict.fromkeys(interface for ways in self._seconds.values() for interface in ways))
        order = [way.name for way in self.interfaces]
        columns = sorted(used, key=[*order, *used].index)
        rows = []
        for feature, ways in self._seconds.items():
            growth = max((times[1] / times[0] for times in ways.values() if len(times) > 1), default=None)
            rows.append(
                [
                    feature,
                    *(", ".join(map(duration, ways.get(interface, ()))) for interface in columns),
                    f"{growth:.1f}" if growth else "",
                    ", ".join(f"{peak:.0f}" for peak in self._megabytes[feature].values()),
                ]
            )
        print_table([title, *columns, "Growth", "Peak MB"], rows)

    def _note(self, feature: str, interface: str, took: float) -> None:
        self._seconds[feature][interface].append(took)
        print(f"{feature}, {interface}: {duration(took)}", file=sys.stderr)
