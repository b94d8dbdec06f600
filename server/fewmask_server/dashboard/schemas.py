from datetime import date

from pydantic import BaseModel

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


class PersonProgress(Pace):
    user_id: int
    username: str
    finished: int
    sent_back: int
    assigned: int


class Dashboard(BaseModel):
    counts: ProjectCounts
    days: list[DayPace]
    people: list[PersonProgress]
