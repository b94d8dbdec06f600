"""Finds what looks like a few boxed examples, with no training. Importing this package imports no torch."""

from abc import abstractmethod
from collections.abc import Generator, Sequence
from functools import partial
from pathlib import Path

from fewmask_ml.geometry import Box
from fewmask_ml.inference import Picture, Prediction, Predictor
from fewmask_ml.weights import fetch_weights

DEFAULT_THRESHOLD = 0.5


class Searcher(Predictor):
    @abstractmethod
    def search(
        self, picture: Picture, examples: Sequence[Box], unlike: Sequence[Box], threshold: float
    ) -> Generator[None, None, list[Prediction]]:
        """The examples' masks in order, scored 1, then the look-alikes of `threshold` or more, best first.

        `unlike` are boxes of dismissed finds. It yields after each slow step, so that others can have a turn.
        Raises `InvalidPrompt` where the examples are too small for so large a picture.
        """


def load_searcher(weights_dir: Path | None = None) -> Searcher:
    from fewmask_ml.lookalikes.search import LookAlikes

    return LookAlikes(partial(fetch_weights, weights_dir=weights_dir))
