from datetime import datetime
from typing import Any

from sqlalchemy import BigInteger, ColumnElement, ForeignKey, Index, Row, case, column, false, select, table
from sqlalchemy.orm import Mapped, column_property, mapped_column

from fewmask_server.database.base import Base, now, partial_index
from fewmask_server.database.json_model import JsonModel
from fewmask_server.windows.schemas import DisplayWindow, ImageWindows

LIVE = "deleted_at IS NULL"
TO_LABEL = f"{LIVE} AND NOT complete"
TO_CONFIRM = f"{LIVE} AND complete AND suggested_count > 0"
TO_REVIEW = f"{LIVE} AND state = 'complete'"
SENT_BACK = f"{LIVE} AND state = 'rejected'"
DISPUTED = f"{LIVE} AND dispute >= 0.5"
DOUBTED = f"{LIVE} AND doubt IS NOT NULL"
MASKED = f"{LIVE} AND mask_count > 0"
WEAK = f"{LIVE} AND weak_count > 0"
SUGGESTED = f"{LIVE} AND suggested_count > 0"
LOOSE = f"{LIVE} AND sequence_id IS NULL"


def _subset(name: str, where: str, *columns: str) -> Index:
    # SQLite answers from an index alone, and so prefers it, only if it holds the columns of its own `where`.
    return partial_index(f"ix_images_{name}", "project_id", *columns, "deleted_at", where=where)


def _person() -> Mapped[int | None]:
    return mapped_column(ForeignKey("users.id", ondelete="SET NULL"))


def _window(
    deep: Mapped[bool], owner_id: Mapped[Any], owners: str, name: str
) -> Mapped[DisplayWindow | None]:
    """Read with the image from its project's or sequence's row, so that the two can never disagree."""
    owner = table(owners, column("id"), column(name, JsonModel(DisplayWindow))).alias()
    window = select(owner.c[name]).where(owner.c.id == owner_id).correlate_except(owner).scalar_subquery()
    return column_property(case((deep, window)), expire_on_flush=False)


