"""What every predictor takes and gives."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from hashlib import blake2b

import numpy as np

from fewmask_ml.catalogue import Slot
from fewmask_ml.geometry import Box, Point, Window
from fewmask_ml.masks import Patch, Pixels
from fewmask_ml.pool import Sample


@dataclass(frozen=True)
class Picture:
    key: str
    """Names the content. Embeddings are cached under it, and then `load` is not called."""
    width: int
    height: int
    load: Callable[[], Pixels] = field(compare=False)

    @classmethod
    def of_array(cls, pixels: Pixels) -> "Picture":
        key = f"{pixels.shape}{blake2b(np.ascontiguousarray(pixels).data).hexdigest()}"
        return cls(key, pixels.shape[1], pixels.shape[0], lambda: pixels)

    @classmethod
    def of_sample(cls, sample: Sample) -> "Picture":
        """Loads the pixels once at most, and holds them as long as the picture lives."""
        picture = sample.picture or cls(sample.key, sample.width, sample.height, sample.load)
        return replace(picture, load=cache(sample.load))

    def cropped(self, window: Window) -> "Picture":
        key = f"{self.key}@{tuple(window)}"
        return Picture(key, window.width, window.height, lambda: self.load()[window.slices])


@dataclass(frozen=True)
class Prompt:
    """One object. Its box and points have passed `clip_box` and `check_point`."""

    box: Box | None = None
    points: Sequence[Point] = ()
    """In the order clicked."""
    mask: Patch | None = None
    """The mask that the last point corrects."""


@dataclass(frozen=True)
class Prediction:
    mask: Patch
    """Trimmed, so that its window is its box. May be empty."""
    score: float
    """Confidence, from 0 to 1."""
    class_id: int | None
    """None where the model knows no classes and the caller named none."""


class Predictor(ABC):
    """Keeps no current image, only bounded caches. Call it from one thread at a time."""

    slots: tuple[Slot, ...]

    @abstractmethod
    def predict(
        self, picture: Picture, prompts: Sequence[Prompt] = (), class_id: int | None = None
    ) -> list[Prediction]:
        """One prediction a prompt, in order. With no prompts, every object found (of `class_id`, if given).

        Raises `InvalidPrompt` for a request that this model cannot answer.
        """

    def looks(self, picture: Picture) -> int:
        """How many tiles it must look at to find every object."""
        return 1

    def prepare(self, picture: Picture) -> None:  # noqa: B027
        """Does the per-image work ahead of the first prompt, if any. May run beside `predict`."""
