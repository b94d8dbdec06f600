"""Label volumes and mask stacks, a page for each frame of their sequence."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from fewmask_ml.geometry import Window
from fewmask_ml.mask_files.pixels import read_masks, read_numbers
from fewmask_ml.mask_files.runs import ValueRuns
from fewmask_server.errors import BadInput, TooLarge
from fewmask_server.exchange.importing.label_volumes import label_values
from fewmask_server.exchange.importing.stack_pairing import Target
from fewmask_server.exchange.readers.parsing import require
from fewmask_server.images.frames import refusing_damage
from fewmask_server.images.volumes.grid import Turn
from fewmask_server.images.volumes.restacking import restacked
from fewmask_server.images.volumes.volume import Volume
from fewmask_server.images.windowing import Pixels

MAX_LAYERS = 256

Pages = Iterator[tuple[int, Sequence[ValueRuns]]]
"""A frame's position, and its values: in several layers where segments overlap."""


def volume_pages(labels: Volume, target: Target, *, exact: bool) -> Pages:
    require(labels.channels == 1 or labels.segments, "Its voxels are colours: save each class as a number.")
    # Each is as large as the scan, however small the cropped file is.
    if labels.channels > MAX_LAYERS:
        raise TooLarge(f"It has over {MAX_LAYERS} layers of overlapping segments: save them apart.")
    turn, (x, y, first) = target.placed(labels)
    width, height, count = target.stack.grid.shape
    blank = np.zeros((height, width, labels.channels), np.uint8)

    def layers(values: Pixels) -> list[ValueRuns]:
        return [read_numbers(layer, exact) for layer in np.moveaxis(values, -1, 0)]

    reached = 0
    for position, plane in enumerate(_undamaged(restacked(labels.planes(), turn)), first):
        values = np.atleast_3d(label_values(labels, plane))
        own = Window(x, y, x + values.shape[1], y + values.shape[0])
        whole = blank.astype(values.dtype)
        if 0 <= position < count and (shared := own.overlap(Window(0, 0, width, height))):
            whole[shared.slices] = values[shared.relative_to(own).slices]
        if np.count_nonzero(whole) < np.count_nonzero(values):
            raise BadInput(f"It marks voxels outside {target.stack.name!r}: is it for another volume?")
        if 0 <= position < count:
            yield position, layers(whole)
        reached = position + 1
    empty = layers(blank)
    yield from ((position, empty) for position in range(count) if not first <= position < reached)


def stack_pages(data: bytes, target: Target, max_pixels: int, *, exact: bool) -> Pages:
    """A TIFF does not say where it lies, so it has its voxels in the order of its image's file."""
    stack = target.stack
    turn, count = stack.to_stored.undone(), stack.grid.turned(stack.to_stored).shape[2]
    pages = list(read_masks(data, max_pixels, exact=exact, frames=count))
    if turn == Turn() and len(pages) == len(target.frames) < count:  # The others are in the trash.
        yield from zip(sorted(target.frames), ([page] for page in pages), strict=True)
        return
    require(
        len(pages) == count,
        f"It has {len(pages):,} pages, but {stack.name!r} has {count:,}: give one for each.",
    )
    if turn == Turn():
        yield from enumerate([page] for page in pages)
        return
    width, height, _ = stack.grid.turned(stack.to_stored).shape
    require(
        {(page.width, page.height) for page in pages} == {(width, height)},
        f"Its pages are not {width} x {height} pixels, as in the file {stack.name!r}: save it as NIfTI.",
    )
    palette = {index: colour for page in pages for index, colour in page.palette.items()}
    for position, pixels in enumerate(restacked((page.pixels() for page in pages), turn)):
        runs = replace(ValueRuns.of(pixels), lossy=pages[0].lossy, deep=pages[0].deep)
        yield position, [replace(runs, palette={value: palette[value] for value in runs.areas() if palette})]


def _undamaged(planes: Iterator[Pixels]) -> Iterator[Pixels]:
    with refusing_damage("label volume"):
        yield from planes
