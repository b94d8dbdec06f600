"""A version goes on seeing deep images through the windows that it learnt with."""

from collections.abc import Iterable

from fewmask_ml.inference import Picture
from fewmask_ml.pool import Sample
from fewmask_server.images.sources import ImageSource
from fewmask_server.windows.schemas import LearntWindows


def learnt_windows(samples: Iterable[Sample]) -> LearntWindows:
    """Where the project has no window, one that all the samples' sequences share stands in for it."""
    sources = [sample.picture for sample in samples if isinstance(sample.picture, ImageSource)]
    chosen = {source.windows.chosen for source in sources}
    shared = chosen.pop() if len(chosen) == 1 else None
    return LearntWindows(
        project=next((source.windows.project for source in sources), None) or shared,
        sequences={each.sequence_id or 0: each.windows.sequence for each in sources if each.windows.sequence},
    )


def seen_through(learnt: LearntWindows | None, picture: Picture) -> Picture:
    """None, as for stock SAM, leaves it as people see it."""
    return picture.through(learnt) if learnt and isinstance(picture, ImageSource) else picture


def has_another_window(learnt: LearntWindows, sample: Sample) -> bool:
    """Whether a version that learnt from this image would have to learn from it again."""
    source = sample.picture
    if not isinstance(source, ImageSource):
        return False
    then = source.windows._replace(
        sequence=learnt.sequences.get(source.sequence_id or 0), project=learnt.project
    )
    return then.shown != source.windows.shown
