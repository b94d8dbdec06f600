from datetime import date, datetime

from sqlalchemy import BigInteger, ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from fewmask_server.database.base import Base, now, partial_index

IS_REVIEW = "action IN ('accepted', 'fixed', 'sent_back')"


def _image_key() -> Mapped[int]:
    return mapped_column(ForeignKey("images.id", ondelete="CASCADE"), primary_key=True)


class Labels(Base):
    """An image's present objects, suggestions included, packed by `annotations.document`."""

    __tablename__ = "labels"

    image_id: Mapped[int] = _image_key()
    document: Mapped[bytes]


class HistoryEntry(Base):
    __tablename__ = "history"
    __table_args__ = (
        Index(None, "image_id", "revision"),
        partial_index("ix_history_reviews", "image_id", "user_id", "action", where=IS_REVIEW),
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    image_id: Mapped[int] = mapped_column(ForeignKey("images.id", ondelete="CASCADE"))
    revision: Mapped[int]
    action: Mapped[str]
    """An `annotations.schemas.Action`."""
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id", ondelete="SET NULL"))
    created_at: Mapped[datetime] = mapped_column(default=now)
    comment: Mapped[str | None]
    save_id: Mapped[str | None]
    complete: Mapped[bool]
    object_count: Mapped[int]
    document: Mapped[bytes | None] = mapped_column(deferred=True)
    """None for an approval, which makes no revision."""


class Standing(Base):
    """Columns of an image as they were before a change took its credit or its review away."""

    __tablename__ = "standings"

    image_id: Mapped[int] = _image_key()
    regained_by: Mapped[str] = mapped_column(primary_key=True)
    """The digest of the labels that had this standing, or "withdrawal" where a review replaced it."""
    state: Mapped[str]
    complete: Mapped[bool]
    labelled_by: Mapped[int | None] = mapped_column(ForeignKey("users.id", ondelete="SET NULL"))
    labelled_at: Mapped[datetime | None]
    assignee_id: Mapped[int | None] = mapped_column(ForeignKey("users.id", ondelete="SET NULL"))
    dispute: Mapped[float | None]
    review_comment: Mapped[str | None]


class ClassUse(Base):
    """How many objects of a stored class id an image has: the gallery's class filter reads this."""

    __tablename__ = "class_uses"
    __table_args__ = (Index(None, "project_id", "class_id", "image_id"),)

    image_id: Mapped[int] = _image_key()
    class_id: Mapped[int] = mapped_column(primary_key=True)
    project_id: Mapped[int]
    mask_count: Mapped[int]
    weak_count: Mapped[int]
    suggested_count: Mapped[int]


class Skip(Base):
    __tablename__ = "skips"

    image_id: Mapped[int] = _image_key()
    user_id: Mapped[int] = mapped_column(
        ForeignKey("users.id", ondelete="CASCADE"), primary_key=True, index=True
    )
    for_review: Mapped[bool] = mapped_column(primary_key=True)


class Effort(Base):
    """What one person's labelling cost on one day (UTC)."""

    __tablename__ = "effort"

    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id", ondelete="CASCADE"), primary_key=True)
    day: Mapped[date] = mapped_column(primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id", ondelete="CASCADE"), primary_key=True)
    seconds: Mapped[float]
    clicks: Mapped[int] = mapped_column(BigInteger)
    objects: Mapped[int]
