"""Finds the one image that a label is for. Where two would do equally, it refuses."""

import posixpath
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from fewmask_server.errors import BadInput
from fewmask_server.exchange.importing.conventions import (
    plain_folders,
    without_image_affix,
    without_mask_affix,
)
from fewmask_server.exchange.names import folded, stem
from fewmask_server.images.names import is_image_name

Folders = tuple[str, ...]
_MOST_RIVALS = 50


class Candidate(NamedTuple):
    name: str
    id: int | None = None
    """None for a file of this import that was refused: its labels must not land on a namesake."""
    width: int = 0
    height: int = 0
    orientation: int = 1
    fresh: bool = False
    """It came with this import."""

    @property
    def identity(self) -> int | str:
        """The same under each name that the image answers to."""
        return self.id or self.name


class Match(NamedTuple):
    image: Candidate
    exact: bool
    """The folders agree fully, not only at their ends."""


class ImageIndex:
    """Each look-up takes a few dictionary reads, however many images share a file name."""

    def __init__(self, images: Iterable[Candidate]) -> None:
        self._plain = lru_cache(maxsize=1024)(plain_folders)
        self._by_name = {image.name: image for image in images}
        self.fresh_count = len({image.identity for image in self._by_name.values() if image.fresh})
        self._inside: dict[tuple[str, Folders], list[Candidate]] = defaultdict(list)
        self._below: dict[tuple[str, Folders], list[Candidate]] = defaultdict(list)
        """By every shorter ending of their folders."""
        self._folders: set[Folders] = set()
        for image in self._by_name.values():
            folder, base = posixpath.split(image.name)
            folders = self._plain(folder)
            self._folders.add(folders)
            self._inside["", folders].append(image)
            own = stem(base) if is_image_name(base) else base  # The dots of a DICOM name are no suffix.
            for key in {folded(own), folded(without_image_affix(own))}:
                self._inside[key, folders].append(image)
                for start in range(1, len(folders) + 1):
                    self._below[key, folders[start:]].append(image)

    def __contains__(self, name: str) -> bool:
        return name in self._by_name

    def exactly(self, name: str) -> Match:
        if name not in self._by_name:
            raise BadInput(f"The project has no image {name!r}: import that image, then these labels again.")
        return Match(self._by_name[name], True)

    def named(self, reference: str, beside: str) -> Match:
        """For an image named by a label file in the folder `beside`, perhaps with another machine's path."""
        reference = unicodedata.normalize("NFC", reference.strip()).replace("\\", "/")
        joined = posixpath.normpath(posixpath.join(beside, reference))
        if joined in self._by_name:
            return self.exactly(joined)
        folder, base = posixpath.split(reference)
        if folder and reference in self._by_name:
            return self.exactly(reference)
        # The suffix may have changed since, or be missing.
        spellings = [(key, base) for key in (stem(base) if is_image_name(base) else "", base) if key]
        found = self._best(spellings, folder, posixpath.dirname(joined))
        if found is None:
            raise BadInput("The project has no such image: import the image, then these labels again.")
        return found

    def paired(self, label_name: str) -> Match:
        """For a label file that is named after its image."""
        folder, base = posixpath.split(label_name)
        found = self._best(list(_spellings(stem(base))), folder, folder)
        if found is None:
            raise BadInput("No image has this file's name: import the image, or name the two alike.")
        return found

    def namesakes(self, label_name: str) -> list[Candidate]:
        """The images that `paired` would choose from."""
        folder, base = posixpath.split(label_name)
        folders = self._plain(folder)
        return [image for key, _ in _spellings(stem(base)) for image in self._nearest(key, folders)]

    def _best(self, spellings: list[tuple[str, str]], folder: str, likelier: str) -> Match | None:
        options = []
        for key, base in spellings:
            folders = self._plain(likelier)
            candidates = self._nearest(key, folders)
            if not candidates and folder != likelier:
                candidates = self._nearest(key, folders := self._plain(folder))
            options += [(self._fit(image, base, folders, likelier), image) for image in candidates]
        if not options:
            return None
        best = max(fit for fit, _ in options)
        winners = sorted({image.identity: image for fit, image in options if fit == best}.values())
        if len(winners) > 1:
            first, second = winners[0].name, winners[1].name
            raise BadInput(
                f"It fits several images, such as {first!r} and {second!r}: name it with the image's"
                f" folder and suffix (a mask as {first + '.png'!r})."
            )
        return Match(winners[0], exact=best[0])

    def _nearest(self, key: str, folders: Folders) -> list[Candidate]:
        """The images of that name whose folders end most like these. With no name, those of the folder."""
        key = folded(key)
        for start in range(len(folders) + 1 if key else 1):
            ending = folders[start:]
            if candidates := self._inside.get((key, ending)) or self._below.get((key, ending)):
                return candidates[:_MOST_RIVALS]
            if ending in self._folders:
                break  # That is a folder of images, and this one is not in it.
        return []

    def _fit(self, image: Candidate, base: str, folders: Folders, folder: str) -> tuple[bool, ...]:
        image_folder, image_base = posixpath.split(image.name)
        own = self._plain(image_folder)
        return (
            own == folders,
            image_base == base,
            stem(image_base) == base,
            image_base.casefold() == base.casefold(),
            stem(image_base) == stem(base),
            stem(image_base).casefold() == base.casefold(),
            image_folder == folder,
            image.fresh,
        )


def _spellings(label_stem: str) -> Iterator[tuple[str, str]]:
    """Keys to look under, each with the text that an image's name is compared to."""
    for text in (label_stem, without_mask_affix(label_stem)):
        if text is not None:
            yield text, text
            if is_image_name(text):
                yield stem(text), text
