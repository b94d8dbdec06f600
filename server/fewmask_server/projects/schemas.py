from datetime import datetime
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from fewmask_server.fields import Id, Name, Text
from fewmask_server.images.pixel_size import PixelSizeText
from fewmask_server.users.roles import Role

Color = Annotated[str, StringConstraints(pattern=r"^#[0-9a-fA-F]{6}$", to_lower=True)]


class ProjectCounts(BaseModel):
    """Numbers of images, but for `masks`. The first six after `images` are the states, and add up to it."""

    images: int = 0
    unlabelled: int = 0
    suggested: int = 0
    started: int = 0
    complete: int = Field(default=0, description="Finished, and waiting for review.")
    accepted: int = 0
    rejected: int = 0
    masked: int = Field(default=0, description="With a confirmed mask.")
    weak: int = Field(default=0, description="With a box or point that has no confirmed mask.")
    disputed: int = Field(default=0, description="Listed for a second look.")
    masks: int = Field(default=0, description="Confirmed masks.")


class ProjectOut(BaseModel):
    id: int
    name: str
    description: str
    pixel_size: str = Field(description="Such as `0.25 mm`, for images whose files give none; or empty.")
    created_at: datetime
    role: Role = Field(description="The caller's.")
    counts: ProjectCounts
    cover_image_id: int | None


class NewProject(BaseModel):
    name: Name
    description: Text = ""
    classes: list[Name] = Field(default=[], max_length=200, description="Names of the first classes.")


class ProjectChange(BaseModel):
    name: Name | None = None
    description: Text | None = None
    pixel_size: PixelSizeText | None = None


class ClassOut(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    id: int = Field(description="Its number in the project: never changed or reused, and what exports write.")
    name: str
    color: str
    instructions: str
    source_id: str | None = Field(description="The id, mask value or colour that it was imported under.")


class ClassUsage(BaseModel):
    class_id: int
    images: int
    masks: int
    weak: int


class NewClass(BaseModel):
    name: Name
    color: Color | None = None
    instructions: Text = ""


class ClassChange(BaseModel):
    name: Name | None = None
    color: Color | None = None
    instructions: Text | None = None


class MergeClass(BaseModel):
    into: Id
