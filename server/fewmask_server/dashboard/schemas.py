from datetime import date

from pydantic import BaseModel, Field

from fewmask_server.projects.schemas import ProjectCounts


class Pace(BaseModel):
    """Only saves that report their time or clicks count, as the editor's do."""

    objects: int = 0
    seconds: float = 0
    clicks: int = 0
    seconds_per_object: float | None = None
    clicks_per_object: float | None = None


class DayPace(Pace):
    day: date


class Reviews(BaseModel):
    """The verdicts that a person gave on images that are still in the project."""

    accepted: int = 0
    fixed: int = 0
    sent_back: int = 0


class PersonProgress(Pace):
    user_id: int
    username: str
    finished: int
    sent_back: int
    assigned: int
    reviews: Reviews


class Dashboard(BaseModel):
    counts: ProjectCounts
    days: list[DayPace]
    people: list[PersonProgress]


class ClassSize(BaseModel):
    """Areas of confirmed masks, in pixels."""

    class_id: int
    measured: int = Field(description="The masks in the sample.")
    small: int = Field(description="The 10th percentile.")
    median: int
    large: int = Field(description="The 90th percentile.")
