"""Jobs and workers, as clients see them."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, GetPydanticSchema, TypeAdapter

from fewmask_server.exchange.schemas import ExportReport, ImportReport
from fewmask_server.following.schemas import Propagation
from fewmask_server.models.schemas import Models, PrelabelResult

JobKind = Literal["train", "prelabel", "learn", "propagate", "plan", "import", "export"]
JobState = Literal["queued", "running", "succeeded", "failed", "cancelled"]
Lane = Literal["training", "files"]
JobLane = Lane | Literal["serving"]
"""A `serving` job runs in an API process, where the models are warm, and no worker hears of it."""

# Only described, not validated: a report that an earlier release stored must still be listed.
_DescribedAsReports = GetPydanticSchema(
    get_pydantic_json_schema=lambda _, describe: describe(
        TypeAdapter(Models | PrelabelResult | Propagation | ImportReport | ExportReport).core_schema
    )
)


class LossPoint(BaseModel):
    stage: str = Field(description="Losses of different stages are not comparable: draw a line for each.")
    step: int
    loss: float


class Job(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    id: int
    project_id: int
    user_id: int | None = Field(description="Null when the project started the job by itself.")
    kind: JobKind
    state: JobState
    params: dict[str, Any]
    fraction: float = Field(description="How much is done, from 0 to 1.")
    message: str = Field(description="What the job is doing, or waiting for.")
    seconds_left: float | None
    curve: list[LossPoint]
    attempt: int = Field(description="How many times a worker has taken the job up.")
    cancel_requested: bool
    result: Annotated[dict[str, Any], _DescribedAsReports] | None = Field(
        description="What a finished job reports, or a `propagate` job so far. Its form follows `kind`."
    )
    error: str | None = Field(description="Why the job failed, and what to do about it.")
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None


class Worker(BaseModel):
    """A place where one job runs at a time. A worker process has one for each GPU, and some for files."""

    id: str
    host: str
    lane: Lane
    device: str = Field(description="Such as `CPU, 8 cores` or `NVIDIA L4, 23 GB`.")
    job_id: int | None = Field(description="The job that it is running.")
    seen_at: datetime


class LaneLoad(BaseModel):
    lane: Lane
    workers: int
    running: int
    queued: int


class Workers(BaseModel):
    workers: list[Worker]
    lanes: list[LaneLoad]
    queue: list[Job] = Field(description="Running and waiting jobs of the caller's projects, oldest first.")
    warning: str | None = Field(description="Set when a lane has no worker: what that means, and the cure.")
