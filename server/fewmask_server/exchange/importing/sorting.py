"""Tells the images of an import from its masks and other label files."""

import posixpath
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from fewmask_server.exchange.importing.conventions import folder_kind, without_mask_affix
from fewmask_server.exchange.importing.manifests import Manifests
from fewmask_server.exchange.importing.matching import Candidate, ImageIndex
from fewmask_server.exchange.importing.report import Reporter
from fewmask_server.exchange.importing.sources import SourceFile
from fewmask_server.exchange.names import stem, suffix
from fewmask_server.exchange.parallel import map_ahead
from fewmask_server.exchange.problems import BAD_FILE
from fewmask_server.exchange.readers.mask_pixels import Look, look_of
from fewmask_server.images.names import STILL_SUFFIXES, is_image_name

LookTest = Callable[[SourceFile], Look]

_LOSSLESS = {".png", ".bmp", ".tif", ".tiff"}
_PAIRS_OF_A_CUSTOM = 3
_DICOM_MAGIC = slice(128, 132)


class Sorted(NamedTuple):
    images: list[SourceFile]
    labels: list[SourceFile]


def sort_files(
    files: Sequence[SourceFile],
    stored: Mapping[str, int],
    manifests: Manifests,
    max_pixels: int,
    reporter: Reporter,
) -> Sorted:
    """`stored` gives the size in bytes of each image that the project has, by name."""
    images: list[SourceFile] = []
    pictures: list[SourceFile] = []
    labels, sent_as_labels = [], []
    for file in files:
        if file in manifests.files:
            continue
        if manifests.image_name(file):
            if file.role == "auto":
                images.append(file)
        elif manifests.is_label(file) or not (is_image_name(file.name) or _is_dicom(file)):
            labels.append(file)
        elif file.role == "labels":
            sent_as_labels.append(file)
        else:
            (pictures if suffix(file.name) in STILL_SUFFIXES else images).append(file)

    def look(file: SourceFile) -> Look:
        with suppress(*BAD_FILE):
            return look_of(file.read(), max_pixels)
        return Look.PHOTO

    masks = _masks_by_name(pictures, stored, look)
    plain = [file for file in pictures if file not in masks]
    given = {(file.base, file.size) for file in files if file.role == "labels"}
    by_look = _masks_by_look(plain, stored, look, given, reporter)
    images += [file for file in plain if file not in by_look]

    # A folder of labels often has the images in it too.
    known = {(file.base, file.size) for file in images}
    known |= {(posixpath.basename(name), size) for name, size in stored.items()}
    for file in sent_as_labels:
        is_copy = (file.base, file.size) in known or folder_kind(file.folder) == "images"
        if not is_copy or look(file):
            labels.append(file)
        elif (file.base, file.size) not in known:
            reporter.leave_out(file.shown, "It is an image among the labels: import it as an image.")
    labels += [file for file in pictures if file in masks or file in by_look]
    return Sorted(images, labels)


def _masks_by_name(
    pictures: Sequence[SourceFile], stored: Mapping[str, int], look: LookTest
) -> set[SourceFile]:
    """A name like a mask's settles it if there is an image for it. Else it may be a photo of a face mask."""
    named = {file for file in pictures if _named_like_mask(file) and stored.get(file.name) != file.size}
    if not named:
        return named
    index = ImageIndex(map(Candidate, [*stored, *(file.name for file in pictures if file not in named)]))
    # Photos are sorted into folders like `with_mask`, and numbered from 1 in each.
    unsure = [file for file in named if not index.namesakes(file.name) or _may_be_photo(file)]
    return named - {file for file, seen in zip(unsure, map_ahead(look, unsure), strict=True) if not seen}


def _masks_by_look(
    plain: Sequence[SourceFile],
    stored: Mapping[str, int],
    look: LookTest,
    given: set[tuple[str, int]],
    reporter: Reporter,
) -> set[SourceFile]:
    """Files like `x.png` for `x.jpg`, which may be masks or images of their own.

    A flat one is a mask on two of three signs: it has a mask's values, its namesake is a photo, and such
    pairs are the custom of the set. Where labels are `given` apart, a file beside its namesake is a mask
    only if it is among them. Where none are, a stray one beside its namesake stays an image if the set has
    other images in its format.
    """
    names = [*stored, *(file.name for file in plain)]
    uses = Counter(_key(name) for name in names)
    suspects = [
        file
        for file in plain
        if suffix(file.name) in _LOSSLESS and uses[_key(file.name)] > 1 and stored.get(file.name) != file.size
    ]
    flat = {file: seen for file, seen in zip(suspects, map_ahead(look, suspects), strict=True) if seen}
    if not flat:
        return set()
    others = {file.name: file for file in plain if file not in flat}
    index = ImageIndex(map(Candidate, [*stored, *others]))
    pairs = {
        file: namesakes
        for file in flat
        if (namesakes := [image.name for image in index.namesakes(file.name)])
        and (not given or (file.base, file.size) in given or posixpath.dirname(namesakes[0]) != file.folder)
    }
    is_custom = len(pairs) >= _PAIRS_OF_A_CUSTOM or 2 * len(pairs) > len(others)

    image_formats = {suffix(name) for name in others}

    def is_mask(file: SourceFile) -> bool:
        is_stray = not (is_custom or given) and posixpath.dirname(pairs[file][0]) == file.folder
        if is_stray and suffix(file.name) in image_formats:
            return False
        if (flat[file] is Look.MASK) == is_custom:
            return is_custom
        return all(look(others[name]) is Look.PHOTO for name in pairs[file] if name in others)

    masks = {file for file, mask in zip(pairs, map_ahead(is_mask, pairs), strict=True) if mask}
    if kept := [file for file in pairs if file not in masks]:
        reporter.note(
            "Flat pictures that share an image's name were kept as images: {count}. One is"
            f" {kept[0].name!r}. If they are masks, delete them here, and import them named like x_mask.png.",
            len(kept),
        )
    if taken := [file for file in pairs if file in masks]:
        reporter.note(
            "Files that share an image's name and look like masks were taken for its mask: {count}. One is"
            f" {taken[0].name!r}. If they are images, give them names of their own.",
            len(taken),
        )
    return masks


def _key(name: str) -> str:
    """Equal for `a.jpg`, `a.png` and `a.jpg.png`."""
    base = stem(posixpath.basename(name))
    return (stem(base) if is_image_name(base) else base).casefold()


def _named_like_mask(file: SourceFile) -> bool:
    zip_name = posixpath.basename(file.source) if suffix(file.source) == ".zip" else ""
    in_mask_folder = folder_kind(f"{zip_name}/{file.folder}") == "masks"
    return in_mask_folder or without_mask_affix(stem(file.base)) is not None


def _may_be_photo(file: SourceFile) -> bool:
    return suffix(file.name) not in _LOSSLESS


def _is_dicom(file: SourceFile) -> bool:
    """Scanners write DICOM files with no suffix, or one made of digits."""
    if not (suffix(file.name)[1:] or "0").isdecimal() and suffix(file.name) != ".ima":
        return False
    with suppress(*BAD_FILE), file.open() as stream:
        return stream.read(_DICOM_MAGIC.stop)[_DICOM_MAGIC] == b"DICM"
    return False
