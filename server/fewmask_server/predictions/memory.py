"""Keeps a process that runs models lean."""

import atexit
import ctypes
import gc
import mmap
import platform
import sys
import time
from collections.abc import Callable
from pathlib import Path

from fewmask_server.settings import MEGABYTE

_WORTH_TRIMMING = 64 * MEGABYTE


def import_for_good(import_libraries: Callable[[], object]) -> None:
    """Torch and its companions make nearly a million lasting objects, which this hides from the collector.

    It would otherwise search them again and again, and hold up every thread each time.
    """
    # After torch there may be a network, and one that is hidden is never freed.
    if "torch" in sys.modules:
        return
    gc.disable()
    try:
        import_libraries()
        # Imports leave tracebacks behind, which would keep the caller's variables for ever.
        gc.collect()
        gc.freeze()
        # Or Triton would list them all as leaks when the process ends.
        atexit.register(gc.unfreeze)
    finally:
        gc.enable()


class Trimmer:
    """glibc keeps what each thread has freed: hundreds of MB, after a compilation or stock SAM's encoder."""

    def __init__(self) -> None:
        self._glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
        self._after_last = 0
        self._asked = (time.monotonic(), time.process_time())

    def trim(self) -> None:
        if self._glibc:
            self._glibc.malloc_trim(0)
            self._after_last = _resident_bytes()

    def trim_if_grown(self) -> None:
        """A tuned model's few buffers stay, so its answers never wait for fresh pages.

        Nothing is trimmed while a network runs, which would only have to fault the pages in again.
        """
        (then, used), self._asked = self._asked, (time.monotonic(), time.process_time())
        is_idle = self._asked[1] - used < (self._asked[0] - then) / 2
        if self._glibc and is_idle and _resident_bytes() > self._after_last + _WORTH_TRIMMING:
            self.trim()


def _resident_bytes() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE
