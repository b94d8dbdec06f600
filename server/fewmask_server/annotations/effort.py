"""Tallies what labelling costs, for the dashboard."""

from sqlalchemy import bindparam, update
from sqlalchemy.orm import Session

from fewmask_server.annotations.document import Document
from fewmask_server.annotations.schemas import SaveAnnotation
from fewmask_server.annotations.tables import Effort
from fewmask_server.database import now, upsert
from fewmask_server.images.tables import Image

# One save after a night with the tab left open must not swamp the day's average.
_MOST_SECONDS_A_SAVE = 1800
_ADD = (
    update(Effort)
    .where(*(column == bindparam(f"my_{column.name}") for column in Effort.__table__.primary_key))
    .values(
        {name: getattr(Effort, name) + bindparam(f"my_{name}") for name in ("seconds", "clicks", "objects")}
    )
)


def record_effort(
    session: Session, image: Image, user_id: int, work: SaveAnnotation, before: Document, after: Document
) -> None:
    """An object counts when it is first marked, and again when a later pass confirms its mask."""
    if not work.seconds and not work.clicks:
        return
    done = {item.id for item in before.objects if item.is_confirmed or (item.is_weak and not image.complete)}
    weak = {item.id for item in before.objects if item.is_weak}
    objects = sum(
        item.id not in done and (item.is_confirmed or (item.is_weak and item.id not in weak))
        for item in after.objects
    )
    amounts = {"seconds": min(work.seconds, _MOST_SECONDS_A_SAVE), "clicks": work.clicks, "objects": objects}
    key = {"project_id": image.project_id, "day": now().date(), "user_id": user_id}
    connection = session.connection()
    changes = {f"my_{name}": value for name, value in (key | amounts).items()}
    if not connection.execute(_ADD, changes).rowcount:
        connection.execute(upsert(session, Effort).on_conflict_do_nothing(), key | dict.fromkeys(amounts, 0))
        connection.execute(_ADD, changes)
