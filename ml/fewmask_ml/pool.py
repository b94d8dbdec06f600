"""What training and scoring take: images with their masks, boxes and points."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from fewmask_ml.geometry import Box, Point, Window, pixel_box
from fewmask_ml.masks import Pixels, Rle, bounding_box

if TYPE_CHECKING:
    from fewmask_ml.inference import Picture


@dataclass(frozen=True)
class LabelledObject:
    """One object as a person labelled it. With no mask, its box or points are a weak label."""

    class_id: int
    box: Box | None = None
    points: Sequence[Point] = ()
    mask: Rle | None = None
    """A confirmed mask, never a suggested one."""
    made_by: str | None = None
    """The model whose outline this is. Comparisons with that model leave the mask out."""


@dataclass(frozen=True)
class Sample:
    key: str
    """Names the image's content, for caches and for the record of what a model saw."""
    width: int
    height: int
    load: Callable[[], Pixels]
    """Called whenever the pixels are needed, so that a pool may be larger than memory."""
    objects: Sequence[LabelledObject] = ()
    """Later ones lie on top."""
    complete: bool = False
    """Every object is marked, so the rest is background. With `regions`, that holds only inside them."""
    ignore: Rle | None = None
    """Pixels that no loss or metric counts."""
    regions: Sequence[Window] = ()
    """The finished parts of an image that is not finished all over. Beyond them only objects are known."""
    picture: "Picture | None" = None
    """What predictors are given, where the same content may be shown in several ways."""

    @property
    def has_masks(self) -> bool:
        return any(labelled.mask for labelled in self.objects)

    @property
    def fully_masked(self) -> bool:
        """Each finished pixel's label is known. A complete image with no objects is a true negative."""
        return self.complete and all(each.mask or not self.in_regions(each) for each in self.objects)

    def in_regions(self, labelled: LabelledObject) -> bool:
        """Whether its box, or else its click, reaches into one. With no regions, every object does."""
        if not self.regions:
            return True
        box = (labelled.mask and bounding_box(labelled.mask)) or labelled.box
        places = [box] if box else [pixel_box(point) for point in labelled.points if point.positive]
        return any(Window.covering(place).overlap(region) for place in places for region in self.regions)


@dataclass(frozen=True)
class Pool:
    samples: Sequence[Sample]
    class_ids: Sequence[int]
    """A model's channels follow this order."""
    held_out: Sequence[Sample] = ()
    """Never trained on. A method may use them to choose a checkpoint."""
