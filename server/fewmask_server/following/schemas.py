from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from fewmask_server.annotations.schemas import MAX_OBJECTS, ClientId
from fewmask_server.fields import Count

MOST_FOLLOWED = 500

Direction = Literal["forward", "backward"]
StopReason = Literal["end", "gone", "unsure"]


class Propagate(BaseModel):
    model_config = ConfigDict(extra="forbid")

    direction: Direction | Literal["both"] = "forward"
    objects: list[ClientId] | None = Field(
        default=None,
        min_length=1,
        max_length=MOST_FOLLOWED,
        description="Ids of saved objects on this frame. By default, all that have a mask.",
    )


class PropagationParams(BaseModel):
    sequence_id: int
    image_id: int
    position: int
    direction: Direction | Literal["both"]
    tracks: dict[str, str]
    """By object id."""


class Stop(BaseModel):
    object: str = Field(description="Its id on the frame that it was carried from.")
    track: str
    direction: Direction
    reason: StopReason = Field(
        description="`end`: the sequence has no more frames. `gone`: the object is no longer seen. "
        "`unsure`: the model could not outline it."
    )
    position: int = Field(description="The frame on which it was lost, or for `end` the last one.")
    image_id: int


class Propagation(BaseModel):
    """Renewed with every frame, and kept if the job is cancelled."""

    first: int
    last: int = Field(description="The positions from `first` to `last` are done.")
    frames: int = Field(default=0, description="How many frames got a suggestion.")
    masks: int = 0
    stops: list[Stop] = []


class FrameRange(BaseModel):
    model_config = ConfigDict(extra="forbid")

    first: Count
    last: Count = Field(description="Positions, both included.")
    tracks: list[ClientId] | None = Field(
        default=None, max_length=MAX_OBJECTS, description="By default, every suggestion on those frames."
    )

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.last < self.first:
            raise ValueError("`last` is before `first`. Swap them.")
        return self


class AcceptFrames(FrameRange):
    on_finished: bool = Field(default=False, description="Also on finished frames, which stay finished.")


class DismissedFrames(BaseModel):
    masks: int


class AcceptedFrames(BaseModel):
    masks: int
    revisions: dict[int, int] = Field(description="The new revision of each image that changed, by its id.")
