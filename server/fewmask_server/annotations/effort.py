"""Tallies what labelling costs, for the dashboard."""

from sqlalchemy.orm import Session

from fewmask_server.annotations.document import Document
from fewmask_server.annotations.schemas import SaveAnnotation
from fewmask_server.annotations.tables import Effort
from fewmask_server.database import now, upsert
from fewmask_server.images.tables import Image

# One save after a night with the tab left open must not swamp the day's average.
_MOST_SECONDS_A_SAVE = 1800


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
    statement = upsert(session, Effort)
    sums = {name: getattr(Effort, name) + statement.excluded[name] for name in amounts}
    session.connection().execute(
        statement.on_conflict_do_update(index_elements=list(key), set_=sums), key | amounts
    )
