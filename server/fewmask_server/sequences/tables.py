from sqlalchemy import JSON, ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from fewmask_server.database.base import Base
from fewmask_server.database.json_model import JsonModel
from fewmask_server.windows.schemas import DisplayWindow


class Sequence(Base):
    """Its frames are the images with its id. It is in the trash when all of them are."""

    __tablename__ = "sequences"
    __table_args__ = (Index(None, "project_id", "key"), {"sqlite_autoincrement": True})

    id: Mapped[int] = mapped_column(primary_key=True)
    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id", ondelete="CASCADE"))
    name: Mapped[str]
    """Its file's or its folder's relative path."""
    kind: Mapped[str]
    """An `images.frames.SequenceKind`."""
    key: Mapped[str]
    """What frames that arrive later find it by. It never leaves the server."""
    affine: Mapped[list[list[float]] | None] = mapped_column(JSON(none_as_null=True))
    """4 x 4, from (view column, view row, position) to RAS+ millimetres. Whole numbers are pixel centres."""
    window: Mapped[DisplayWindow | None] = mapped_column(JsonModel(DisplayWindow))
    """Chosen for it, in place of the project's."""
    automatic_window: Mapped[DisplayWindow | None] = mapped_column(JsonModel(DisplayWindow))
    """What its deep frames share while none is chosen."""
    notice: Mapped[str | None]
    """What a person should know of its geometry, such as why a volume has no affine."""
