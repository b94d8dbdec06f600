"""What the values of a set of mask files mean. One file cannot say: 255 is an object here, ignored there."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from fewmask_ml.mask_files.runs import ValueRuns
from fewmask_ml.mask_files.values import COLOUR, NEAR, WHITE, distance

BACKGROUND, IGNORED = -1, -2
Kind = Literal["binary", "classes", "instances"]
Choice = int | Literal["none"] | None

# Where no file has black: the low end of Matplotlib's default colours, or else the white of paper.
_BACKDROPS = (COLOUR + 0x440154, 255)
_JUDGED_FILES = 50
_INVERTED = "The masks are mostly object, edges too: give --background {} if inverted, else --background 0."
_MOSTLY_WHITE = "Most of what the masks mark is {0}, perhaps a class: give --ignore none or --ignore {0}."
_NUMBERED = "The masks may number objects or classes: give --masks instances or --masks classes."


@dataclass(frozen=True)
class Meanings:
    kind: Kind
    table: dict[int, int]
    """Each value to `BACKGROUND`, `IGNORED`, or the value that it counts as."""
    by_colour: bool = False
    doubt: str | None = None
    """Another reading fits as well: the cause, and the option that settles it."""

    def of(self, runs: ValueRuns) -> ValueRuns:
        return (runs.mapped(runs.palette) if self.by_colour and runs.palette else runs).mapped(self.table)


class Survey:
    """Looks at every file of a set, and says what the values mean by where their area is."""

    def __init__(self, files: Iterable[ValueRuns]) -> None:
        self._files: list[dict[int, int]] = []
        self._edge: Counter[int] = Counter()
        self._exact: set[int] = set()
        self._deep, palettes, pieces = True, [], list[Counter[int]]()
        for runs in files:
            self._files.append(areas := runs.areas())
            palettes.append(runs.palette)
            self._exact.update([] if runs.lossy else [*areas, *runs.palette.values()])
            self._deep &= runs.deep
            self._edge.update(runs.on_edge().tolist())
            if len(areas) > 3 and len(pieces) < _JUDGED_FILES:
                pieces.append(Counter(runs.values[np.unique(runs.regions())].tolist()))
        self._pieces = [count for each in pieces for value, count in each.items() if value]
        # Where one colour has several indexes, each file has numbered its own.
        indexes = {pair for palette in palettes for pair in palette.items()}
        self._by_colour = len({colour for _, colour in indexes}) < len(indexes) > len(dict(indexes))
        for palette, areas in zip(palettes, self._files, strict=True) if self._by_colour else ():
            areas |= {colour: areas.pop(index) for index, colour in palette.items()}
        self._total = Counter[int]()
        for areas in self._files:
            self._total.update(areas)

    def meanings(
        self,
        background: Choice = None,
        ignore: Choice = None,
        kind: Literal["classes", "instances"] | None = None,
        named: Collection[int] = (),
    ) -> Meanings:
        """`named` values are known to be classes."""
        table, doubt = self._table(background, ignore, drop_strays=kind is None and ignore is None), None
        marked = [{table[value] for value in areas if table[value] >= 0} for areas in self._files]
        area = Counter[int]()
        for value, size in self._total.items():
            area[table[value]] += size
        unmarked = area.pop(BACKGROUND, 0) + area.pop(IGNORED, 0)
        colours = [value for value in area if value >= COLOUR]
        is_one = max(map(len, marked)) <= 1 >= len(colours) and area.keys() <= {0, 1, *WHITE, *colours}
        if is_one and background != "none":
            edge = sum(count for value, count in self._edge.items() if table.get(value, 0) >= 0)
            if background is None and edge > 0.9 * self._edge.total() and area.total() > unmarked:
                doubt = _INVERTED.format(min(max(area), 65535))
            return Meanings(
                "instances" if kind == "instances" and 1 in area else "binary", table, self._by_colour, doubt
            )
        # Among shades or colours, white is one more class. Among objects' numbers, it is one more object.
        are_shades = all(high - low >= NEAR for low, high in pairwise(sorted({0, *area})))
        if (
            (white := max(area, default=0)) in WHITE
            and ignore is None
            and not (are_shades or white - 1 in area)
        ):
            table = {value: IGNORED if meant == white else meant for value, meant in table.items()}
            marked = [values - {white} for values in marked]
            doubt = _MOSTLY_WHITE.format(white) if area.pop(white) > area.total() else None
        signs = (
            self._signs_of_objects(marked) if not kind and background != "none" and area.keys() - named else 0
        )
        kind = kind or ("instances" if signs > 1 else "classes")
        return Meanings(kind, table, self._by_colour, _NUMBERED if signs == 1 else doubt)

    def _table(self, background: Choice, ignore: Choice, *, drop_strays: bool) -> dict[int, int]:
        total = self._total
        table = {value: value for value in total.keys() & self._exact}
        for value in sorted(total.keys() - table):  # JPEG gives one colour another value in each file.
            table[value] = next((known for known in table.values() if distance(value, known) <= 20), value)
        if background is None and 0 not in total and max(total) >= COLOUR:
            near = (value for each in _BACKDROPS for value in table.values() if distance(value, each) <= 8)
            background = next(near, None)
        # A few grey pixels in black and white masks. One clear shade, or a 1 that is alone, is no stray.
        greys = [value for value in total if 0 < value < 255]
        strays = {v: 255 * (v > 127) for v in greys if len(greys) > 3 or min(v, 255 - v) < NEAR}
        if 2 * sum(areas.get(1, 0) for areas in self._files if len(areas) <= 2) > total[1]:
            strays.pop(1, None)
        most = min(total[0], total[255]) / (4 if len(strays) > 2 and max(strays) < NEAR else 20)
        are_few = sum(total[value] for value in strays) < most
        table |= strays if drop_strays and are_few else {}
        unmarked = {background or 0: BACKGROUND, ignore: IGNORED}
        return {value: unmarked.get(meant, meant) for value, meant in table.items()}

    def _signs_of_objects(self, marked: list[set[int]]) -> int:
        """Objects are each in one piece, and are counted from 1 in each file or have numbers of their own."""
        counts = [len(each) for each in marked if each]
        if 2 * self._pieces.count(1) <= len(self._pieces) or max(counts, default=0) < 3:
            return 0
        are_counted = all(len(each) > 0.8 * max(each) for each in marked if each)
        vary = are_counted and len(set(counts)) > 1
        are_own = len(counts) > 1 and len(set[int]().union(*marked)) >= max(8, 0.8 * sum(counts))
        are_many = max(counts) >= 8 and (vary or (are_counted and len(counts) == 1))
        signs = vary + (vary and len(set(counts)) > 3) + are_own + are_many + 2 * (max(counts) > 40)
        return signs + (signs > 0 and self._deep)
