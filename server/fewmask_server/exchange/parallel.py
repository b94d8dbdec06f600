"""Threads for work that decoders and the file store do outside the interpreter's lock."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# One more than the cores, since some are always waiting for the disk. Each may hold a whole picture.
THREADS = min((os.cpu_count() or 1) + 1, 6)
_AHEAD = 64


def map_ahead(function: Callable[[Item], Result], items: Iterable[Item]) -> Generator[Result, None, None]:
    """Like `map`, in order, but working a bounded way ahead of its consumer."""
    pool = ThreadPoolExecutor(THREADS)
    running: deque[Future[Result]] = deque()
    try:
        for item in items:
            running.append(pool.submit(function, item))
            if len(running) > _AHEAD:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
