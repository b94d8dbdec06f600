"""File names for the labels of images. Cheap to import, because the command line uses it too."""

import posixpath
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence

PATIENT = "{patient}"


def stem(name: str) -> str:
    """The name without its last suffix, folders included."""
    return posixpath.splitext(name)[0]


def suffix(name: str) -> str:
    return posixpath.splitext(name)[1].lower()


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


def with_suffix_unique(names: Sequence[str], new_suffix: str) -> list[str]:
    """`a.jpg` becomes `a.png`; beside another `a`, it becomes `a.jpg.png`."""
    return [unique + new_suffix for unique in unique_stems(names)]


def patient_matcher(pattern: str) -> Callable[[str], str | None]:
    """Finds the patient key in a name, by a pattern in which `*` stands for any text.

    A pattern with no slash is matched against the file's own name, else against the whole path. Each piece of
    text is found at its first place, so the time is linear whatever the pattern.
    """
    before, _, after = pattern.partition(PATIENT)
    first, *others = before.split("*")
    closing = after.split("*")[0]

    def find(name: str) -> str | None:
        rest = name if "/" in pattern else posixpath.basename(name)
        if not rest.startswith(first):
            return None
        rest = rest[len(first) :]
        for piece in filter(None, others):
            rest = rest.partition(piece)[2]
        if not closing:
            return stem(rest) or None
        key, found, _ = rest.partition(closing)
        return key if found and key else None

    return find
