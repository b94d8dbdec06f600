"""The order in which chips are trained on. It follows from the seed and the step, so a run can resume."""

from collections.abc import Sequence

import numpy as np

from fewmask_ml.dense.chips import Chip, Chips
from fewmask_ml.pool import Sample
from fewmask_ml.training.loop import Step

# Chips are shuffled within blocks that fit the cache, so that an image is decoded once a pass at most.
_BLOCK = 512


class Stream:
    """Endless shuffled passes over some samples' chips."""

    def __init__(self, chips: Chips, samples: Sequence[Sample], seed: int) -> None:
        self._chips, self._samples, self._seed = chips, samples, seed
        self._counts = np.array([chips.count(sample) for sample in samples], int)
        self._length = int(self._counts.sum())
        self._pass, self._order = -1, np.zeros((0, 2), int)

    def __len__(self) -> int:
        return self._length

    def at(self, position: int) -> Chip:
        number, place = divmod(position, len(self))
        if number != self._pass:
            self._pass, self._order = number, self._shuffled(number)
        sample, index = self._order[place].tolist()
        chip: Chip = self._chips.of(self._samples[sample])[index]
        return chip

    def take(self, step: Step, count: int) -> list[Chip]:
        return [self.at(step.index * count + offset) for offset in range(count)]

    def _shuffled(self, number: int) -> np.ndarray:
        rng = np.random.default_rng([self._seed, number])
        samples = rng.permutation(len(self._samples))
        counts = self._counts[samples]
        places = np.arange(len(self))
        chips = places - np.repeat(np.cumsum(counts) - counts, counts)
        order = np.lexsort((rng.random(len(self)), places // _BLOCK))
        return np.stack([np.repeat(samples, counts), chips], 1)[order]


def split_batch(batch_size: int, masked: Stream, weak: Stream, least_share: float) -> tuple[int, int]:
    """How many chips of a batch have masks, and how many weak labels. Masks get their own share at least."""
    # Batch norm needs two, whatever memory allows.
    batch_size = max(batch_size, 2)
    if not len(weak) or least_share == 1:
        return batch_size, 0
    if not len(masked) or least_share == 0:
        return 0, batch_size
    share = max(least_share, len(masked) / (len(masked) + len(weak)))
    count = min(max(round(batch_size * share), 1), batch_size - 1)
    return count, batch_size - count
