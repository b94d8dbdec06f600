"""What clients send to start an import or an export, and what the finished jobs report."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from fewmask_server.gallery.schemas import ImageFilter
from fewmask_server.images.pixel_size import PixelSizeText

FileRole = Literal["auto", "labels"]
ExportFormat = Literal[
    "masks", "coco", "yolo", "yolo-boxes", "voc", "labelme", "cvat", "csv", "instances", "measurements"
]
MaskValue = Annotated[int, Field(ge=0, le=65535)]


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
    frame_step: int = Field(default=30, ge=1, le=100_000, description="Take every n-th frame of a video.")


class FileRemark(BaseModel):
    file: str
    reason: str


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
