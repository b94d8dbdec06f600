"""Zips, checked from their directory before anything is unpacked. Nothing is ever written to a path."""

import stat
import struct
import zipfile
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import IO, NamedTuple

from fewmask_server.errors import TooLarge
from fewmask_server.exchange.names import suffix
from fewmask_server.images.names import clean_name

GIGABYTE = 1024**3
MAX_EXPANSION = 200
ALWAYS_UNPACKED_BYTES = GIGABYTE
"""Uncompressed masks shrink a thousandfold, so small zips are not held to the ratio."""

_DIRECTORY_BYTES_A_FILE = 400
_ENCRYPTED, _UTF8_NAMES = 0x61, 0x800
# The others' decompressors have no bound on what one read returns.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


class Entry(NamedTuple):
    name: str
    size: int
    open: Callable[[], IO[bytes]]
    problem: str | None


def open_archive(file: IO[bytes], size: int, max_files: int) -> list[Entry]:
    too_many = TooLarge(f"The zip holds more than {max_files:,} files: split it into several.")
    count, directory_bytes = _announced(file, size)
    # Folders count as entries here, so this only spares reading a huge directory.
    if count > 2 * max_files or directory_bytes > max(max_files, 1000) * _DIRECTORY_BYTES_A_FILE:
        raise too_many
    try:
        archive = zipfile.ZipFile(file)
    except (NotImplementedError, UnicodeError) as error:
        raise zipfile.BadZipFile from error
    members = [member for member in archive.infolist() if not member.filename.endswith(("/", "\\"))]
    if len(members) > max_files:
        raise too_many
    unpacked = sum(member.file_size for member in members)
    if unpacked > max(ALWAYS_UNPACKED_BYTES, size * MAX_EXPANSION):
        raise TooLarge(
            f"The zip would unpack to {unpacked / GIGABYTE:,.1f} GB, over {MAX_EXPANSION} times its size:"
            " send its files as a folder instead."
        )
    return [
        Entry(clean_name(_name(member)), member.file_size, partial(archive.open, member), _problem(member))
        for member in members
    ]


def _announced(file: IO[bytes], size: int) -> tuple[int, int]:
    """The number of entries and the directory's size, from the record at the end."""
    file.seek(max(size - 66_000, 0))
    tail = file.read(66_000)
    with suppress(struct.error):
        end = tail.rfind(b"PK\x05\x06")
        if end >= 76 and tail[end - 76 : end - 72] == b"PK\x06\x06":
            count, directory_bytes = struct.unpack_from("<QQ", tail, end - 76 + 32)
            return count, directory_bytes
        if end >= 0:
            count, directory_bytes = struct.unpack_from("<HI", tail, end + 10)
            return count, directory_bytes
    raise zipfile.BadZipFile


def _name(member: zipfile.ZipInfo) -> str:
    if not member.flag_bits & _UTF8_NAMES:
        with suppress(UnicodeError):  # macOS writes UTF-8 names without saying so.
            return member.filename.encode("cp437").decode()
    return member.filename


def _problem(member: zipfile.ZipInfo) -> str | None:
    if member.flag_bits & _ENCRYPTED:
        return "It is encrypted: make the zip again without a password."
    if member.compress_type not in _METHODS:
        return "It is compressed by an unusual method: make the zip again with Deflate."
    if stat.S_ISLNK(member.external_attr >> 16):
        return "It is a link: put the file itself in the zip."
    if suffix(member.filename) == ".zip":
        return "It is a zip inside a zip: send it by itself."
    return None
