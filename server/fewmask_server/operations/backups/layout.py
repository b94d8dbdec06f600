"""The files of a backup folder."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from fewmask_ml.errors import FewmaskError

FORMAT_VERSION = 1
MANIFEST = "backup.json"
CHECKSUMS = "SHA256SUMS"
DATABASE = "fewmask.db"
FILES = "files"

_THREADS = 8
_BATCH = 256
_Result = TypeVar("_Result")

Progress = Callable[[str, int, int], None]
"""Takes the step's name, and how many of how many files are done."""


class BackupError(FewmaskError):
    """A backup could not be made or restored. No installation was changed."""


class _Format(BaseModel):
    format_version: int = FORMAT_VERSION


class Manifest(_Format):
    """Written last, so a folder that has one is whole."""

    release: str
    created_at: datetime
    rows: dict[str, int]
    files: int
    missing: list[str]
    """What the database refers to, but the file store did not have."""


def read_manifest(folder: Path) -> Manifest:
    try:
        text = (folder / MANIFEST).read_bytes()
        if _Format.model_validate_json(text).format_version > FORMAT_VERSION:
            raise BackupError("A newer release of Fewmask made this backup; upgrade Fewmask to restore it.")
        return Manifest.model_validate_json(text)
    except (FileNotFoundError, NotADirectoryError, ValidationError) as error:
        raise BackupError(
            f"{folder} is not a finished backup, as it has no readable {MANIFEST}; "
            "name a folder that `fewmask backup` made."
        ) from error


def write_checksums(folder: Path, checksums: dict[str, str]) -> None:
    """In the form that `sha256sum --check` reads."""
    write_file(folder / CHECKSUMS, (f"{sha256}  {name}\n".encode() for name, sha256 in checksums.items()))


def read_checksums(folder: Path) -> dict[str, str]:
    lines = (line.partition("  ") for line in (folder / CHECKSUMS).read_text("utf-8").splitlines())
    return {name: sha256 for sha256, _, name in lines}


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_file(path: Path, chunks: Iterable[bytes]) -> str:
    """Write through to the disk, and return the checksum."""
    path.parent.mkdir(parents=True, exist_ok=True)
    sha256 = hashlib.sha256()
    with path.open("wb") as file:
        for chunk in chunks:
            sha256.update(chunk)
            file.write(chunk)
        file.flush()
        os.fsync(file.fileno())
    return sha256.hexdigest()


def for_each(
    step: str, names: Sequence[str], work: Callable[[str], _Result], progress: Progress
) -> Iterator[tuple[str, _Result]]:
    """Several at once, since each mostly waits for S3 or the disk; in batches, so a failure ends it soon."""
    with ThreadPoolExecutor(_THREADS) as threads:
        for start in range(0, len(names), _BATCH):
            batch = names[start : start + _BATCH]
            yield from zip(batch, threads.map(work, batch), strict=True)
            progress(step, start + len(batch), len(names))
