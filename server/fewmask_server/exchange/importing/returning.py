"""Knows a file again when it is sent from a folder above or below the one that it first came from."""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from fewmask_server.exchange.importing.sources import SourceFile
from fewmask_server.exchange.parallel import map_ahead
from fewmask_server.exchange.problems import BAD_FILE


class StoredFile(NamedTuple):
    size: int
    sha256: str


def find_returning(sent: Mapping[str, SourceFile], stored: Mapping[str, StoredFile]) -> dict[str, str]:
    """From a sent name to the stored one, where the bytes are equal and one path is the end of the other.

    Two files that are sent together are never taken for one.
    """
    new, unclaimed = sent.keys() - stored.keys(), stored.keys() - sent.keys()
    pairs = [(name, ending) for name in new for ending in _endings(name) if ending in unclaimed]
    pairs += [(ending, name) for name in unclaimed for ending in _endings(name) if ending in new]
    pairs = sorted((name, known) for name, known in pairs if sent[name].size == stored[known].size)
    names = sorted({name for name, _ in pairs})
    hashes = dict(zip(names, map_ahead(_sha256, map(sent.__getitem__, names)), strict=True))
    found: dict[str, str] = {}
    for name, known in pairs:
        if name not in found and known in unclaimed and hashes[name] == stored[known].sha256:
            found[name] = known
            unclaimed.remove(known)
    return found


def _endings(name: str) -> Iterator[str]:
    while name := name.partition("/")[2]:
        yield name


def _sha256(file: SourceFile) -> str | None:
    with suppress(*BAD_FILE):  # Storing it reports what is wrong.
        return hashlib.sha256(file.read()).hexdigest()
    return None
