"""The jobs table, and the workers that serve it."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, ForeignKey, Index, String, Text
from sqlalchemy.orm import Mapped, mapped_column

from fewmask_server.database import Base, now
from fewmask_server.jobs.schemas import JobKind, JobLane, JobState, Lane


class JobRow(Base):
    __tablename__ = "jobs"
    __table_args__ = (Index("ix_jobs_state_lane", "state", "lane"), {"sqlite_autoincrement": True})

    id: Mapped[int] = mapped_column(primary_key=True)
    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id", ondelete="CASCADE"), index=True)
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id", ondelete="SET NULL"))
    kind: Mapped[JobKind] = mapped_column(String(16))
    lane: Mapped[JobLane] = mapped_column(String(16))
    state: Mapped[JobState] = mapped_column(String(16), default="queued")
    params: Mapped[dict[str, Any]] = mapped_column(JSON)
    result: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))
    error: Mapped[str | None] = mapped_column(Text)

    fraction: Mapped[float] = mapped_column(default=0.0)
    message: Mapped[str] = mapped_column(Text, default="")
    seconds_left: Mapped[float | None]
    curve: Mapped[list[dict[str, Any]]] = mapped_column(JSON, default=list)

    # `attempt` only grows, so it fences off a worker that lost the job. `crashes` is what runs out:
    # a worker that is shut down in good order hands its job back without using one up.
    attempt: Mapped[int] = mapped_column(default=0)
    crashes: Mapped[int] = mapped_column(default=0)
    seconds_spent: Mapped[float] = mapped_column(default=0.0)
    cancel_requested: Mapped[bool] = mapped_column(default=False)
    worker_id: Mapped[str | None] = mapped_column(String(64))
    # Unique, so that the database itself refuses a second job on a GPU that two workers can see.
    gpu: Mapped[str | None] = mapped_column(String(128), unique=True)
    lease_until: Mapped[datetime | None]
    sent_at: Mapped[datetime | None]

    created_at: Mapped[datetime] = mapped_column(default=now)
    started_at: Mapped[datetime | None]
    finished_at: Mapped[datetime | None]


class WorkerRow(Base):
    __tablename__ = "workers"

    id: Mapped[str] = mapped_column(String(64), primary_key=True)
    host: Mapped[str] = mapped_column(Text)
    lane: Mapped[Lane] = mapped_column(String(16))
    device: Mapped[str] = mapped_column(Text)
    seen_at: Mapped[datetime]
