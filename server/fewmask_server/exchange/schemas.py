"""What clients send to start an import or an export, and what the finished jobs report."""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from fewmask_server.fields import Name
from fewmask_server.gallery.schemas import ImageFilter
from fewmask_server.images.kinds import DEFAULT_FRAME_STEP, SequenceKind
from fewmask_server.images.pixel_size import PixelSizeText

FileRole = Literal["auto", "labels"]
ExportFormat = Literal[
    "masks",
    "coco",
    "yolo",
    "yolo-boxes",
    "voc",
    "labelme",
    "cvat",
    "csv",
    "instances",
    "measurements",
    "nifti",
    "class-stacks",
    "instance-stacks",
]
MaskValue = Annotated[int, Field(ge=0, le=65535)]
SetRole = Literal["images", "labels", "skip"]
Pattern = Annotated[str, Field(min_length=1, max_length=2000, pattern=r"[^./]")]


def _known_encoding(name: str) -> str:
    try:
        b"a".decode(name, "ignore")
    except LookupError:
        raise ValueError("No text encoding has that name. Try cp1252, gbk or shift_jis") from None
    return name


class NewImport(BaseModel):
    id: str = Field(description="Names this import in the requests that add its files and start it.")


class ReceivedFiles(BaseModel):
    files: int
    bytes: int


class ImportOptions(BaseModel):
    model_config = ConfigDict(extra="forbid")

    weak: Literal["box", "point"] | None = Field(
        default=None, description="Keep only a box, or one interior point, of each imported object."
    )
    background: MaskValue | Literal["none"] | None = Field(
        default=None, description="The value of indexed masks that is no class. Unless given, it is 0."
    )
    ignore: MaskValue | Literal["none"] | None = Field(
        default=None, description="The value of indexed masks that nothing counts. Unless given, it is 255."
    )
    group_by: Literal["folder", "patient"] | None = Field(
        default=None,
        description="Keep each folder's, or each patient's, images on one side of the held-out split.",
    )
    patient_pattern: str | None = Field(
        default=None,
        max_length=200,
        pattern=r"\{patient\}",
        description="Where the patient key is in a file's name, such as `{patient}_*`. "
        "DICOM files carry their own.",
    )
    sequences: bool = Field(default=False, description="Make each folder of images a sequence of frames.")
    frame_step: int | None = Field(
        default=None,
        ge=1,
        le=100_000,
        description="Take every n-th frame of a video. Unless given, it is 30, or 1 with `sequences`.",
    )
    masks: Literal["instances", "classes"] | None = Field(
        default=None, description="Whether the values of masks number objects or classes."
    )
    roles: dict[Pattern, SetRole] = Field(
        default={}, max_length=100, description="What the files are whose paths fit each pattern."
    )
    pair: str | None = Field(
        default=None,
        max_length=200,
        pattern=r"^[^*=/]*\*[^*=/]*=[^*=/]*\*[^*=/]*$",
        description="An image's name and its label's, without file types, such as `pre_*=post_*`.",
    )
    classes: dict[Name, Name] = Field(
        default={}, max_length=2000, description="From a class's name in the plan to its name in the project."
    )
    yolo: Literal["polygons", "poses"] | None = Field(
        default=None, description="What YOLO lines with more than a box are."
    )
    encoding: Annotated[str, Field(max_length=40), AfterValidator(_known_encoding)] | None = Field(
        default=None, description="Of label files that are not UTF-8."
    )
    keep_copies: bool = Field(default=False, description="Add files that the project has in another folder.")

    @property
    def step(self) -> int:
        return self.frame_step or (1 if self.sequences else DEFAULT_FRAME_STEP)


class FileRemark(BaseModel):
    file: str
    reason: str


class FileSet(BaseModel):
    """Files that are named alike, and what they are taken for."""

    pattern: str
    files: int
    role: SetRole
    format: str
    pairs_with: str = Field(description="The names of their images, where labels are named after them.")
    meaning: str = Field(description="Of the values of masks.")


class ImportedSequence(BaseModel):
    name: str
    kind: SequenceKind
    frames: int
    notice: str | None = Field(description="What is unusual about it, such as missing slices.")


class Footprint(BaseModel):
    """What undoing an import needs to know."""

    image_ids: list[tuple[int, int]] = Field(default=[], description="The first and last of each run added.")
    class_ids: list[int] = []

    def add_images(self, ids: Sequence[int]) -> None:
        """`ids` are of one transaction, during which the project can get no other image."""
        if ids:
            follows = self.image_ids and self.image_ids[-1][1] + 1 == min(ids)
            self.image_ids.append((self.image_ids.pop()[0] if follows else min(ids), max(ids)))


class ImportReport(BaseModel):
    """An import job's result. There its lists are cut short; the report route has them whole."""

    images_added: int = 0
    images_present: int = Field(default=0, description="Images that the project already had.")
    images_labelled: int = Field(default=0, description="Images whose labels this import changed.")
    labels_present: int = Field(default=0, description="Images that already had these labels.")
    objects: int = 0
    formats: list[str] = Field(default=[], description="The label formats that were recognised.")
    classes_added: list[str] = []
    left_out_count: int = 0
    left_out: list[FileRemark] = Field(
        default=[], description="Files, or labels in them, that were not imported."
    )
    notes: list[str] = Field(default=[], description="How the labels were read, where there was a choice.")
    sets: list[FileSet] = []
    sequence_count: int = 0
    sequences: list[ImportedSequence] = Field(
        default=[], description="The first 50, those with a notice first."
    )
    no_labels_read: bool = Field(default=False, description="Labels were given, and all were left out.")
    footprint: Footprint = Field(default_factory=Footprint)
    undone: bool = False


class PlannedClass(BaseModel):
    source: str = Field(description="What the files call it. `classes` in the options renames it.")
    name: str
    color: str
    is_new: bool
    objects: int


class Preview(BaseModel):
    name: str
    picture: str = Field(description="A data address of the image with its labels drawn on.")


class ImportPlan(ImportReport):
    """What starting the import with the same options would do."""

    classes: list[PlannedClass]
    previews: list[Preview]


class Undone(BaseModel):
    images_removed: int = Field(default=0, description="They are in the trash.")
    labels_reverted: int = Field(default=0, description="Images that have their earlier labels again.")
    images_kept: int = Field(default=0, description="Images that were worked on since, and stay as they are.")
    classes_removed: int = 0


class ExportOptions(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: ExportFormat
    suggestions: bool = Field(default=False, description="Also export masks that nobody has confirmed.")
    images: bool = Field(default=False, description="Also export the images, upright.")
    split: bool = Field(
        default=False, description="Separate training images from held-out (validation) ones."
    )
    filter: ImageFilter | None = Field(
        default=None, description="Only the images that the gallery finds by it."
    )
    pixel_size: PixelSizeText = Field(
        default="", description="For measurements, such as `0.25 mm`: stands in for the project's."
    )


class ExportReport(BaseModel):
    """An export job's result."""

    format: ExportFormat
    images: int
    objects: int
    unlabelled: int = Field(description="Images left out because they have no labels.")
    bytes: int
    changes: list[str] = Field(description="What the format could not hold. The manifest names the images.")
