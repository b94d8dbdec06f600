"""The one rule that pairs a label with its image: equal names but for a prefix or suffix, in like folders."""

import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from operator import itemgetter
from typing import NamedTuple

from fewmask_server.errors import BadInput
from fewmask_server.exchange.importing.naming import (
    Affix,
    constant_affixes,
    cuts,
    key,
    plain,
    role_of,
    splits,
    words,
)
from fewmask_server.exchange.names import stem, suffix
from fewmask_server.images.names import is_image_name

_MOST_RIVALS = 50
_NUMBER = re.compile(r"[ _.-]\d+$")


class Candidate(NamedTuple):
    name: str
    """In the project."""
    width: int = 0
    """0 for a stack or video as a whole, and for a refused file, whose labels must not go to a namesake."""
    height: int = 0
    orientation: int = 1
    source: str | None = None
    """Where it came from, if it came with this import."""
    frames: Mapping[int, str] = {}
    is_dicom: bool = False


class Match(NamedTuple):
    image: Candidate
    exact: bool = True
    """The label lies in no folder that the image lacks, but for those such as `masks`."""
    pattern: str = ""
    """The label's path, with `*` for what it shares with the image's."""
    image_pattern: str = ""
    own_words: str = ""
    """What else the label's path says, such as a class."""
    numbered: bool = False
    """It may be one of several files, each with one of the image's objects."""


class _Entry(NamedTuple):
    image: Candidate
    base: str
    folders: tuple[str, ...]
    affix: Affix


_Option = tuple[_Entry, str, Affix]
"""An image, and the name and the affix of the label that would be for it."""
_Index = dict[tuple[str, str | None], list[_Entry]]


