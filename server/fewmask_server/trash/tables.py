from sqlalchemy import ForeignKey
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


class DoomedReport(Base):
    """An import or export that may have met something that was erased since."""

    __tablename__ = "doomed_reports"

    job_id: Mapped[int] = mapped_column(ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True)
    cleared: Mapped[bool]
