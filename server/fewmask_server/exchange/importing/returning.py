"""Knows a file again when it is sent from a renamed folder, or from one above or below the first."""

import hashlib
import posixpath
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from fewmask_server.exchange.importing.sources import SourceFile
from fewmask_server.exchange.names import suffix
from fewmask_server.exchange.parallel import map_ahead
from fewmask_server.exchange.problems import tolerating


class StoredFile(NamedTuple):
    size: int
    sha256: str


def find_returning(sent: Mapping[str, SourceFile], stored: Mapping[str, StoredFile]) -> dict[str, str]:
    """From a sent name to the stored one, where the file's own name and its bytes are equal.

    Two files that are sent together are never taken for one. Nor is one black frame of a new clip: either
    one path is the end of the other, or most of the folder returns.
    """
    unclaimed: dict[tuple[str, int], dict[str, list[str]]] = defaultdict(dict)
    for name in sorted(stored.keys() - sent.keys()):
        unclaimed[posixpath.basename(name), stored[name].size].setdefault(stored[name].sha256, []).append(
            name
        )
    likely = {
        name: unclaimed[key]
        for name in sorted(sent.keys() - stored.keys())
        if (key := (posixpath.basename(name), sent[name].size)) in unclaimed
    }
    hashes = map_ahead(_sha256, map(sent.__getitem__, likely))
    twins = {name: likely[name].get(sha256 or "", []) for name, sha256 in zip(likely, hashes, strict=True)}
    returning = Counter(posixpath.dirname(name) for name in twins if twins[name])
    alike = Counter((posixpath.dirname(name), suffix(name)) for name in sent)
    found: dict[str, str] = {}
    for name, known in twins.items():
        nested = [each for each in known if name.endswith(f"/{each}") or each.endswith(f"/{name}")]
        folder = posixpath.dirname(name)
        if choice := nested or (known if 2 * returning[folder] >= alike[folder, suffix(name)] else []):
            found[name] = choice[0]
            known.remove(choice[0])
    return found


def _sha256(file: SourceFile) -> str | None:
    with tolerating():  # Storing it reports what is wrong.
        return hashlib.sha256(file.read()).hexdigest()
    return None
