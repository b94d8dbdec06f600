from sqlalchemy.orm import Mapped, mapped_column

from fewmask_server.database.base import Base


class DoomedFolder(Base):
    """Files whose rows are erased. Noted in the same transaction, so that a crash leaves none behind."""

    __tablename__ = "doomed_folders"

    folder: Mapped[str] = mapped_column(primary_key=True)
    sha256: Mapped[str | None]
    """An image's folder stays if another image has the same bytes."""
