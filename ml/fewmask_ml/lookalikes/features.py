"""A picture as the frozen encoders see it, at a scale that suits the examples."""

import math
from collections.abc import Generator, Sequence
from functools import cache
from statistics import median
from typing import NamedTuple

import cv2
import numpy as np
import torch

from fewmask_ml.errors import InvalidPrompt
from fewmask_ml.geometry import Box, Window
from fewmask_ml.inference import Picture
from fewmask_ml.inference.windows import tiles
from fewmask_ml.masks import Pixels
from fewmask_ml.methods.finder.encoding import Encoded, TileEncoder, levelled
from fewmask_ml.models.frozen import CHANNELS, SIZE

CELL = 16
MOST_TILES = 36
_TILE_CELLS, _STEP_CELLS = SIZE // CELL, SIZE // CELL * 7 // 8
# An example's size once scaled: the one that works best, and the least that works at all.
_WANTED_SIZE, _LEAST_SIZE = 26, 9
# Only the least size is worth more tiles than these.
_QUICK_TILES = 4


class Grid(NamedTuple):
    """The scaled picture, in cells. Few grids are possible, so other examples mostly find theirs encoded."""

    columns: int
    rows: int

    @property
    def size(self) -> tuple[int, int]:
        return self.columns * CELL, self.rows * CELL

    def tiles(self) -> list[tuple[Window, Window]]:
        return tiles(Window(0, 0, self.columns, self.rows), _TILE_CELLS)


def choose_grid(width: int, height: int, examples: Sequence[Box]) -> Grid:
    size = median(math.sqrt((x1 - x0) * (y1 - y0)) for x0, y0, x1, y1 in examples)

    def spanning(count: int) -> tuple[Grid, float]:
        scale = (_TILE_CELLS + _STEP_CELLS * (count - 1)) / max(width, height)
        return Grid(max(round(width * scale), 1), max(round(height * scale), 1)), size * scale * CELL

    for count in range(1, MOST_TILES + 1):
        (grid, scaled), (finer, _) = spanning(count), spanning(count + 1)
        if len(grid.tiles()) > MOST_TILES:
            break
        if scaled >= (_WANTED_SIZE if len(finer.tiles()) <= _QUICK_TILES else _LEAST_SIZE):
            return grid
    raise InvalidPrompt(
        f"The examples, about {size:.0f} pixels across, are too small to search {width} x {height} pixels "
        "for. Zoom in, or give a smaller `view`."
    )


def encode_picture(encoder: TileEncoder, picture: Picture, grid: Grid) -> Generator[None, None, Encoded]:
    """The tiles' maps, joined into maps of the whole grid, on the CPU. It yields after each tile."""
    width, height = grid.size

    @cache
    def scaled() -> Pixels:
        method = cv2.INTER_AREA if picture.width > width else cv2.INTER_CUBIC
        pixels = levelled(np.asarray(cv2.resize(picture.load(), grid.size, interpolation=method), np.uint8))
        return np.pad(pixels, ((0, max(SIZE - height, 0)), (0, max(SIZE - width, 0)), (0, 0)), "symmetric")

    padded = Picture(f"{picture.key}/{grid}", max(width, SIZE), max(height, SIZE), scaled)
    whole = Encoded(
        torch.empty(height, width, 3, dtype=torch.uint8),
        *(
            torch.empty(height // stride, width // stride, channels, dtype=torch.int8)
            for stride, channels in zip((4, 8, 16), CHANNELS, strict=True)
        ),
    )
    for cells, own in grid.tiles():
        x, y = cells.x0 * CELL, cells.y0 * CELL
        for joined, part in zip(
            whole, encoder.tile(padded, Window(x, y, x + SIZE, y + SIZE), scaled), strict=True
        ):
            per_cell = len(part) // _TILE_CELLS
            source, target = (Window(*(each * per_cell for each in w)) for w in (own.relative_to(cells), own))
            joined[target.slices] = part[source.slices]
        yield
    return whole
