from datetime import datetime

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from fewmask_server.database.base import Base, now, partial_index
from fewmask_server.database.json_model import JsonModel
from fewmask_server.windows.schemas import DisplayWindow


class Project(Base):
    __tablename__ = "projects"
    __table_args__ = (
        partial_index("uq_projects_name", "name", where="deleted_at IS NULL", unique=True),
        {"sqlite_autoincrement": True},
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    description: Mapped[str] = mapped_column(default="")
    pixel_size: Mapped[str] = mapped_column(default="", server_default="")
    """Such as `0.25 mm`, for images whose files give none."""
    window: Mapped[DisplayWindow | None] = mapped_column(JsonModel(DisplayWindow))
    """For its deep images."""
    ranked_through: Mapped[int] = mapped_column(default=0)
    """The newest image that the "varied first" order has taken into account."""
    created_at: Mapped[datetime] = mapped_column(default=now)
    deleted_at: Mapped[datetime | None]


class LabelClass(Base):
    """A row outlives its class, so that an id is never given out twice.

    Deleting and merging change only this row. Stored objects keep their class id, and are mapped when read.
    """

    __tablename__ = "classes"
    __table_args__ = (
        partial_index("uq_classes_name", "project_id", "name", where="deleted_at IS NULL", unique=True),
    )

    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id", ondelete="CASCADE"), primary_key=True)
    id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    name: Mapped[str]
    color: Mapped[str]
    instructions: Mapped[str] = mapped_column(default="")
    source_id: Mapped[str | None]
    """The id, mask value or colour that the class had in the files it came from."""
    deleted_at: Mapped[datetime | None]
    merged_into: Mapped[int | None]
    erased: Mapped[bool] = mapped_column(default=False)
    erased_through: Mapped[int | None]
    """While it is being erased: the last history entry that is clear of its objects."""


class Recount(Base):
    """A class came or went, and the summaries of its images are not all mended yet."""

    __tablename__ = "recounts"

    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id", ondelete="CASCADE"), primary_key=True)
    class_id: Mapped[int] = mapped_column(primary_key=True)
    done_through: Mapped[int]
    """The id of the last image that was mended."""
