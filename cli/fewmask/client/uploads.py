"""Sending an import's files, in batches and a few at a time."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import IO, NamedTuple

from fewmask.client.connection import Connection
from fewmask.client.jobs import OnProgress
from fewmask.client.local_files import LocalFile, files_under
from fewmask.errors import ApiError, ClientError
from fewmask_server.exchange.schemas import FileRemark, FileRole

_BATCH_FILES = 500
_BATCH_BYTES = 16 * 1024 * 1024
_PARALLEL_BATCHES = 3


class Batch(NamedTuple):
    role: FileRole
    source: str
    files: list[LocalFile]

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files)


def plan_batches(images: Path, labels: Sequence[Path]) -> list[Batch]:
    """Each file is sent once, also where one of the paths lies inside another."""
    labels = [path for path in labels if path.resolve() != images.resolve()]
    batches = list(_batches("auto", _printable(str(images)), files_under(images, without=labels)))
    if not batches:
        raise ClientError(f"{images} holds no files: name a folder of images, an image or a zip.")
    for path in labels:
        if not (files := files_under(path, without=[images])):
            raise ClientError(f"{path} holds no files: name a folder of labels, a label file or a zip.")
        batches += _batches("labels", _printable(str(path)), files)
    return batches


def send_batches(
    connection: Connection, address: str, batches: Sequence[Batch], on_progress: OnProgress
) -> list[FileRemark]:
    """Returns the files that could not be sent, which do not stop the others."""
    total, done = sum(batch.size for batch in batches) or 1, 0
    unsent: list[FileRemark] = []
    on_progress(0, "Uploading")
    pool = ThreadPoolExecutor(_PARALLEL_BATCHES)
    try:
        results = pool.map(lambda batch: _send(connection, address, batch), batches)
        for batch, remarks in zip(batches, results, strict=True):
            unsent += remarks
            done += batch.size
            on_progress(done / total, "Uploading")
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    return unsent


def _batches(role: FileRole, source: str, files: list[LocalFile]) -> Iterator[Batch]:
    start = size = 0
    for end, file in enumerate(files):
        if end > start and (end - start == _BATCH_FILES or size + file.size > _BATCH_BYTES):
            yield Batch(role, source, files[start:end])
            start, size = end, 0
        size += file.size
    if files:
        yield Batch(role, source, files[start:])


def _send(connection: Connection, address: str, batch: Batch) -> list[FileRemark]:
    unsent = []
    parts: list[tuple[str, tuple[str, bytes | IO[bytes], str]]] = []
    with ExitStack() as opened:
        for file in batch.files:
            name = _printable(file.name)
            try:
                is_large = file.size > _BATCH_BYTES
                content = opened.enter_context(file.path.open("rb")) if is_large else file.path.read_bytes()
            except OSError as error:
                unsent.append(FileRemark(file=name, reason=f"It cannot be read: {error.strerror}."))
            else:
                parts.append(("files", (name, content, "application/octet-stream")))
        try:
            if parts:
                connection.send(
                    "POST", address, params={"role": batch.role, "source": batch.source}, files=parts
                )
        except ApiError as error:
            if error.status != 413 or len(batch.files) > 1:
                raise
            unsent.append(FileRemark(file=name, reason=str(error)))
    return unsent


def _printable(name: str) -> str:
    """A name whose bytes are not UTF-8, as from an old archive, keeps them as escapes."""
    return os.fsencode(name).decode(errors="backslashreplace").replace("\\x", "%")
