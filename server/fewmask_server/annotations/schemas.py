"""An image's labels as clients see them. Coordinates are pixels of the upright image."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, StringConstraints

from fewmask_ml.masks import Rle
from fewmask_server.errors import ErrorBody
from fewmask_server.fields import Count, Id, Name, Text

MAX_OBJECTS = 50_000
MAX_REGIONS = 200

ClientId = Annotated[str, StringConstraints(min_length=1, max_length=100, pattern=r"^[ -~]*$")]
Track = Annotated[str, StringConstraints(max_length=100, pattern=r"^[ -~]*$")]
Corners = tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]
Region = tuple[int, int, int, int]
Origin = Literal["drawn", "imported", "corrected", "accepted"]


class ImageState(StrEnum):
    UNLABELLED = "unlabelled"
    SUGGESTED = "suggested"
    """Only a model has marked anything."""
    STARTED = "started"
    COMPLETE = "complete"
    """Finished, and not yet reviewed."""
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    """Sent back by a reviewer: neither trained on nor exported until it is finished again."""


class Action(StrEnum):
    SAVED = "saved"
    IMPORTED = "imported"
    RESTORED = "restored"
    ACCEPTED = "accepted"
    FIXED = "fixed"
    SENT_BACK = "sent_back"
    WITHDRAWN = "withdrawn"
    """A review that its reviewer took back."""


class AnnotatedObject(BaseModel):
    """An object needs a box, a positive point or a mask."""

    # A misspelt field would otherwise drop a label without a word.
    model_config = ConfigDict(extra="forbid")

    id: ClientId = Field(description="Made by the client; unique within the image.")
    class_id: Id
    box: Corners | None = None
    points: list[tuple[FiniteFloat, FiniteFloat, Literal[0, 1]]] = Field(default=[], max_length=1000)
    mask: Rle | None = None
    state: Literal["confirmed", "suggested"] | None = Field(
        default=None, description="Of the mask. A mask sent with no state is confirmed."
    )
    origin: Origin | None = Field(
        default=None, description="How the mask came about. A suggested one can only be `corrected`."
    )
    model: Name | None = Field(default=None, description="The model version that made the mask.")
    score: FiniteFloat | None = None
    crowd: bool | None = Field(
        default=None,
        exclude_if=lambda crowd: crowd is None,
        description="COCO's `iscrowd`: many objects under one mask. Leave it out to keep what is stored.",
    )
    track: Track | None = Field(
        default=None,
        exclude_if=lambda track: track is None,
        description="Made by the client. Objects with one track on frames of one sequence are one thing. "
        "Leave it out to keep what is stored; an empty one clears it.",
    )
    locked: bool | None = Field(
        default=None,
        exclude_if=lambda locked: locked is None,
        description="No model, import or bulk change replaces it. "
        "Leave it out to keep what is stored; false unlocks it.",
    )

    @property
    def is_confirmed(self) -> bool:
        return self.state == "confirmed"

    @property
    def is_weak(self) -> bool:
        return not self.is_confirmed and (self.box is not None or any(point[2] for point in self.points))

    @property
    def is_label(self) -> bool:
        """A person stands behind it. A suggestion with no prompts is no label."""
        return self.is_confirmed or self.is_weak

    @property
    def is_persons(self) -> bool:
        """A negative point, a correction or a lock is no label yet, but a person put it there."""
        return bool(self.is_label or self.points or self.origin or self.locked)

    def accepted(self) -> Self:
        return self.model_copy(update={"state": "confirmed", "origin": self.origin or "accepted"})

    def without_mask(self) -> Self:
        return self.model_copy(update=dict.fromkeys(("mask", "state", "origin", "model", "score")))


class Annotation(BaseModel):
    revision: int
    complete: bool
    ignore: Rle | None
    regions: list[Region] = Field(default=[], description="Rectangles in which every object is marked.")
    objects: list[AnnotatedObject] = Field(description="Later ones lie on top.")
    orphans: list[AnnotatedObject] = Field(
        description="Objects whose class is in the trash. A save keeps them without naming them; "
        "to rescue one, send it among `objects` with a live class."
    )


class SaveAnnotation(BaseModel):
    revision: Count = Field(description="The revision that this work was based on.")
    objects: list[AnnotatedObject] = Field(max_length=MAX_OBJECTS, description="All of them, in order.")
    complete: bool = False
    ignore: Rle | None = Field(default=None, description="Leave it out to keep the stored one.")
    regions: list[Corners] | None = Field(
        default=None,
        max_length=MAX_REGIONS,
        description="Rectangles in which every object is marked. Leave it out to keep the stored ones.",
    )
    seen: list[ClientId] | None = Field(
        default=None,
        max_length=MAX_OBJECTS,
        description="The ids of the suggestions that the sender was shown. With it, those that were carried "
        "here meanwhile stay, unless the save marks the same object or finishes the image.",
    )
    save_id: ClientId | None = Field(default=None, description="New for each save, and the same on a retry.")
    seconds: FiniteFloat = Field(default=0, ge=0, description="Active time since the previous save.")
    clicks: int = Field(default=0, ge=0, le=1_000_000, description="Gestures since the previous save.")


class Saved(BaseModel):
    revision: int
    complete: bool
    state: ImageState
    orphaned: list[str] = Field(description="Objects that were stored, but whose class is in the trash.")


class StaleSave(ErrorBody):
    current: Annotation


class HistoryItem(BaseModel):
    id: int
    revision: int
    action: Action
    user: str | None
    created_at: datetime
    comment: str | None
    complete: bool
    object_count: int
    restorable: bool


class RestoreRevision(BaseModel):
    revision: Count = Field(description="The present revision, as for a save.")


class Review(BaseModel):
    revision: Count = Field(description="The revision that was looked at. To fix, save first.")
    decision: Literal["accept", "fix", "send_back"]
    comment: Text = Field(default="", description="Needed to send back.")
