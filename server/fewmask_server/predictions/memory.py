"""Gives freed memory back to the system.

glibc keeps what each thread has freed, which after a compilation or stock SAM's encoder is hundreds of MB.
"""

import ctypes
import mmap
import platform
from pathlib import Path

from fewmask_server.settings import MEGABYTE

_WORTH_TRIMMING = 64 * MEGABYTE


class Trimmer:
    def __init__(self) -> None:
        self._glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
        self._after_last = 0

    def trim(self) -> None:
        if self._glibc:
            self._glibc.malloc_trim(0)
            self._after_last = _resident_bytes()

    def trim_if_grown(self) -> None:
        """A tuned model's few buffers stay, so its answers never wait for fresh pages."""
        if self._glibc and _resident_bytes() > self._after_last + _WORTH_TRIMMING:
            self.trim()


def _resident_bytes() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE
