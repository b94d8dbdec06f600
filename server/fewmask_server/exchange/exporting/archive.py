"""The zip that an export is written into, on disk."""

import shutil
import threading
import time
import zipfile
from collections.abc import Sequence
from contextlib import AbstractContextManager, ExitStack
from tempfile import TemporaryFile
from typing import IO, Self, TypeVar

from fewmask_server.errors import BadInput
from fewmask_server.images.names import is_image_name

Helper = TypeVar("Helper")


class Archive:
    """Safe in threads."""

    def __init__(self, file: IO[bytes]) -> None:
        self._open = ExitStack()
        self._zip = self._open.enter_context(
            zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1)
        )
        self._lock, self._time = threading.Lock(), time.gmtime()[:6]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._open.close()

    def write(self, path: str, content: bytes) -> None:
        with self._lock:
            self._zip.writestr(self._new_entry(path), content, compresslevel=1)

    def checksums(self) -> dict[str, int]:
        """The CRC-32 of each file so far."""
        return {entry.filename: entry.CRC for entry in self._zip.infolist()}

    def scratch(self) -> IO[bytes]:
        """A file to gather part of a large one in. It goes with the archive."""
        return self._open.enter_context(TemporaryFile())

    def keep_open(self, helper: AbstractContextManager[Helper]) -> Helper:
        """Until the archive is closed."""
        return self._open.enter_context(helper)

    def join(self, path: str, parts: Sequence[str | IO[bytes]]) -> None:
        with self._lock, self._zip.open(self._new_entry(path), "w", force_zip64=True) as target:
            for part in parts:
                if isinstance(part, str):
                    target.write(part.encode())
                else:
                    part.seek(0)
                    shutil.copyfileobj(part, target)

    def _new_entry(self, path: str) -> zipfile.ZipInfo:
        if path in self._zip.NameToInfo:
            raise BadInput(f"Two files of the export would be called {path!r}: choose another format.")
        method = zipfile.ZIP_STORED if is_image_name(path) else zipfile.ZIP_DEFLATED
        entry = zipfile.ZipInfo(path, self._time)
        entry.external_attr, entry.compress_type = 0o644 << 16, method
        return entry


def append_json(items: IO[bytes], text: str) -> None:
    """Adds a line to the inside of a JSON list."""
    items.write(b",\n" * bool(items.tell()) + text.encode())
