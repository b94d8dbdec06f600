"""A mask file as runs down its columns. Time and memory follow the runs, and not the pixels."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from fewmask_ml.runlength import Rle, Runs, pack


@dataclass(frozen=True)
class ValueRuns:
    """Every column starts a run. Negative values mark no object."""

    height: int
    width: int
    starts: Runs
    values: Runs
    palette: Mapping[int, int] = field(default_factory=dict)
    """Each value's colour, where the values are indexes."""
    lossy: bool = False
    """Its values are only close to those that were meant."""
    deep: bool = False
    """It was saved with more than 8 bits."""

    @classmethod
    def of(cls, pixels: NDArray[Any]) -> Self:
        height, width = pixels.shape
        changes = np.ones(pixels.shape, bool)
        np.not_equal(pixels[1:], pixels[:-1], out=changes[1:])
        y, x = np.divmod(np.flatnonzero(changes), width)
        starts = np.sort(x * height + y)
        return cls(height, width, starts, pixels[starts % height, starts // height].astype(np.int64))

    @property
    def ends(self) -> Runs:
        return np.append(self.starts[1:], self.height * self.width)

    def pixels(self) -> NDArray[np.int32]:
        return np.repeat(self.values.astype(np.int32), self.ends - self.starts).reshape(-1, self.height).T

    def areas(self) -> dict[int, int]:
        values, places = np.unique(self.values, return_inverse=True)
        areas = np.bincount(places, self.ends - self.starts).astype(int)
        return dict(zip(values.tolist(), areas.tolist(), strict=True))

    def at(self, positions: Runs) -> Runs:
        return self.values[np.searchsorted(self.starts, positions, "right") - 1]

    def on_edge(self) -> Runs:
        """The values at some places all round the picture's edge."""
        x, y = np.linspace(0, [self.width - 1, self.height - 1], 16).astype(int).T
        return self.at(np.concatenate([y, y + x[-1] * self.height, x * self.height, x * self.height + y[-1]]))

    def with_values(self, values: Runs) -> Self:
        """Neighbours that became equal become one run."""
        kept = (np.diff(values, prepend=values[0]) != 0) | (self.starts % self.height == 0)
        return replace(self, starts=self.starts[kept], values=values[kept])

    def mapped(self, table: Mapping[int, int]) -> Self:
        values, places = np.unique(self.values, return_inverse=True)
        return self.with_values(np.array([table[value] for value in values.tolist()])[places])

    def regions(self) -> Runs:
        """For each run, the first run of its 8-connected region. For a negative value, -1."""
        marked = np.flatnonzero(self.values >= 0)
        marked = marked[np.argsort(self.values[marked], kind="stable")]
        # With a gap below each column and a sheet for each value, one sorted list holds all neighbours.
        column = self.height + 1
        shift = self.starts[marked] // self.height + self.values[marked] * column * (self.width + 2)
        starts, ends = self.starts[marked] + shift, self.ends[marked] + shift
        links = []
        for step in (column, -column):
            first = np.searchsorted(ends, starts + step).clip(max=len(starts) - 1)
            touches = (ends[first] >= starts + step) & (starts[first] <= ends + step)
            links.append(np.stack([marked[touches], marked[first[touches]]]))
        roots, pairs = np.arange(len(self.starts)), np.concatenate(links, axis=1)
        while (pairs := pairs[:, pairs[0] != pairs[1]]).size:
            np.minimum.at(roots, pairs.max(0), pairs.min(0))
            while not np.array_equal(higher := roots[roots], roots):
                roots = higher
            pairs = roots[pairs]
        return np.where(self.values >= 0, roots, -1)

    def parted_by(self, numbers: Self) -> tuple[Self, Runs]:
        """Its runs, cut where a mask of objects' numbers changes, and the group of each."""
        starts = np.union1d(self.starts, numbers.starts)
        runs, own = replace(self, starts=starts, values=self.at(starts)), numbers.at(starts)
        by_number = (runs.values << 26) + own + len(starts)
        return runs, np.where((own < 0) | (runs.values < 0), runs.regions(), by_number)

    def masks(self, groups: Runs) -> Iterator[tuple[int, Rle]]:
        """The first value and the mask of each group of runs, but for those with a negative number."""
        order, ends, size = np.flatnonzero(groups >= 0), self.ends, self.height * self.width
        order = order[np.argsort(groups[order], kind="stable")]
        for own in np.split(order, np.flatnonzero(np.diff(groups[order])) + 1) if order.size else ():
            edges = np.setxor1d(self.starts[own], ends[own], assume_unique=True)
            runs = np.diff(np.concatenate(([0], edges[edges < size], [size])))
            yield int(self.values[own[0]]), pack(runs, self.height, self.width)

    def mask_where(self, chosen: NDArray[np.bool_]) -> Rle | None:
        return next((rle for _, rle in self.masks(np.where(chosen, 0, -1))), None)