class Image(Base):
    """An image, and a summary of its labels that lets listings and the queue leave the labels unread.

    Make one with `images.rows.new_image`. Only the annotations feature writes the summary.
    """

    __tablename__ = "images"
    __table_args__ = (
        Index(None, "project_id", "id"),
        partial_index("uq_images_name", "project_id", "name", where=LIVE, unique=True),
        partial_index("ix_images_trash", "project_id", "id", where="deleted_at IS NOT NULL"),
        _subset("state", LIVE, "state", "id"),
        _subset("masked", MASKED, "id", "mask_count"),
        _subset("weak", WEAK, "id", "weak_count"),
        _subset("suggested", SUGGESTED, "id", "suggested_count"),
        _subset("doubted", DOUBTED, "doubt", "id"),
        _subset("disputed", DISPUTED, "dispute", "id"),
        _subset("to_label", f"{TO_LABEL} AND assignee_id IS NULL", "priority", "id"),
        _subset(
            "to_label_assigned", f"{TO_LABEL} AND assignee_id IS NOT NULL", "assignee_id", "priority", "id"
        ),
        _subset("to_confirm", TO_CONFIRM, "priority", "id"),
        _subset("assignee", f"{LIVE} AND assignee_id IS NOT NULL", "assignee_id", "id", "state"),
        _subset("labeller", f"{LIVE} AND labelled_by IS NOT NULL", "labelled_by", "id", "state"),
        partial_index("ix_images_lease", "leased_by", "project_id", where="leased_by IS NOT NULL"),
        partial_index("ix_images_frames", "sequence_id", "position", where="sequence_id IS NOT NULL"),
        partial_index(
            "ix_images_frame_states",
            *("sequence_id", "state", "position", "overlay_version"),
            *("mask_count", "weak_count", "suggested_count", "deleted_at"),
            where=f"{LIVE} AND sequence_id IS NOT NULL",
        ),
        _subset("loose", LOOSE, "id", "sequence_id"),
        _subset("loose_names", LOOSE, "name", "id", "sequence_id"),
        {"sqlite_autoincrement": True},
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id", ondelete="CASCADE"))
    name: Mapped[str]
    """The original relative path, with forward slashes."""
    sha256: Mapped[str] = mapped_column(index=True)
    """Of the original bytes. Images with equal bytes share `storage.image_folder(sha256)`."""
    media_type: Mapped[str]
    """Of the original."""
    frame: Mapped[int | None]
    """Its place in the original, where that is a video or a stack."""
    sequence_id: Mapped[int | None] = mapped_column(ForeignKey("sequences.id"))
    position: Mapped[int | None]
    """Its place in the sequence, from 0. Frames in the trash keep theirs, so live ones may have gaps."""
    view_key: Mapped[str]
    """Where the view is stored: the original itself, when that needed no change."""
    view_type: Mapped[str]
    """The media type of the upright 8-bit view."""
    deep: Mapped[bool] = mapped_column(default=False, server_default=false())
    """It has values beside its view, or may have if it is from before they were kept."""
    sequence_window: Mapped[DisplayWindow | None] = _window(deep, sequence_id, "sequences", "window")
    project_window: Mapped[DisplayWindow | None] = _window(deep, project_id, "projects", "window")
    automatic_window: Mapped[DisplayWindow | None] = _window(
        deep, sequence_id, "sequences", "automatic_window"
    )
    size_bytes: Mapped[int] = mapped_column(BigInteger)
    width: Mapped[int]
    height: Mapped[int]
    orientation: Mapped[int] = mapped_column(default=1)
    """The original's EXIF orientation, 1 to 8."""
    group: Mapped[str | None]
    held_out: Mapped[bool]
    descriptor: Mapped[bytes | None] = mapped_column(deferred=True)
    """A few dozen uint8 values that are close for images that look alike."""
    created_at: Mapped[datetime] = mapped_column(default=now)
    deleted_at: Mapped[datetime | None]

    revision: Mapped[int] = mapped_column(default=0)
    state: Mapped[str] = mapped_column(default="unlabelled")
    """An `annotations.schemas.ImageState`."""
    complete: Mapped[bool] = mapped_column(default=False)
    mask_count: Mapped[int] = mapped_column(default=0)
    """Objects with a confirmed mask."""
    weak_count: Mapped[int] = mapped_column(default=0)
    """Objects with a box or points, and no confirmed mask."""
    suggested_count: Mapped[int] = mapped_column(default=0)
    """Objects with a suggested mask, weak ones included."""
    labelled_by: Mapped[int | None] = _person()
    labelled_at: Mapped[datetime | None]
    overlay_version: Mapped[int] = mapped_column(default=0)
    """Grows whenever the labels would be drawn differently, new suggestions included."""
    review_comment: Mapped[str | None]

    doubt: Mapped[float | None]
    """How unsure the model is of its suggestions, 0 to 1."""
    dispute: Mapped[float | None]
    """How far the model disagrees with the confirmed masks, 0 to 1."""
    variety: Mapped[float]
    """The place in the "varied first" order: below 1 when picked as typical, else 1 to 2 by hash."""
    priority: Mapped[float]
    """The queue's order, lowest first: minus the doubt where there is one, else the variety."""
    assignee_id: Mapped[int | None] = _person()
    leased_by: Mapped[int | None] = _person()
    leased_until: Mapped[datetime | None]


WINDOW_COLUMNS = tuple(
    each.label(each.key) for each in (Image.sequence_window, Image.project_window, Image.automatic_window)
)
SOURCE_COLUMNS = (
    *(Image.view_key, Image.view_type, Image.width, Image.height, Image.sha256, Image.media_type),
    *(Image.orientation, Image.sequence_id, Image.deep, *WINDOW_COLUMNS),
)
StoredImage = Image | Row[*tuple[Any, ...]]
"""A row has at least `SOURCE_COLUMNS`."""


def windows_of(image: StoredImage) -> ImageWindows:
    """It reads only `WINDOW_COLUMNS`."""
    return ImageWindows(image.sequence_window, image.project_window, image.automatic_window)


def live_in(project_id: int) -> ColumnElement[bool]:
    """The project's images that are not in the trash."""
    return (Image.project_id == project_id) & Image.deleted_at.is_(None)
