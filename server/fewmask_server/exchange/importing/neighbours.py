"""The label files round a label file. Each answer is worked out once, however many files ask."""

import posixpath
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, TypeVar, cast

from fewmask_server.exchange.importing.naming import words
from fewmask_server.exchange.importing.sources import SourceFile

Parsed = TypeVar("Parsed")
Wanted = Callable[[SourceFile], bool]
Place = tuple[str | None, str]
"""A source, or None for any, and a folder."""


class Neighbours:
    def __init__(self, files: Sequence[SourceFile]) -> None:
        self._by_name = {(file.source, file.name): file for file in files}
        self._by_folder: dict[Place, list[SourceFile]] = defaultdict(list)
        self._by_base: dict[str, list[SourceFile]] = defaultdict(list)
        for file in self._by_name.values():
            self._by_base[file.base].append(file)
            self._by_folder[file.source, file.folder].append(file)
        self._judging = threading.Lock()
        self._below, self._first_below = cache(self._find_below), cache(self._find_first_below)
        self._result: Callable[[Callable[[Any], object], Any], object] = cache(lambda read, file: read(file))
        self._verdict: Callable[[Callable[[Any], object], Place], object] = cache(
            lambda judge, place: judge(self._by_folder[place])
        )

    def named(self, file: SourceFile, name: str) -> SourceFile | None:
        return self._by_name.get((file.source, name))

    def called(self, file: SourceFile, path: str) -> SourceFile | None:
        """The file of that name in any source whose folder is most like this file's own path."""
        own = set(words(file.shown))
        found = self._by_base.get(posixpath.basename(path), [])
        return max(found, key=lambda other: len(own & set(words(other.shown))), default=None)

    def nearest(
        self, file: SourceFile, wanted: Wanted, parse: Callable[[SourceFile], Parsed]
    ) -> Parsed | None:
        """What `parse` makes of the nearest wanted file that says anything, such as a list of classes."""
        found = (self._first_below(place, wanted, parse) for place in _places_round(file))
        return cast(Parsed | None, next(filter(None, found), None))

    def judged(self, file: SourceFile, judge: Callable[[Sequence[SourceFile]], Parsed]) -> Parsed:
        """What `judge` makes of the files of this one's folder, taken together."""
        with self._judging:  # Or each thread would read the whole folder.
            return cast(Parsed, self._verdict(judge, (file.source, file.folder)))

    def _find_below(self, wanted: Wanted) -> dict[Place, list[SourceFile]]:
        """The wanted files in and under each place, highest first."""
        below: dict[Place, list[SourceFile]] = defaultdict(list)
        for file in sorted(filter(wanted, self._by_name.values()), key=lambda file: len(file.folder)):
            for place in _places_round(file):
                below[place].append(file)
        return below

    def _find_first_below(
        self, place: Place, wanted: Wanted, parse: Callable[[SourceFile], object]
    ) -> object:
        results = (self._result(parse, file) for file in self._below(wanted).get(place, ()))
        return next(filter(None, results), None)


def _places_round(file: SourceFile) -> Iterator[Place]:
    """Nearest first: the folders that hold it in its own source, then the same folders in any."""
    for source in (file.source, None):
        folder = file.name
        while folder:
            folder = posixpath.dirname(folder)
            yield source, folder