class ImageIndex:
    """Each look-up takes a few dictionary reads, however many images share a file name."""

    def __init__(self, images: Iterable[tuple[str, Candidate]], labels: Collection[str]) -> None:
        """An image may answer to several names. `labels` are the paths that will be looked up."""
        self._images, self._labels = list(images), labels
        self.by_name = dict(self._images)
        self._folders = {part for name in self.by_name for part in _folders(posixpath.dirname(name))}
        stacks = [image for image in self.by_name.values() if image.frames]
        self.videos = [image for image in stacks if image.source is not None] or stacks
        """Those of this import, or else of the project."""
        self._usual = self._index(())

    def named(self, reference: str, beside: str) -> Match:
        """For an image named by a label file in the folder `beside`, perhaps with another machine's path."""
        reference = unicodedata.normalize("NFC", reference.strip()).replace("\\", "/")
        path = posixpath.normpath(posixpath.join(beside, reference))
        if image := self.by_name.get(path) or ("/" in reference and self.by_name.get(reference)):
            return Match(image)
        base = posixpath.basename(path)
        for folder in (posixpath.dirname(path), *filter(None, [posixpath.dirname(reference)])):
            if found := self._best(self._options(self._usual, folder, [(base, ("", ""))]), folder):
                return Match(found.image, found.exact)
        raise BadInput("The project has no such image: import the image, then these labels again.")

    def paired(self, path: str) -> Match:
        """For a label file that is named after its image, or lies in a folder that is."""
        for options in self._tiers(path):
            if found := self._best(options, posixpath.dirname(path), suffix(path)):
                return found
        raise BadInput("No image has this file's name: import the image, or say with --pair how they differ.")

    def namesakes(self, path: str, itself: Candidate | None) -> list[Match]:
        """The other pictures that this one could be the mask of."""
        for options in self._tiers(path):
            if others := [option for option in options if option[0].image is not itself]:
                return [_match(*option, posixpath.dirname(path), suffix(path)) for option in others[:5]]
        return []

    def _tiers(self, path: str) -> Iterator[Iterator[_Option]]:
        folder, name = posixpath.split(stem(path))
        yield self._options(self._usual, folder, cuts(name))
        yield self._options(self._wider, folder, cuts(name, self._constants))
        parts = folder.split("/")
        if owner := next((part for part in reversed(parts) if plain(part)), None):
            shown = re.sub(r".*\d.*", "*", name)  # A name with no number may be that of a class.
            is_labels = "labels" in (role_of(name), *map(role_of, parts))
            yield self._options(self._usual, folder, [(owner, ("/", shown))] * is_labels)

    @cached_property
    def _wider(self) -> _Index:
        return self._index(constant_affixes([_own_name(name) for name, _ in self._images]))

    @cached_property
    def _constants(self) -> set[Affix]:
        """`a_2` is a second object of `a`, unless `a` has a label too: then it is another picture's."""
        names = [stem(posixpath.basename(path)) for path in self._labels]
        # Where others pair as they are, one odd name is more likely a stray than a rule.
        some_pair = any(
            entry.image.name != path
            for path, name in zip(self._labels, names, strict=True)
            for entry in self._usual.get((key(name), None), ())[:2]
        )
        found, known = constant_affixes(names, allow_single=not some_pair), set(names)
        found = {affix for affix in found if not key(affix[0] + affix[1]).isdigit()}
        if any(_NUMBER.sub("", name) in known for name in names if _NUMBER.search(name)):
            return found
        return found | {("", end[0]) for name in names if (end := _NUMBER.search(name))}

    @cached_property
    def _words(self) -> set[str]:
        return {word for name in self.by_name for word in words(_own_name(name)) if not word.isdigit()}

    def _index(self, constants: Collection[Affix]) -> _Index:
        index: _Index = defaultdict(list)
        for name, image in self._images:
            folders, own = _folders(posixpath.dirname(name)), _own_name(name)
            for core, affix in cuts(own, constants):
                entry = _Entry(image, posixpath.basename(name), folders, affix)
                found = key(core or "".join(folders[-1:]))  # A bare `image.png` goes by its folder's name.
                for folder in {None, *(folders or [""])}:
                    index[found, folder].append(entry)
            index["", "/".join(folders)].append(_Entry(image, posixpath.basename(name), folders, ("", "")))
        return index

    def _options(self, index: _Index, folder: str, names: Iterable[tuple[str, Affix]]) -> Iterator[_Option]:
        folders = _folders(folder)
        for name, affix in names:
            places = [*folders, None, ""] if name else ["/".join(folders)]
            lists = [found for place in places if (found := index.get((key(name), place)))]
            entries = {
                id(entry): entry for each in sorted(lists, key=len)[:3] for entry in each[:_MOST_RIVALS]
            }
            for entry in entries.values():
                # `cat_1` is not `dog_1`, but `left_1` may be `mask_1`.
                sides = zip(affix, entry.affix, strict=True)
                if all(role_of(ours) or not (plain(ours) and plain(theirs)) for ours, theirs in sides):
                    yield entry, name, affix

    def _best(self, options: Iterable[_Option], folder: str, ending: str = "") -> Match | None:
        ranked = sorted(self._ranked(options, folder), key=itemgetter(0), reverse=True)
        first, *others = sorted(
            {entry.image.name for rank, (entry, *_) in ranked if rank == ranked[0][0]}
        ) or [""]
        if others:
            raise BadInput(
                f"It fits several images, such as {first!r} and {others[0]!r}: name it with the image's"
                f" folder and suffix (a mask as {first + '.png'!r})."
            )
        return _match(*ranked[0][1], folder, ending) if ranked else None

    def _ranked(self, options: Iterable[_Option], folder: str) -> Iterator[tuple[tuple[int, ...], _Option]]:
        """Those that nothing in the label's path speaks against. Higher is more alike."""
        folders = _folders(folder)
        for entry, name, affix in options:
            ours, theirs = set(folders) - {*entry.folders, plain(name)}, set(entry.folders) - set(folders)
            added = set(words(plain(" ".join(affix)))) - set(words(entry.base))
            # Its path has a word that tells images apart, and this image's has not.
            if (ours & set(folders[-1:]) & self._folders) or (added and added & self._words):
                continue
            if all(any(splits(part) or re.search(r"\d", part) for part in side) for side in (ours, theirs)):
                continue
            base, is_beside = entry.base, posixpath.dirname(entry.image.name) == folder
            spelt = name == base, name == stem(base), name.lower() == base.lower(), stem(name) == stem(base)
            rank = -len(ours), not theirs, -len("".join(affix)), *spelt, not any(entry.affix), is_beside
            yield (*rank, entry.image.source is not None), (entry, name, affix)


def _match(entry: _Entry, name: str, affix: Affix, folder: str, ending: str) -> Match:
    parts = [part for part in folder.split("/") if part]
    shared = [part for part in parts if plain(part) in entry.folders or part == name]
    own = [plain(part) for part in parts if part not in shared and plain(part) and not splits(part)]
    before, after = affix[0].strip("/"), _NUMBER.sub("_*", affix[1])
    base = f"{before}{'*' * bool(name and affix[0] != '/')}{after}{ending}"
    pattern = "/".join(
        [
            *(
                "*" if part in shared and (not role_of(part) or re.search(r"\d", part)) else part
                for part in parts
            ),
            base,
        ]
    )
    image_pattern = f"{entry.affix[0]}*{entry.affix[1]}{suffix(entry.base)}"
    said = " ".join(filter(None, [*own, plain(before), plain(after)]))
    return Match(entry.image, not own, pattern, image_pattern, said, "*" in after)


@lru_cache(maxsize=4096)
def _folders(folder: str) -> tuple[str, ...]:
    return tuple(filter(None, map(plain, folder.split("/"))))


def _own_name(path: str) -> str:
    """The dots of a DICOM name are no suffix."""
    return posixpath.basename(stem(path) if is_image_name(path) else path)
