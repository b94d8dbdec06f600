"""What the words in a path say: which of them tell images from labels, and which name the picture."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from functools import lru_cache

from fewmask_server.exchange.names import folded, stem
from fewmask_server.exchange.schemas import SetRole
from fewmask_server.images.names import is_image_name

Affix = tuple[str, str]
"""What stands before and after the name that an image and its label share."""

_WORD = re.compile(r"\d+|[A-Z]?[^\W\d_A-Z]+|[A-Z]+(?![a-z])")
_CUT = re.compile(r"(?<=[^ _.-])(?=[ _.-])|(?<=[A-Za-z])(?=\d)")
_ROLES: dict[SetRole, re.Pattern[str]] = {
    "skip": re.compile(r"(visuali[sz]ation|overlay|preview)s?|viz"),
    "labels": re.compile(
        r"(mask|label|seg|segmentation|gt|(ground)?truth|annotation|ann|annot|trimap)s?|lab|manual|panoptic"
    ),
    "images": re.compile(r"((jpeg)?image|img|photo|picture)s?|sat|rgb"),
}
_SPLIT = re.compile(r"(train|val|test)(ing|id|idation)?")


@lru_cache(maxsize=4096)
def words(text: str) -> tuple[str, ...]:
    return tuple(map(folded, _WORD.findall(text)))


@lru_cache(maxsize=4096)
def role_of(text: str) -> SetRole | None:
    return next((role for role, pattern in _ROLES.items() if any(map(pattern.fullmatch, words(text)))), None)


@lru_cache(maxsize=4096)
def plain(text: str) -> str:
    """Without the words that tell images from labels: `train_img` and `trainMasks` agree."""
    fillers = ("jpeg", "ground") if role_of(text) else ()
    return " ".join(word for word in words(text) if not role_of(word) and word not in fillers)


def splits(text: str) -> set[str]:
    return {found[1] for word in words(text) if (found := _SPLIT.fullmatch(word))}


@lru_cache(maxsize=4096)
def key(text: str) -> str:
    """Equal for `my photo (1).jpg` and `My_photo_1`."""
    joined = " ".join(words(stem(text) if is_image_name(text) else text))
    return re.sub(r"(?<!\d) | (?!\d)", "", joined) or folded(text)


def cuts(name: str, constants: Collection[Affix] | None = ()) -> Iterator[tuple[str, Affix]]:
    """The name whole, and without each prefix and suffix that is constant, or only says what the file is."""
    for core, affix, plain_parts in _all_cuts(name):
        if constants is None or all(part in constants for part in plain_parts):
            yield core, affix


@lru_cache(maxsize=4096)
def _all_cuts(name: str) -> list[tuple[str, Affix, list[Affix]]]:
    """Each with those parts of its affix that say more than what the file is."""
    places = [found.start() for found in _CUT.finditer(name)]
    found: list[tuple[str, Affix, list[Affix]]] = []
    for start in [0, *(place + (not name[place].isdigit()) for place in places[:2])]:
        for end in [len(name), *places[:-5:-1]]:
            if start < end and not name[end : end + 1].isdigit():
                before, after = name[:start], name[end:]
                said = {(before, ""): before, ("", after): re.sub(r"\d\d?$", "", after)}
                parts = [part for part, text in said.items() if any(part) and not _is_role(text)]
                found.append((name[start:end], (before, after), parts))
    return [*found, ("", ("", name), [])] if _is_role(name) else found


def _is_role(text: str) -> bool:
    return bool(role_of(text)) and not plain(text)


def constant_affixes(names: Collection[str], *, allow_single: bool = True) -> set[Affix]:
    """The prefixes and suffixes that a good share of the names have. A number is none, unless it recurs."""
    counts = Counter(affix for name in names for _, affix in cuts(name, None) if not all(affix))
    return {
        affix
        for affix, count in counts.items()
        if 5 * count >= len(names)
        if count > 1 or (allow_single and (len(names) == 1 or not re.search(r"\d", "".join(affix))))
    }
