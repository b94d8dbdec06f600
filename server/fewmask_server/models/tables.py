"""Model versions, which was live in each slot, and remembered scores."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, BigInteger, ForeignKey, Index, String, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from fewmask_ml.catalogue import Method, ModelKind, Slot
from fewmask_ml.masks import Rle
from fewmask_server.database import Base, now
from fewmask_server.database.json_model import JsonModel
from fewmask_server.projects.classes import ClassMap
from fewmask_server.windows.schemas import LearntWindows


def version_name(method: ModelKind, number: int, learnt: bool) -> str:
    return f"{'learnt' if learnt else method}-{number}"


def is_learnt(name: str | None) -> bool:
    return (name or "").startswith("learnt-")


class VersionRow(Base):
    """Never changed, except to be pruned. A pruned row stays, so that its name is not used again."""

    __tablename__ = "model_versions"
    __table_args__ = (UniqueConstraint("project_id", "learnt", "number"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id", ondelete="CASCADE"))
    number: Mapped[int]
    # Made with no button. These come every few seconds, so they are numbered apart, and do not stay.
    learnt: Mapped[bool] = mapped_column(default=False)
    # A person made it live, so it stays.
    pinned: Mapped[bool] = mapped_column(default=False)
    method: Mapped[ModelKind] = mapped_column(String(16))
    job_id: Mapped[int | None] = mapped_column(ForeignKey("jobs.id", ondelete="SET NULL"))
    # Random, and known before the row exists: the files are whole before anything can refer to them.
    token: Mapped[str] = mapped_column(String(32), unique=True)
    info: Mapped[dict[str, Any]] = mapped_column(JSON)
    # The project's class for each of the model's own. They differ in an uploaded model.
    class_ids: Mapped[list[int]] = mapped_column(JSON)
    scores: Mapped[list[dict[str, Any]]] = mapped_column(JSON)
    windows: Mapped[LearntWindows] = mapped_column(
        JsonModel(LearntWindows), default=LearntWindows(), server_default="{}"
    )
    uploaded: Mapped[bool] = mapped_column(default=False)
    unchecked: Mapped[bool]
    masks: Mapped[int]
    masked_images: Mapped[int]
    weak_labels: Mapped[int]
    size_bytes: Mapped[int] = mapped_column(BigInteger)
    created_at: Mapped[datetime] = mapped_column(default=now)
    pruned_at: Mapped[datetime | None]

    @property
    def name(self) -> str:
        return version_name(self.method, self.number, self.learnt)

    def present_classes(self, classes: ClassMap) -> list[int]:
        """The classes that it knows, after any merging and deleting."""
        return sorted({present for each in self.class_ids if (present := classes.get(each))})


class SlotChange(Base):
    """A stack for each slot: the newest row is live, and a rollback removes it."""

    __tablename__ = "model_slots"
    __table_args__ = (Index("ix_model_slots_project", "project_id", "slot"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id", ondelete="CASCADE"))
    slot: Mapped[Slot] = mapped_column(String(16))
    # Null where an admin chose stock SAM.
    version_id: Mapped[int | None] = mapped_column(ForeignKey("model_versions.id", ondelete="CASCADE"))
    created_at: Mapped[datetime] = mapped_column(default=now)


class ImageScoreRow(Base):
    """One model's score on one image. It holds as long as `labels` matches the masks that were scored."""

    __tablename__ = "model_image_scores"
    __table_args__ = (Index("ix_model_image_scores_model", "project_id", "model", "slot"),)

    image_id: Mapped[int] = mapped_column(ForeignKey("images.id", ondelete="CASCADE"), primary_key=True)
    model: Mapped[str] = mapped_column(String(32), primary_key=True)
    slot: Mapped[Slot] = mapped_column(String(16), primary_key=True)
    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id", ondelete="CASCADE"))
    labels: Mapped[str] = mapped_column(String(32))
    iou: Mapped[float]
    predicted: Mapped[Rle] = mapped_column(JSON)
    truth: Mapped[Rle] = mapped_column(JSON)


class RetrainingRow(Base):
    __tablename__ = "model_retraining"

    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id", ondelete="CASCADE"), primary_key=True)
    enabled: Mapped[bool]
    every: Mapped[int]
    method: Mapped[Method] = mapped_column(String(16))
    minutes: Mapped[float | None]
    prelabel: Mapped[bool]
    # Counted when a run starts and not when it succeeds, so that a failing run is not repeated for ever.
    masked_images_at_last_run: Mapped[int] = mapped_column(default=0)
