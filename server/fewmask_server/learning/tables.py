from datetime import datetime
from typing import Any

from sqlalchemy import JSON, ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from fewmask_ml.catalogue import Slot
from fewmask_server.database import Base


class LearningRow(Base):
    """A project with no row has learning switched on, and has had no mask confirmed."""

    __tablename__ = "learning"

    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id", ondelete="CASCADE"), primary_key=True)
    enabled: Mapped[bool] = mapped_column(default=True)
    due: Mapped[bool] = mapped_column(default=False)
    """There is something to learn. Only a learner that has caught up clears it."""
    changed: Mapped[bool] = mapped_column(default=False)
    """Labels were saved since the learner last read them."""
    threshold: Mapped[float | None]
    """The least score that is offered. None until a finished image has tried the offers."""
    chosen_slots: Mapped[list[Slot]] = mapped_column(JSON, default=list)
    """Where a person chose the live model, which the learner then leaves alone."""


class OfferRecord(Base):
    """What was found on an image before a person labelled it, and later what came of that."""

    __tablename__ = "offer_records"
    __table_args__ = (Index(None, "project_id", "finished_at"),)

    image_id: Mapped[int] = mapped_column(ForeignKey("images.id", ondelete="CASCADE"), primary_key=True)
    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id", ondelete="CASCADE"))
    finds: Mapped[list[Any] | None] = mapped_column(JSON(none_as_null=True), deferred=True)
    """Each is a `records.Find`. They are dropped once they have been scored."""
    finished_at: Mapped[datetime | None]

    outcomes: Mapped[list[Any] | None] = mapped_column(JSON(none_as_null=True), deferred=True)
    """Each is an `offers.Outcome`. None until the image is finished and scored, like the counts below."""
    objects: Mapped[int | None]
    actions: Mapped[int | None]
    kept_offers: Mapped[int | None]
    dismissed_offers: Mapped[int | None]
