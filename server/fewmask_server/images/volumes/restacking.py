"""Turns a volume that comes and goes a plane at a time, in memory that does not grow with it."""

from collections.abc import Generator, Iterable
from itertools import chain, islice
from tempfile import TemporaryFile

import numpy as np

from fewmask_server.images.volumes.grid import Turn
from fewmask_server.images.windowing import Pixels

SLAB_BYTES = 16_000_000


def restacked(planes: Iterable[Pixels], turn: Turn) -> Generator[Pixels]:
    """The planes of the turned volume. Unless those are its own in their order, it passes through a file."""
    if turn.axes[2] == 2 and not turn.flipped[2]:
        yield from (np.ascontiguousarray(turn.of_block(plane[None])[0]) for plane in planes)
        return
    with TemporaryFile() as file:
        slabs, rest = list[tuple[int, tuple[int, ...]]](), iter(planes)
        for first in rest:
            slab = turn.of_block(np.stack([*chain([first], islice(rest, SLAB_BYTES // first.nbytes))]))
            slabs.append((file.tell(), slab.shape))
            file.write(np.ascontiguousarray(slab).data)

        def piece(start: int, shape: tuple[int, ...], index: int) -> Pixels:
            pixels = np.empty(shape[1:], slab.dtype)
            file.seek(start + index * pixels.nbytes)
            file.readinto(pixels.data)
            return pixels

        along = turn.axes.index(2)
        slabs = slabs[::-1] if turn.flipped[along] else slabs
        if along == 2:
            yield from (piece(start, shape, index) for start, shape in slabs for index in range(shape[0]))
        else:
            for index in range(len(slab)):
                yield np.concatenate([piece(start, shape, index) for start, shape in slabs], 1 - along)
