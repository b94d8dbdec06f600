from datetime import datetime
from typing import Annotated

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from fewmask_server.fields import Id
from fewmask_server.gallery.schemas import MAX_SELECTED

Moment = Annotated[
    AwareDatetime,
    Field(gt=datetime.fromisoformat("2000-01-01T00:00Z"), lt=datetime.fromisoformat("9000-01-01T00:00Z")),
]


class TrashPolicy(BaseModel):
    days: float = Field(description="How long deleted images, classes and projects can be restored.")


class TrashedItem(BaseModel):
    id: int
    name: str
    deleted_at: datetime
    erased_at: datetime = Field(description="When it will be erased for good.")


class TrashedClass(TrashedItem):
    color: str
    merged_into: int | None


class TrashedImage(TrashedItem):
    """An image, or the frames of a sequence that were deleted together: its `id` stands for all of them."""

    frames: int | None = Field(description="How many, where they are a sequence's.")


class Deletion(BaseModel):
    deleted_at: datetime
    erased_at: datetime
    images: int


class Trash(BaseModel):
    classes: list[TrashedClass]
    images: list[TrashedImage]
    deletions: list[Deletion] = Field(
        description="The latest that took several images or sequences at once, newest first."
    )
    last_deleted_at: datetime | None = Field(
        description="Pass it as `until` to act only on what is here now."
    )
    image_count: int
    next_cursor: int | None = Field(description="Pass it as `cursor` for more images.")


class TrashSelection(BaseModel):
    model_config = ConfigDict(extra="forbid")

    image_ids: list[Id] = Field(
        default=[], max_length=MAX_SELECTED, description="A frame takes in those that were deleted with it."
    )
    class_ids: list[Id] = Field(default=[], max_length=MAX_SELECTED)
    deleted_at: Moment | None = Field(default=None, description="All the images of one bulk deletion.")
    everything: bool = False
    until: Moment | None = Field(default=None, description="With `everything`: leave what was deleted later.")


class TrashResult(BaseModel):
    images: int
    classes: int
