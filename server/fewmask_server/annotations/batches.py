"""Parts work on many images' labels into transactions that are short, however crowded the images are."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")

_MOST_OBJECTS = 5000


def in_batches(
    items: Iterable[Item], objects_of: Callable[[Item], int], most_items: int
) -> Iterator[list[Item]]:
    batch: list[Item] = []
    objects = 0
    for item in items:
        batch.append(item)
        objects += objects_of(item)
        if len(batch) == most_items or objects >= _MOST_OBJECTS:
            yield batch
            batch, objects = [], 0
    if batch:
        yield batch
