"""Choosing a project's or a sequence's window."""

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from fewmask_ml.backbones import STOCK_NAME
from fewmask_server.errors import BadInput
from fewmask_server.images.tables import Image
from fewmask_server.learning.tables import LearningRow
from fewmask_server.models.tables import ImageScoreRow
from fewmask_server.projects.tables import Project
from fewmask_server.sequences.tables import Sequence
from fewmask_server.windows.schemas import DisplayWindow


def choose_for_project(session: Session, project: Project, window: DisplayWindow | None) -> None:
    if window != project.window:
        project.window = window
        # Trained versions keep their window, and so their scores.
        session.execute(delete(ImageScoreRow).filter_by(project_id=project.id, model=STOCK_NAME))
        _tell_learner(session, project.id)


def choose_for_sequence(session: Session, sequence: Sequence, window: DisplayWindow | None) -> None:
    frames = select(Image.id).where(Image.sequence_id == sequence.id, Image.deep)
    if window and session.scalar(frames.limit(1)) is None:
        raise BadInput("The sequence's frames are ordinary 8-bit pictures, which have no window.")
    automatic = sequence.automatic_window
    if window and automatic and len(window.channels) != len(automatic.channels):
        raise BadInput(
            f"The window must have one entry for each of the sequence's channels: {len(automatic.channels)},"
            f" not {len(window.channels)}."
        )
    if window != sequence.window:
        sequence.window = window
        session.execute(delete(ImageScoreRow).where(ImageScoreRow.image_id.in_(frames)))
        _tell_learner(session, sequence.project_id)


def _tell_learner(session: Session, project_id: int) -> None:
    session.execute(update(LearningRow).filter_by(project_id=project_id).values(changed=True, due=True))
