"""Tells the images of an import from its labels. Files that are named alike are judged together."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cache, partial
from pathlib import PurePosixPath

from fewmask_ml.mask_files.pixels import read_masks
from fewmask_server.exchange.importing.label_volumes import look_of
from fewmask_server.exchange.importing.manifests import Manifests
from fewmask_server.exchange.importing.naming import cuts, role_of
from fewmask_server.exchange.importing.pairing import Candidate, ImageIndex
from fewmask_server.exchange.importing.sources import SourceFile
from fewmask_server.exchange.names import stem, suffix
from fewmask_server.exchange.problems import tolerating
from fewmask_server.exchange.schemas import SetRole
from fewmask_server.images.names import (
    STILL_SUFFIXES,
    VIDEO_SUFFIXES,
    VOLUME_SUFFIXES,
    is_image_name,
    is_unnamed_dicom,
)

_LOSSLESS = {".png", ".bmp", ".gif", ".tif", ".tiff", *VOLUME_SUFFIXES}
_SAMPLE = 3
_Partners = dict[SourceFile, list[SourceFile | None]]
"""For each file, the pictures that it could be the mask of. None is one that the project has."""


def sort_files(
    files: Sequence[SourceFile],
    stored: Mapping[str, int],
    manifests: Manifests,
    chosen: Mapping[str, SetRole],
    max_pixels: int,
) -> dict[SourceFile, SetRole]:
    """`stored` has the size in bytes of the project's images. `chosen` are a person's patterns of paths."""

    look = cache(partial(look_of, max_pixels=max_pixels))

    @cache
    def is_flat(file: SourceFile) -> bool:
        if suffix(file.name) in VOLUME_SUFFIXES:
            return look(file) != "scan"
        with tolerating():
            runs = next(read_masks(file.read(), max_pixels))
            return len(runs.starts) < 0.4 * runs.height * runs.width
        return False

    roles = {file: _evident_role(file, manifests, chosen) for file in files}
    volumes = [file for file, role in roles.items() if not role and suffix(file.name) in VOLUME_SUFFIXES]
    # Each is looked at, not a sample: a data set has few, and they often share a folder with their labels.
    looks = {
        file: look(file) for file in volumes if file.role == "auto" and stored.get(file.name) != file.size
    }
    dicom = (
        file for file, role in roles.items() if role == "images" and suffix(file.name) not in VIDEO_SUFFIXES
    )
    has_scans = "scan" in looks.values() or any(dicom)
    for file, its in looks.items():
        if (its == "labels" or (its == "sparse" and has_scans)) and _named_as(file) != "images":
            roles[file] = "labels"
    pictures = [file for file, role in roles.items() if role is None and file.role == "auto"]
    given = {(file.base, file.size) for file in files if file.role == "labels"}
    sets = _possible_masks(pictures, stored)
    lone = {suffix(file.name) for file in set(pictures).difference(*sets)}
    for members in sorted(sets, key=lambda members: _named_as(next(iter(members))) == "skip"):
        sample = list(members)[:: -(-len(members) // _SAMPLE)]
        first, partners = sample[0], members[sample[0]]
        if (role := _named_as(first)) == "skip":
            is_so = bool(partners and (given or "labels" in roles.values()))
        elif role:  # Photos of face masks have such names too.
            is_so = bool(partners and suffix(first.name) in _LOSSLESS) or any(map(is_flat, sample))
        else:
            is_stray = len(members) < _SAMPLE and (suffix(first.name) in lone or len(partners) > 2)
            is_stray |= bool(given) and (first.base, first.size) not in given
            is_so = (
                not (is_stray and any(partner and partner.folder == first.folder for partner in partners))
                and 2 * sum(map(is_flat, sample)) > len(sample)
                and not all(partner and is_flat(partner) for partner in partners)
            )
        roles |= dict.fromkeys(members if is_so else (), role or "labels")

    # A folder of labels often has the images in it too, or pictures of the labels drawn on them.
    images = {(file.base, file.size) for file in pictures if not roles[file]}
    images |= {(posixpath.basename(name), size) for name, size in stored.items()}
    for file in (file for file in files if file.role == "labels" and roles[file] is None):
        may_be_photo = (file.base, file.size) in images or _named_as(file) in ("images", "skip")
        roles[file] = "skip" if may_be_photo and not is_flat(file) else "labels"
    return {file: role or "images" for file, role in roles.items()}


def _possible_masks(pictures: Sequence[SourceFile], stored: Mapping[str, int]) -> list[_Partners]:
    """In sets that are named alike: those that are named like masks, and those that pair with a picture."""
    named = {file: _named_as(file) for file in pictures}
    images = {file: Candidate(file.name) for file in pictures if named[file] in (None, "images")}
    suspects = [
        file
        for file in pictures
        if file not in images or (not named[file] and suffix(file.name) in _LOSSLESS)
        if stored.get(file.name) != file.size or named[file]
    ]
    sent, senders = (
        {(file.name, file.size) for file in pictures},
        {id(it): file for file, it in images.items()},
    )
    known = [
        *images.values(),
        *(Candidate(name) for name, size in stored.items() if (name, size) not in sent),
    ]
    index = ImageIndex(((each.name, each) for each in known if suspects), [file.name for file in suspects])
    sets: dict[tuple[object, ...], _Partners] = defaultdict(dict)
    for file in suspects:
        if (found := index.namesakes(file.name, images.get(file))) or named[file]:
            pattern = re.sub(r"\d+", "0", found[0].pattern) if found else general_pattern(file.name)
            sets[file.source, pattern, bool(found), named[file]][file] = [
                senders.get(id(m.image)) for m in found
            ]
    return list(sets.values())


def general_pattern(path: str) -> str:
    """Fits the files of this one's kind, in its folder and in those that differ only in a number."""
    return "/".join([*(re.sub(r".*\d.*", "*", part) for part in path.split("/")[:-1]), f"*{suffix(path)}"])


