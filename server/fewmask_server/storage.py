"""Files by key, in a folder or on S3. A reader sees a whole file or none.

Keys: an image's files lie under `image_folder(sha256)`, and all else that belongs to a project under
`project_folder(id)`. Erasing an image or a project deletes that folder. `arriving/` notes
the images that have files and no row yet.
"""

import errno
import logging
import math
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from obstore.exceptions import BaseError as StoreError
from obstore.store import LocalStore, ObjectStore, from_url

from fewmask_server.errors import Busy, DiskFull

logger = logging.getLogger(__name__)

CHUNK_BYTES = 1024 * 1024
# S3 takes at most 10,000 parts, of at least 5 MiB.
_MOST_PARTS, _LEAST_PART_BYTES = 10_000, 5 * 1024 * 1024
# A store is given up on when it says nothing for this long. It says nothing while a part is being sent.
_SILENCE, _SILENCE_WHILE_SENDING = "30s", "15min"


def image_folder(sha256: str) -> str:
    return f"images/{sha256[:2]}/{sha256}"


def project_folder(project_id: int) -> str:
    return f"projects/{project_id}"


class Storage:
    """A missing key raises FileNotFoundError; a failing store raises DiskFull or Busy."""

    def __init__(self, location: Path | str) -> None:
        url = location.as_uri() if isinstance(location, Path) else location
        if url.startswith("file:"):
            self.store = self._patient_store = from_url(url, mkdir=isinstance(location, Path))
        else:
            self.store = _remote_store(url, _SILENCE)
            self._patient_store = _remote_store(url, _SILENCE_WHILE_SENDING)
        self._folder = self.store.prefix if isinstance(self.store, LocalStore) else None

    def put(self, key: str, content: bytes | Path | IO[bytes], *, durable: bool = True) -> None:
        """With `durable`, the file survives a power cut; files that can be made again need not."""
        with _failures_explained():
            if durable and (path := self.local_path(key)):
                _write_durably(path, content)
            else:
                size = _size_of(content)
                store = self._patient_store if size > CHUNK_BYTES else self.store
                store.put(key, content, chunk_size=max(_LEAST_PART_BYTES, math.ceil(size / _MOST_PARTS)))

    def get(self, key: str) -> bytes:
        with _failures_explained():
            return bytes(self.store.get(key).bytes())

    def get_range(self, key: str, start: int, length: int) -> bytes:
        with _failures_explained():
            return bytes(self.store.get_range(key, start=start, length=length)) if length else b""

    def stream(self, key: str) -> Iterator[bytes]:
        """A missing key fails here, before the first chunk is asked for."""
        with _failures_explained():
            chunks = self.store.get(key).stream(min_chunk_size=CHUNK_BYTES)
        return _explained_chunks(map(bytes, chunks))

    def download(self, key: str, path: Path) -> None:
        """Copies to `path`, which appears only when it is whole."""
        path.parent.mkdir(parents=True, exist_ok=True)
        with _failures_explained(), TemporaryDirectory(dir=path.parent) as scratch:
            unfinished = Path(scratch) / path.name
            with unfinished.open("wb") as file:
                file.writelines(self.stream(key))
            unfinished.replace(path)

    def local_path(self, key: str) -> Path | None:
        """Where a key lies on this disk; None on S3."""
        if key.startswith("/") or ".." in key.split("/") or "\\" in key:
            raise ValueError(f"{key!r} is not a key.")
        return self._folder and self._folder / key

    def size(self, key: str) -> int:
        with _failures_explained():
            return self.store.head(key)["size"]

    def exists(self, key: str) -> bool:
        try:
            self.size(key)
        except FileNotFoundError:
            return False
        return True

    def keys(self, folder: str = "", older_than: datetime | None = None) -> Iterator[str]:
        with _failures_explained():
            for batch in self.store.list(folder or None, chunk_size=1000):
                yield from (
                    entry["path"]
                    for entry in batch
                    if older_than is None or entry["last_modified"] < older_than
                )

    def delete(self, key: str) -> None:
        with _failures_explained(), suppress(FileNotFoundError):
            self.store.delete(key)

    def delete_older(self, folder: str, moment: datetime) -> None:
        if path := self.local_path(folder):
            # Unlike a listing, this also finds what a killed process left half-written.
            for file in list(path.rglob("*")):
                with _failures_explained(), suppress(FileNotFoundError):
                    if file.is_file() and file.stat().st_mtime < moment.timestamp():
                        file.unlink()
        else:
            for key in list(self.keys(folder, older_than=moment)):
                self.delete(key)

    def delete_folder(self, folder: str) -> None:
        if path := self.local_path(folder):
            # Unlike a listing, this also finds what a killed process left half-written.
            with _failures_explained(), suppress(FileNotFoundError):
                shutil.rmtree(path)
        else:
            for key in list(self.keys(folder)):
                self.delete(key)


def _remote_store(url: str, silence: str) -> ObjectStore:
    # obstore reads these variables itself only when it is given no options.
    names = ("allow_http", "allow_invalid_certificates", "proxy_url")
    options: Any = {name: value for name in names if (value := os.environ.get(f"AWS_{name.upper()}"))}
    # `timeout` covers a whole body, however large, and cannot be turned off.
    options |= {"timeout": "7d", "read_timeout": silence}
    # The default would retry for three minutes, while a person waits.
    return from_url(
        url, client_options=options, retry_config={"max_retries": 3, "retry_timeout": timedelta(seconds=10)}
    )


def _size_of(content: bytes | Path | IO[bytes]) -> int:
    if isinstance(content, bytes):
        return len(content)
    if isinstance(content, Path):
        return content.stat().st_size
    start, end = content.tell(), content.seek(0, os.SEEK_END)
    content.seek(start)
    return end - start


def _write_durably(path: Path, content: bytes | Path | IO[bytes]) -> None:
    """obstore renames a file into place without flushing it, so a power cut could leave it there empty."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # obstore names its own unfinished files so, and leaves them out of listings.
    unfinished = path.with_name(f"{path.name}#{secrets.randbits(48)}")
    try:
        with unfinished.open("xb") as file:
            if isinstance(content, bytes):
                file.write(content)
            elif isinstance(content, Path):
                with content.open("rb") as source:
                    shutil.copyfileobj(source, file, CHUNK_BYTES)
            else:
                shutil.copyfileobj(content, file, CHUNK_BYTES)
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
    if os.name == "posix":
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def _explained_chunks(chunks: Iterator[bytes]) -> Iterator[bytes]:
    with _failures_explained():
        yield from chunks


def is_disk_full(error: BaseException) -> bool:
    # obstore gives the operating system's code only inside its message.
    codes = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    return getattr(error, "errno", None) in codes or any(f"(os error {code})" in str(error) for code in codes)


@contextmanager
def _failures_explained() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise
    except (StoreError, OSError) as error:
        logger.warning("The file store failed: %s", error)
        if is_disk_full(error):
            raise DiskFull from error
        raise Busy("The file store is out of reach: try again in a moment.", retry_after=5) from error
