"""What the values of a set of mask files mean. One file cannot say: 255 is an object here, ignored there."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass
from itertools import count, pairwise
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
_SPECK = 8
_MOST_CLASSES = 40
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
    could_be_objects: bool = False
    """Nothing speaks for it, but a few classes that are each in one piece look no different."""

    def of(self, runs: ValueRuns) -> ValueRuns:
        return (runs.mapped(runs.palette) if self.by_colour and runs.palette else runs).mapped(self.table)


class Survey:
    """Looks at every file of a set, and says what the values mean by where their area is."""

    def __init__(
        self, pages: Iterable[ValueRuns], files: Iterable[Hashable] | None = None, *, is_anatomy: bool = False
    ) -> None:
        """`files` says which each page is in, where some have several: a stack's objects are counted through
        all of it. With `is_anatomy` they are label volumes, whose organs are numbered much as objects are."""
        self._is_anatomy = is_anatomy
        by_file: dict[Hashable, Counter[int]] = defaultdict(Counter)
        own_palettes: dict[Hashable, dict[int, int]] = defaultdict(dict)
        self._edge: Counter[int] = Counter()
        self._exact: set[int] = set()
        self._deep, pieces = True, list[Counter[int]]()
        for runs, file in zip(pages, count() if files is None else files, strict=False):
            by_file[file].update(areas := runs.areas())
            own_palettes[file].update(runs.palette)
            self._exact.update([] if runs.lossy else [*areas, *runs.palette.values()])
            self._deep &= runs.deep
            self._edge.update(runs.on_edge().tolist())
            if len(areas) > 2 and len(pieces) < _JUDGED_FILES:
                pieces.append(Counter(runs.values[np.unique(runs.regions())].tolist()))
        self._files, palettes = list(map(dict, by_file.values())), list(own_palettes.values())
        self._pieces = [number for each in pieces for value, number in each.items() if value]
        # Where one colour has several indexes, each file has numbered its own.
        indexes = {pair for palette in palettes for pair in palette.items()}
        self._by_colour = len({colour for _, colour in indexes}) < len(indexes) > len(dict(indexes))
        for palette, areas in zip(palettes, self._files, strict=True) if self._by_colour else ():
            areas |= {colour: areas.pop(index) for index, colour in palette.items()}
        self._black = [index for index, colour in indexes if not (colour or self._by_colour)]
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
            edge = sum(size for value, size in self._edge.items() if table.get(value, 0) >= 0)
            if background is None and edge > 0.75 * self._edge.total() and area.total() > unmarked:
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
        is_open = not kind and background != "none" and area.keys() - named
        signs = self._signs_of_objects(marked) if is_open else None
        kind = kind or ("instances" if signs and signs > 1 else "classes")
        return Meanings(kind, table, self._by_colour, _NUMBERED if signs == 1 else doubt, signs == 0)

    def _table(self, background: Choice, ignore: Choice, *, drop_strays: bool) -> dict[int, int]:
        total = self._total
        table = {value: value for value in total.keys() & self._exact}
        for value in sorted(total.keys() - table):  # JPEG gives one colour another value in each file.
            table[value] = next((known for known in table.values() if distance(value, known) <= 20), value)
        if background is None and 0 not in total and max(total) >= COLOUR:
            near = (value for each in _BACKDROPS for value in table.values() if distance(value, each) <= 8)
            background = next(near, None)
        if background is None:  # A program that makes up a palette may give black any index.
            background = next((index for index in self._black if 2 * total[index] > total.total()), None)
        table |= self._strays() if drop_strays else {}
        unmarked = {background or 0: BACKGROUND, ignore: IGNORED}
        return {value: unmarked.get(meant, meant) for value, meant in table.items()}

    def _strays(self) -> dict[int, int]:
        """A few odd pixels in masks of black and one colour, each with the nearer of those two."""
        total = self._total
        ink = max((value for value in total if value >= COLOUR), key=total.__getitem__, default=255)
        ink = max(255, ink, key=total.__getitem__)
        odd = [value for value in total if value not in (0, ink) and not 255 < value < COLOUR]
        if not odd or distance(0, ink) < 2 * NEAR:
            return {}
        # One clear shade that fills an area is no stray, and neither is a 1 that is alone.
        shades = {value for areas in self._files for value, size in areas.items() if size > _SPECK}
        is_ramp = ink == 255 and sum(value < 255 for value in odd) > 3
        nearest = {value: min((distance(value, each), each) for each in (0, ink)) for value in odd}
        strays = {
            value: meant
            for value, (gap, meant) in nearest.items()
            if gap < NEAR or value not in shades or (is_ramp and value < 255)
        }
        if 2 * sum(areas.get(1, 0) for areas in self._files if len(areas) <= 2) > total[1]:
            strays.pop(1, None)
        most = min(total[0], total[ink]) / (4 if len(strays) > 2 and max(strays) < NEAR else 20)
        return strays if sum(total[value] for value in strays) < most else {}

    def _signs_of_objects(self, marked: list[set[int]]) -> int | None:
        """Objects are each in one piece, and are counted from 1 in each file or have numbers of their own.

        None if these values are not so. Otherwise, how many things speak for objects rather than classes.
        """
        counts = [len(each) for each in marked if each]
        if 2 * self._pieces.count(1) <= len(self._pieces) or (most := max(counts, default=0)) < 2:
            return None
        if self._is_anatomy and most <= _MOST_CLASSES:
            return None
        are_counted = all(len(each) > 0.8 * max(each) for each in marked if each)
        if most < 3:
            return 0 if are_counted else None
        are_own = len(counts) > 1 and len(set[int]().union(*marked)) >= max(8, 0.8 * sum(counts))
        variety = len(set(counts)) * are_counted
        signs = (variety > 1) + (variety > 3) + are_own + 2 * (most > _MOST_CLASSES)
        # Cells or grains are of a size. The parts of a face or a street are not.
        sizes = np.log([size for areas in self._files for value, size in areas.items() if value])
        if self._is_anatomy:
            return 2 if sizes.std() < 1 else 0
        signs += bool(sizes.std() < 1) and most >= (5 if are_counted and not signs else 8)
        return signs + (signs > 0 and self._deep) if signs or are_counted else None
