"""The `manifest.json` of an export: what the format itself has no place for."""

from typing import Literal

from pydantic import BaseModel, Field

from fewmask_server.annotations.schemas import MAX_REGIONS, Origin, Region, Track
from fewmask_server.fields import Name
from fewmask_server.projects.schemas import Color

MANIFEST = "manifest.json"
TURNED_COMMENT = "fewmask: on a DICOM slice turned upright"
"""In a mask file, which people often import without its manifest."""
Split = Literal["train", "val"]


class ManifestClass(BaseModel):
    id: int
    name: Name
    color: Color
    instructions: str = ""
    imported_from: str | None = None
    imported_id: int | str | None = None
    """The id, index, mask value or colour that the class had in that format."""


class ManifestObject(BaseModel):
    class_id: int
    state: Literal["confirmed", "suggested", "weak"]
    origin: Origin | None = None
    model: str | None = None
    score: float | None = None
    track: Track | None = None
    locked: bool | None = None
    value: int | None = None
    """Its number in a stack of instances."""


class ManifestImage(BaseModel):
    name: str
    width: int
    height: int
    split: Split
    complete: bool
    """Whether every object of the image is in this export, so that the rest is background."""
    regions: list[Region] | None = Field(default=None, max_length=MAX_REGIONS)
    """Of an image that is not complete: the rectangles in which that holds all the same."""
    sequence: str | None = None
    position: int | None = None
    turned: bool | None = None
    """A DICOM slice that is shown, and was labelled, another way up than it is stored."""
    frame: int | None = None
    """Its number in a file of tracks."""
    image_file: str | None = None
    label_name: str
    """What label files call the image."""
    label_files: list[str] = []
    objects: list[ManifestObject] = []
    changes: list[str] = []


class ManifestHead(BaseModel):
    """In the file, `images` follows, with one `ManifestImage` a line, and then `files`, with CRC-32s."""

    fewmask_manifest: Literal[1] = 1
    project: str
    format: str
    suggestions: bool
    classes: list[ManifestClass]
    ignore_value: int
    """In mask files, whose background is 0."""


def ignore_value(highest: int) -> int:
    """Masks have 8 bits while that leaves 255 free, and 16 from then on."""
    return 255 if highest < 255 else 65535
