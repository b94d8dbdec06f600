"""What a writer provides."""

import posixpath
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

from fewmask_ml.geometry import Box, Window
from fewmask_ml.masks import Rle, bounding_box
from fewmask_server.annotations.schemas import AnnotatedObject
from fewmask_server.exchange.exporting.archive import Archive
from fewmask_server.exchange.manifest import ManifestClass, Split, ignore_value
from fewmask_server.exchange.schemas import ExportOptions
from fewmask_server.exchange.stacks import Stack
from fewmask_server.images.frames import RawImage


class FramePlace(NamedTuple):
    stack: Stack
    stem: str
    """A name without a suffix that no other sequence has."""
    position: int
    number: int = 0
    """As other programs count frames: in a video, also those that were not taken."""
    following: int | None = None
    """The number of the next frame."""


@dataclass
class Page:
    """One image on its way out. It has only objects that the format can hold."""

    id: int
    file_name: str
    """What labels call the image: its path below the folder of images."""
    stem: str
    """A name without a suffix that no other image has."""
    width: int
    height: int
    split: Split
    objects: list[AnnotatedObject]
    ignore: Rle | None
    unmasked: list[AnnotatedObject]
    """The image's objects that have no mask in this export, whether or not the format holds them."""
    complete: bool
    """Whether a person said that every object is marked."""
    read_raw: Callable[[], RawImage]
    """Only for a writer that is given one page at a time."""
    regions: Sequence[Window] = ()
    """Of an unfinished image: where a person said so all the same."""
    frame: FramePlace | None = None
    """Where it is in a sequence."""
    turned: bool = False
    """A DICOM slice that is shown another way up than it is stored."""
    values: list[int] = field(default_factory=list)
    """Each object's number in its label file, where that is not its place on the page."""
    label_files: list[str] = field(default_factory=list)
    changes: set[str] = field(default_factory=set)
    """What the format could not hold."""


class Writer:
    """Is given each labelled image in turn, and then finished."""

    holds_boxes: ClassVar[bool] = True
    holds_points: ClassVar[bool] = True
    holds_ignore: ClassVar[bool] = False
    holds_regions: ClassVar[bool] = False
    """It tells the background in an unfinished image's regions from what is unknown beyond them."""
    one_file_an_image: ClassVar[bool] = True
    """Then `add` is called from several threads, in any order."""
    one_file_a_sequence: ClassVar[bool] = False
    """Then it also writes the images itself."""
    needs: ClassVar[str] = ""
    """What an image must be part of, unless it `takes` any."""
    pairs_by_stem: ClassVar[bool] = False
    """Its tools find a label by the image's stem, so exported images are renamed where stems collide."""

    def __init__(self, archive: Archive, classes: Sequence[ManifestClass], options: ExportOptions) -> None:
        self.archive, self.classes, self.options = archive, classes, options
        self.names = {entry.id: entry.name for entry in classes}
        self.ignore_value = ignore_value(max(self.names, default=0))
        self.notes: list[str] = []
        """What its user should know about the whole data set."""
        self.start()

    def start(self) -> None:
        """Sets up what it gathers across images."""

    def takes(self, stack: Stack | None) -> bool:
        """Whether it can write the frames of this sequence, or images that are in none."""
        return True

    def keeps(self, objects: Sequence[AnnotatedObject]) -> list[AnnotatedObject]:
        """Those of an image's objects that it can write."""
        return [
            item
            for item in objects
            if item.mask or (item.box and self.holds_boxes) or (item.points and self.holds_points)
        ]

    def spelt(self, name: str) -> str:
        """An exported image's name, as the format's tools need it."""
        return name

    def image_path(self, page: Page) -> str:
        return posixpath.join("images", page.file_name)

    def add(self, page: Page) -> None:
        raise NotImplementedError

    def finish(self) -> None:
        """Writes what is about the whole data set."""

    def write_label(self, page: Page, path: str, content: bytes) -> None:
        self.archive.write(path, content)
        page.label_files.append(path)


def outer_box(item: AnnotatedObject) -> Box:
    """The tight box of its mask, or else its own box."""
    box = bounding_box(item.mask) if item.mask else item.box
    assert box is not None, "A writer is given no empty masks, and calls this for no bare points."
    return box
