from sqlalchemy.orm import Mapped, mapped_column

from fewmask_server.database.base import Base


class DoomedFolder(Base):
    """Files whose rows are erased. Noted in the same transaction, so that a crash leaves none behind."""

    __tablename__ = "doomed_folders"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    folder: Mapped[str]
    sha256: Mapped[str | None]
    """An image's folder stays if another image has the same bytes."""
