"""An image's name: the relative path that it arrived under, which exports write again."""

import posixpath
import re
import unicodedata
from collections.abc import Callable
from typing import IO

from fewmask_server.errors import BadInput

_PHOTO_SUFFIXES = frozenset({".jpg", ".jpeg", ".jpe", ".jfif", ".avif", ".heic", ".heif", ".hif"})
STILL_SUFFIXES = _PHOTO_SUFFIXES | {".png", ".webp", ".bmp", ".gif", ".tif", ".tiff"}
DICOM_SUFFIXES = frozenset({".dcm", ".dicom"})
VIDEO_SUFFIXES = frozenset({".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm"})
NIFTI_SUFFIX = ".nii.gz"
VOLUME_SUFFIXES = frozenset({".nii", NIFTI_SUFFIX, ".nrrd", ".nhdr"})
IMAGE_SUFFIXES = STILL_SUFFIXES | DICOM_SUFFIXES | VIDEO_SUFFIXES | VOLUME_SUFFIXES

_CLUTTER = frozenset({"__macosx", "thumbs.db", "desktop.ini", "@eadir"})
_CONTROL_OR_SURROGATE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")

MAX_NAME_BYTES = 1000
# File systems hold 255 bytes a part, and an export may append a suffix.
MAX_PART_BYTES = 245


def split_suffix(name: str) -> tuple[str, str]:
    """As `splitext`, but `.nii.gz` is one suffix."""
    cut = len(name) - len(NIFTI_SUFFIX)
    return (name[:cut], name[cut:]) if name.lower().endswith(NIFTI_SUFFIX) else posixpath.splitext(name)


def is_image_name(name: str) -> bool:
    return split_suffix(name)[1].lower() in IMAGE_SUFFIXES


def natural_key(name: str) -> tuple[list[str | int], str]:
    """Sorts `frame2` before `frame10`."""
    parts = re.split(r"([0-9]+)", name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], name


def is_clutter(name: str) -> bool:
    """What operating systems and tools leave in folders: hidden files, `__MACOSX`, thumbnail caches."""
    return any(
        part.lower() in _CLUTTER or (part.startswith(".") and part not in (".", ".."))
        for part in name.split("/")
    )


def is_unnamed_dicom(name: str, open_file: Callable[[], IO[bytes]]) -> bool:
    """Scanners write DICOM files with no suffix, or one made of digits."""
    ending = split_suffix(name)[1].lower()
    if not (ending == ".ima" or (ending[1:] or "0").isdecimal()):
        return False
    with open_file() as stream:
        return stream.read(132)[128:] == b"DICM"


def clean_name(name: str) -> str:
    """The name with forward slashes and composed accents (macOS decomposes them), or BadInput."""
    name = unicodedata.normalize("NFC", name).replace("\\", "/")
    if _CONTROL_OR_SURROGATE.search(name):
        raise BadInput(f"The name {name[:80]!r} holds an unprintable character: rename the file.")
    parts = [part for part in name.split("/") if part not in ("", ".")]
    if not parts:
        raise BadInput("The file has no name: send it with one.")
    if ".." in parts or re.match(r"/|[A-Za-z]:/", name):
        raise BadInput(f"The name {name[:80]!r} leaves its folder: use a relative path without '..'.")
    cleaned = "/".join(parts)
    if _is_too_long(cleaned):
        raise BadInput(
            f"The name {name[:80]!r} is too long: keep it to {MAX_NAME_BYTES} bytes,"
            f" and each folder or file name in it to {MAX_PART_BYTES}."
        )
    return cleaned


def with_mark(name: str, mark: str) -> str:
    """The name with `mark` before its suffix, and cut before the mark to stay within the limits."""
    stem, suffix = split_suffix(name)
    while stem and _is_too_long(stem + mark + suffix):
        stem = stem[:-1]
    return stem + mark + suffix


def _is_too_long(name: str) -> bool:
    encoded = name.encode()
    return len(encoded) > MAX_NAME_BYTES or any(len(part) > MAX_PART_BYTES for part in encoded.split(b"/"))
