from datetime import datetime
from typing import Any

from sqlalchemy import JSON, ForeignKey, Index, String
from sqlalchemy.orm import Mapped, mapped_column

from fewmask_server.database.base import Base, partial_index
from fewmask_server.database.json_model import JsonModel
from fewmask_server.images.kinds import SequenceKind
from fewmask_server.windows.schemas import DisplayWindow


class Sequence(Base):
    """Its frames are the images with its id. It is in the trash when all of them are."""

    __tablename__ = "sequences"
    __table_args__ = (
        Index(None, "project_id", "key"),
        Index(None, "project_id", "first_image_id"),
        Index(None, "project_id", "name", "first_image_id"),
        partial_index("ix_sequences_lease", "project_id", "leased_by", where="leased_by IS NOT NULL"),
        {"sqlite_autoincrement": True},
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id", ondelete="CASCADE"))
    name: Mapped[str]
    """Its file's or its folder's relative path."""
    kind: Mapped[SequenceKind] = mapped_column(String)
    key: Mapped[str]
    """What frames that arrive later find it by. It never leaves the server."""
    first_image_id: Mapped[int] = mapped_column(default=0)
    """Of the frame that arrived first, which may be erased by now: its place among the project's images."""
    affine: Mapped[list[list[float]] | None] = mapped_column(JSON(none_as_null=True))
    """4 x 4, from (view column, view row, position) to RAS+ millimetres. Whole numbers are pixel centres."""
    window: Mapped[DisplayWindow | None] = mapped_column(JsonModel(DisplayWindow))
    """Chosen for it, in place of the project's."""
    automatic_window: Mapped[DisplayWindow | None] = mapped_column(JsonModel(DisplayWindow))
    """What its deep frames share while none is chosen."""
    notice: Mapped[str | None]
    """What a person should know of its geometry, such as why a volume has no affine."""

    leased_by: Mapped[int | None] = mapped_column(ForeignKey("users.id", ondelete="SET NULL"))
    leased_until: Mapped[datetime | None]
    leased_image_id: Mapped[int | None]
    """The frame by which it was last leased. Leaving an earlier one for it must not end the lease."""


class SliceRow(Base):
    """Where an image of a DICOM series lies, so that the series can be arranged again when more arrive."""

    __tablename__ = "slices"

    image_id: Mapped[int] = mapped_column(ForeignKey("images.id", ondelete="CASCADE"), primary_key=True)
    key: Mapped[str] = mapped_column(index=True)
    """Of its series, in its project."""
    place: Mapped[list[Any]] = mapped_column(JSON)
    """An `images.slices.Slice`."""
    needs: Mapped[DisplayWindow | None] = mapped_column(JsonModel(DisplayWindow))
    """What its sequence's window must cover."""


class Unplaced(Base):
    """An image from before there were sequences, which may be a frame of one. See `sequences.upgrading`."""

    __tablename__ = "unplaced"

    image_id: Mapped[int] = mapped_column(ForeignKey("images.id", ondelete="CASCADE"), primary_key=True)
