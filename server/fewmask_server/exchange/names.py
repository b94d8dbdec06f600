"""File names for the labels of images. Cheap to import, because the command line uses it too."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from fewmask_server.images.names import split_suffix

LABEL_MAP = "labelmap.txt"
GAP_NAME = "unused-{}"
"""Keeps the following classes in their places in a list."""


@lru_cache(maxsize=4096)
def stem(name: str) -> str:
    """The name without its last suffix, folders included."""
    return split_suffix(name)[0]


@lru_cache(maxsize=4096)
def suffix(name: str) -> str:
    return split_suffix(name)[1].lower()


def folded(text: str) -> str:
    """Equal for spellings that differ in letter case, character width or the kind of space."""
    return unicodedata.normalize("NFKC", text).casefold()


def unique_stems(names: Sequence[str]) -> list[str]:
    """Each name's stem, or the whole name where stems collide. Distinct even where case is ignored."""
    uses = Counter(stem(name) for name in names)
    wanted = [stem(name) if uses[stem(name)] == 1 else name for name in names]
    taken: set[str] = set()
    chosen = [""] * len(names)
    # Whole names choose first: they have nothing further to fall back on but a number.
    for index in sorted(range(len(names)), key=lambda index: wanted[index] != names[index]):
        candidate, number = wanted[index], 1
        while candidate.casefold() in taken:
            candidate = names[index] if number == 1 else f"{names[index]}~{number}"
            number += 1
        taken.add(candidate.casefold())
        chosen[index] = candidate
    return chosen
