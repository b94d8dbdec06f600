"""What saving, and choosing a model by hand, tell the learner. Other features import only this."""

from collections.abc import Iterable

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from fewmask_ml.catalogue import Slot
from fewmask_server.database import now, upsert
from fewmask_server.images.tables import Image
from fewmask_server.learning.tables import LearningRow, OfferRecord

# Built once, since it runs on every save.
_STATE = select(LearningRow.enabled, LearningRow.changed).where(
    LearningRow.project_id == bindparam("project")
)


def note_save(session: Session, image: Image) -> None:
    """The project's row is written only when it changes, so that a team's saves do not queue for it."""
    state = session.connection().execute(_STATE, {"project": image.project_id}).first()
    if not (state.enabled if state else image.mask_count):
        return
    if not (state and state.changed):
        set_state(session, image.project_id, changed=True, due=True)
    if image.complete:
        insert = upsert(session, OfferRecord).values(
            image_id=image.id, project_id=image.project_id, finished_at=now()
        )
        first_time = OfferRecord.finished_at.is_(None)
        session.execute(
            insert.on_conflict_do_update(
                index_elements=["image_id"], set_={"finished_at": now()}, where=first_time
            )
        )


def note_choice(session: Session, project_id: int, slots: Iterable[Slot]) -> None:
    set_state(session, project_id, chosen_slots=sorted({*chosen_slots(session, project_id), *slots}))


def chosen_slots(session: Session, project_id: int) -> list[Slot]:
    return session.scalar(select(LearningRow.chosen_slots).filter_by(project_id=project_id)) or []


def set_state(session: Session, project_id: int, **values: object) -> None:
    insert = upsert(session, LearningRow).values(project_id=project_id, **values)
    session.execute(insert.on_conflict_do_update(index_elements=["project_id"], set_=values))
