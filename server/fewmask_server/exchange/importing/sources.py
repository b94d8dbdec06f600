"""The files of a staged import, read where they lie in storage."""

import codecs
import io
import posixpath
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import IO, TYPE_CHECKING

from fewmask_server.exchange.importing.archives import open_archive
from fewmask_server.exchange.importing.report import Reporter
from fewmask_server.exchange.names import suffix
from fewmask_server.exchange.schemas import FileRole
from fewmask_server.exchange.staging import StagedImport
from fewmask_server.images.ingest import check_file_size
from fewmask_server.images.names import clean_name, is_clutter
from fewmask_server.settings import Settings
from fewmask_server.storage import Storage

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

_BUFFER_BYTES = 256 * 1024


@dataclass(frozen=True, slots=True, eq=False)
class SourceFile:
    name: str
    """Its path inside `source`."""
    source: str
    """The folder that the client named, or the zip."""
    role: FileRole
    size: int
    open: Callable[[], IO[bytes]]
    """For formats that are read as a stream, and so may be of any size."""
    limit: int
    encoding: str

    @property
    def shown(self) -> str:
        """What the report calls it."""
        if not self.source or posixpath.basename(self.source) == self.name:
            return self.source or self.name
        return f"{self.source}/{self.name}"

    @property
    def folder(self) -> str:
        return posixpath.dirname(self.name)

    @property
    def base(self) -> str:
        return posixpath.basename(self.name)

    def read(self) -> bytes:
        check_file_size(self.size, self.limit)
        with self.open() as file:
            return file.read(self.size)

    def text(self) -> str:
        return self.read().decode(self.encoding)


def list_files(
    staged: StagedImport, settings: Settings, encoding: str | None, reporter: Reporter
) -> list[SourceFile]:
    """Every file once, by name, with zips replaced by their contents."""
    encoding = "utf-8-sig" if codecs.lookup(encoding or "utf-8").name == "utf-8" else str(encoding)
    sent: dict[tuple[str, str, str, int], SourceFile] = {}
    for key, batch in staged.batches():
        offset, source = 0, batch.source.replace("\\", "/").rstrip("/")
        for name, size in batch.files:
            opener = partial(_open_range, staged.storage, key, offset, size)
            offset += size
            with reporter.attempt(name):
                file = SourceFile(
                    clean_name(name), source, batch.role, size, opener, settings.max_file_bytes, encoding
                )
                if not is_clutter(file.name):
                    sent[file.role, source, file.name, size] = file
    files = []
    for file in sent.values():
        if suffix(file.name) != ".zip":
            files.append(file)
            continue
        with reporter.attempt(file.shown):
            files += list(_unpack(file, settings, reporter))
    return sorted(files, key=lambda file: (file.source, file.name))


def _unpack(file: SourceFile, settings: Settings, reporter: Reporter) -> Iterator[SourceFile]:
    source = file.shown
    for entry in open_archive(file.open(), file.size, settings.max_archive_files):
        if is_clutter(entry.name):
            continue
        if entry.problem:
            reporter.leave_out(f"{source}/{entry.name}", entry.problem)
        else:
            yield SourceFile(entry.name, source, file.role, entry.size, entry.open, file.limit, file.encoding)


def _open_range(storage: Storage, key: str, start: int, size: int) -> IO[bytes]:
    return io.BufferedReader(_Range(storage, key, start, size), max(min(size, _BUFFER_BYTES), 1))


class _Range(io.RawIOBase):
    """Part of a stored file, as a file."""

    def __init__(self, storage: Storage, key: str, start: int, size: int) -> None:
        self._fetch, self._start, self._size, self._position = partial(storage.get_range, key), start, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max((0, self._position, self._size)[whence] + offset, 0)
        return self._position

    def readinto(self, buffer: "WriteableBuffer") -> int:
        target = memoryview(buffer)
        count = min(len(target), self._size - self._position)
        if count <= 0:
            return 0
        target[:count] = self._fetch(self._start + self._position, count)
        self._position += count
        return count
