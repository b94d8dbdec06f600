from datetime import datetime
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from fewmask_server.annotations.schemas import ImageState
from fewmask_server.fields import Count, Id, Text
from fewmask_server.images.kinds import SequenceKind
from fewmask_server.windows.schemas import DisplayWindow

MAX_SELECTED = 10_000


class ImageSummary(BaseModel):
    id: int
    project_id: int
    name: str
    width: int
    height: int
    sequence_id: int | None = Field(description="The video, stack, volume or folder that it is a frame of.")
    position: int | None = Field(description="Its place there, from 0.")
    group: str | None
    held_out: bool
    revision: int
    state: ImageState
    complete: bool
    mask_count: int = Field(description="Objects with a confirmed mask.")
    weak_count: int = Field(description="Objects with a box or points, and no confirmed mask.")
    suggested_count: int = Field(description="Objects with a suggested mask.")
    doubt: float | None = Field(description="How unsure the model is of its suggestions, 0 to 1.")
    dispute: float | None = Field(description="How far the model disagrees with the confirmed masks, 0 to 1.")
    assignee_id: int | None
    assignee: str | None
    labelled_by: int | None
    labeller: str | None
    labelled_at: datetime | None
    review_comment: str | None
    view_url: str
    thumbnail_url: str
    overlay_version: int = Field(description="Grows whenever its labels or suggestions change.")
    overlay_url: str | None = Field(
        description="A transparent picture of the labels, to lay over the thumbnail."
    )


class ImageDetail(ImageSummary):
    open_by: str | None = Field(description="Another person who is working on it now.")
    values_url: str | None = Field(description="Where it may be deep: its own values.")
    window: DisplayWindow | None = Field(description="What its view is drawn through, if not its own.")
    window_of: Literal["sequence", "project"] | None = Field(description="Whose that is, if one was chosen.")
    pixel_aspect: float = Field(description="How many times as tall as wide its pixels are.")


class ImageFilter(BaseModel):
    # A misspelt filter must not widen a bulk action to every image.
    model_config = ConfigDict(extra="forbid")

    state: ImageState | None = None
    has: Literal["masks", "weak", "suggestions"] | None = None
    class_id: Id | None = None
    labelled_by: Id | None = None
    assignee_id: Id | None = None
    min_doubt: float | None = Field(default=None, ge=0, le=1)
    disputed: bool = Field(default=False, description="Only images listed for a second look.")
    held_out: bool | None = None
    search: Annotated[Text, StringConstraints(max_length=1000)] = Field(
        default="", description="Part of the name, in any case."
    )


class OrderedFilter(ImageFilter):
    order: Literal["oldest", "newest", "name", "doubt", "dispute"] = Field(
        default="oldest",
        description="`doubt` and `dispute` list, highest first, only the doubted and the disputed.",
    )


class ImageQuery(OrderedFilter):
    cursor: str | None = Field(
        default=None, max_length=10_000, description="The previous page's `next_cursor`."
    )
    limit: int = Field(default=50, ge=1, le=1000)


class ImagePage(BaseModel):
    items: list[ImageSummary]
    next_cursor: str | None


class SequenceSummary(BaseModel):
    id: int
    name: str
    kind: SequenceKind
    notice: str | None = Field(description="What is unusual about it, such as missing slices.")
    state: ImageState = Field(description="Finished or accepted when all frames are; sent back when any is.")
    frames: int
    finished: int = Field(description="Frames, as are `started` and `suggested`.")
    started: int
    suggested: int
    opens_at: int = Field(description="The id of the frame to open.")
    version: int = Field(description="Changes whenever any frame's labels do.")


class Card(BaseModel):
    image: ImageSummary = Field(description="Of a sequence, the frame to show.")
    sequence: SequenceSummary | None


class CardPage(BaseModel):
    items: list[Card]
    next_cursor: str | None


class CardCount(BaseModel):
    total: int
    sequences: int = Field(description="How many of the total are sequences.")


class CardVersions(BaseModel):
    """By id, as a bulk action takes them in `seen` and `sequences`."""

    images: dict[int, int]
    sequences: dict[int, int]


class Neighbours(BaseModel):
    """For a few cards on each side of an image's own, nearest first: the id of the image to open."""

    before: list[int]
    after: list[int]


class ImageCount(BaseModel):
    total: int


class Contributor(BaseModel):
    user_id: int
    username: str


class BulkAction(BaseModel):
    """Give one of `image_ids`, `seen` and `filter`. The empty filter selects every image."""

    action: Literal["assign", "accept", "send_back", "accept_suggestions", "clear_suggestions", "delete"]
    image_ids: list[Id] | None = Field(default=None, max_length=MAX_SELECTED)
    seen: dict[Id, Count] | None = Field(
        default=None,
        description="Ids, each with the `overlay_version` seen. An image that has changed is left alone.",
    )
    sequences: dict[Id, Count] = Field(
        default={},
        description="Beside `seen`: whole sequences, each with the `version` seen. One that has changed is"
        " left alone.",
    )
    filter: ImageFilter | None = None
    assignee_id: Id | None = Field(
        default=None,
        description="For `assign`, which takes in whole sequences. Null gives them back to everyone.",
    )
    comment: Text = Field(default="", description="For `accept` and `send_back`.")


class BulkResult(BaseModel):
    changed: int = Field(description="Images, frames included.")
    outdated: int = Field(description="Images and sequences that were left alone, because they have changed.")
    deleted_at: datetime | None = Field(description="After `delete`: restore by this to undo it.")
