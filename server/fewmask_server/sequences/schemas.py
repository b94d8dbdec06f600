from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from fewmask_server.fields import Id
from fewmask_server.images.kinds import SequenceKind

FrameState = Literal["empty", "suggested", "confirmed"]


class Frames(BaseModel):
    """Lists of one length, with an entry for each frame in order. Frames in the trash are left out."""

    image_ids: list[int]
    positions: list[int] = Field(description="From 0. A deleted frame or a missing slice leaves a gap.")
    view_urls: list[str]
    states: list[FrameState] = Field(
        description="`suggested` while any suggestion waits; else `confirmed` if it is labelled or finished."
    )
    complete: list[bool]
    overlay_versions: list[int]


class SequenceDetail(BaseModel):
    id: int
    project_id: int
    name: str
    kind: SequenceKind
    spacing: tuple[float, float, float] | None = Field(
        description="For a volume: the millimetres from one column, row and position to the next."
    )
    notice: str | None = Field(description="What is unusual about it, such as missing slices.")
    frames: Frames


class Reopen(BaseModel):
    # A misspelt field must not reopen every frame.
    model_config = ConfigDict(extra="forbid")

    image_ids: list[Id] | None = Field(default=None, description="By default, every frame.")
