"""Says which objects on the pages of a label volume or a mask stack are one structure."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import count

import numpy as np
from numpy.typing import NDArray
from pycocotools import mask as coco_mask

from fewmask_ml import layers
from fewmask_server.exchange.importing.reading import Contribution, Reading
from fewmask_server.exchange.labels import Mark

_Piece = tuple[int, int]
"""A page's place among its file's, and an object's on that page."""
_Link = tuple[_Piece, _Piece]


def find_tracks(reading: Reading) -> None:
    """Fills in the `tracks` of each page, numbered through all the files of a sequence."""
    files: dict[tuple[str, str], list[Contribution]] = defaultdict(list)
    for parts in reading.parts.values():
        for part in parts:
            if part.page and part.drawing_key and part.classes:
                files[part.page.sequence, part.file.shown].append(part)
    counters: dict[str, Iterator[int]] = defaultdict(lambda: count(1))
    for (sequence, _), pages in sorted(files.items()):
        reading.progress(0, 1)
        pages.sort(key=lambda part: part.page.position if part.page else 0)
        numbers: dict[Hashable, int] = defaultdict(counters[sequence].__next__)
        for part, structures in zip(pages, _structures(reading, pages), strict=False):
            part.tracks = [numbers[structure] for structure in structures]


def _structures(reading: Reading, pages: Sequence[Contribution]) -> Sequence[Sequence[Hashable]]:
    """For each object of each page. Nothing where each page numbers its objects afresh."""
    links, sizes, before = list[_Link](), [], list[Mark]()
    for place, part in enumerate(pages):
        marks, earlier = reading.drawing(part).marks, pages[place - 1].page
        if earlier and part.page and earlier.position + 1 == part.page.position:
            links += [((place - 1, old), (place, new)) for old, new in _overlapping(before, marks)]
        sizes.append(len(before := marks))
    if any(part.numbers for part in pages):
        numbers = [part.numbers for part in pages]
        return numbers if _keep_their_numbers(numbers, links) else []
    roots: dict[_Piece, _Piece] = {}

    def root(piece: _Piece) -> _Piece:
        while piece in roots:
            roots[piece] = roots.get(roots[piece], roots[piece])
            piece = roots[piece]
        return piece

    for first, second in links:
        if (old := root(first)) != (new := root(second)):
            roots[max(old, new)] = min(old, new)
    return [[root((place, index)) for index in range(size)] for place, size in enumerate(sizes)]


def _overlapping(before: Sequence[Mark], after: Sequence[Mark]) -> list[tuple[int, int]]:
    """Between thick slices a thin wall may move clear of itself, so boxes count for what is left over."""
    olds, news = ([mark.mask for mark in side if mark.mask] for side in (before, after))
    if not (olds and news):
        return []

    def alike(shares: NDArray[np.float64]) -> list[tuple[int, int]]:
        return [
            (old, new) for old, new in np.argwhere(shares).tolist() if before[old].label == after[new].label
        ]

    links = alike(layers.overlaps(olds, news))
    near = coco_mask.iou(coco_mask.toBbox(olds), coco_mask.toBbox(news), [0] * len(news))
    near[[old for old, _ in links]] = near[:, [new for _, new in links]] = 0
    return links + alike(near)


def _keep_their_numbers(numbers: Sequence[Sequence[int]], links: Sequence[_Link]) -> bool:
    """Whether most objects that go on from the page before lie on their own number there."""
    kept = {new for old, new in links if numbers[old[0]][old[1]] == numbers[new[0]][new[1]]}
    return 4 * len(kept) >= 3 * len({new for _, new in links})
