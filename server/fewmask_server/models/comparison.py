"""Two models' scores on the same images, and how much of their difference may be luck."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from statistics import fmean, stdev

MOST_BAD_LUCK = 0.03
"""However few the images, a loss greater than this is never put down to chance."""


@dataclass(frozen=True)
class Comparison:
    ours: Mapping[str, float]
    theirs: Mapping[str, float]
    """On the same images; empty where there is no rival."""

    def __bool__(self) -> bool:
        return bool(self.ours)

    @property
    def our_mean(self) -> float | None:
        return fmean(self.ours.values()) if self.ours else None

    @property
    def their_mean(self) -> float | None:
        return fmean(self.theirs.values()) if self.theirs else None

    @property
    def lead(self) -> float:
        return (self.our_mean or 0.0) - (self.their_mean or 0.0)

    @property
    def standard_error(self) -> float:
        """Of the lead. It is taken image by image, so an image that is hard for both adds nothing."""
        leads = [self.ours[key] - theirs for key, theirs in self.theirs.items()]
        return stdev(leads) / math.sqrt(len(leads)) if len(leads) > 1 else math.inf

    def within_chance(self, standard_errors: float) -> bool:
        """It is behind, but by so little that other images could well have put it ahead."""
        return 0 < -self.lead <= min(standard_errors * self.standard_error, MOST_BAD_LUCK)

    def in_words(self, rival: str, images: str) -> str:
        count = f"{len(self.ours)} {images}{'' if len(self.ours) == 1 else 's'}"
        against = "" if self.their_mean is None else f" against {self.their_mean * 100:.1f} for {rival}"
        return f"IoU {(self.our_mean or 0) * 100:.1f}{against}, on {count}"