def fitting_pattern(file: SourceFile, patterns: Collection[str]) -> str | None:
    """The longest. One with no folder, or that starts with `**/`, fits at any depth."""
    for pattern in sorted(patterns, key=len, reverse=True):
        is_anchored = "/" in pattern and not pattern.startswith("**/")
        glob = "/" * is_anchored + pattern.removeprefix("**/").lstrip("/").replace("[", "[[]")
        if any(PurePosixPath("/", path).match(glob) for path in (file.shown, file.name)):
            return pattern
    return None


def _evident_role(file: SourceFile, manifests: Manifests, chosen: Mapping[str, SetRole]) -> SetRole | None:
    """None for a picture or a volume, which may be anything."""
    if pattern := fitting_pattern(file, chosen):
        return chosen[pattern]
    if manifests.image_name(file):
        return "images" if file.role == "auto" else "skip"
    if manifests.over(file) and file.base == "classes.csv":  # The manifest says the same.
        return "skip"
    if manifests.is_label(file) or not (is_image_name(file.name) or _is_dicom(file)):
        return "labels"
    if suffix(file.name) in STILL_SUFFIXES | VOLUME_SUFFIXES:
        return None
    return "images" if file.role == "auto" else "skip"


def _named_as(file: SourceFile) -> SetRole | None:
    """By its own name's prefix or suffix, or else by the innermost folder whose name tells."""
    zip_name = posixpath.basename(file.source) if suffix(file.source) == ".zip" else ""
    *_, (_, affix) = sorted(cuts(stem(file.base)), key=lambda cut: -len(cut[0]))
    if (role := role_of(" ".join(affix))) in ("labels", "skip"):
        return role
    by_folder = filter(None, map(role_of, reversed([zip_name, *file.folder.split("/")])))
    return next(by_folder, role if affix[1] else None)  # The mask of `IMG_1.jpg` starts with `IMG_` too.


def _is_dicom(file: SourceFile) -> bool:
    with tolerating():
        return is_unnamed_dicom(file.name, file.open)
    return False
