"""Checks a request to carry objects on, and makes its job."""

import secrets
from datetime import timedelta

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from fewmask_ml.masks import area
from fewmask_server.annotations import store
from fewmask_server.annotations.saving import lock_for
from fewmask_server.annotations.schemas import AnnotatedObject
from fewmask_server.database import now
from fewmask_server.errors import BadInput, Conflict, Throttled
from fewmask_server.following.schemas import MOST_FOLLOWED, Propagate, PropagationParams
from fewmask_server.jobs import service as jobs
from fewmask_server.jobs.schemas import Job
from fewmask_server.jobs.tables import JobRow
from fewmask_server.users.access import Caller, Role

_MOST_UNFINISHED = 16
_KEPT_FOR = timedelta(days=1)


def submit(session: Session, user: Caller, image_id: int, request: Propagate) -> Job:
    locked, _ = lock_for(session, user, image_id, Role.ANNOTATOR)
    image = locked.image
    if image.sequence_id is None or image.position is None:
        raise Conflict(
            "This image is no frame of a sequence. Import a video, a volume, or a folder with `--sequences`."
        )
    tracks = _tracks(_chosen(locked.stored.visible(locked.classes), request.objects))
    objects = [
        item.model_copy(update={"track": tracks.get(item.id, item.track)}) for item in locked.stored.objects
    ]
    if objects != locked.stored.objects:
        # A save that leaves the track out keeps it, so an editor that is open on this frame notices nothing.
        locked.document = locked.stored.model_copy(update={"objects": objects})
        store.write(session, [locked], None)

    earlier = (JobRow.project_id == image.project_id, JobRow.kind == "propagate")
    session.execute(delete(JobRow).where(*earlier, JobRow.finished_at < now() - _KEPT_FOR))
    unfinished = select(func.count()).where(*earlier, JobRow.user_id == user.id, JobRow.finished_at.is_(None))
    if session.scalars(unfinished).one() >= _MOST_UNFINISHED:
        raise Throttled(f"You are carrying on {_MOST_UNFINISHED} frames already. Wait for one, or stop it.")
    params = PropagationParams(
        sequence_id=image.sequence_id,
        image_id=image.id,
        position=image.position,
        direction=request.direction,
        tracks=tracks,
    )
    return jobs.submit(session, "propagate", image.project_id, user.id, params.model_dump())


def _chosen(objects: list[AnnotatedObject], ids: list[str] | None) -> list[AnnotatedObject]:
    outlined = {item.id: item for item in objects if item.mask and area(item.mask)}
    if missing := [each for each in ids or () if each not in outlined]:
        raise BadInput(f"This frame has no saved mask with the id {missing[0]!r}. Outline it, and save.")
    if not outlined:
        raise Conflict("This frame has no mask to carry on. Outline an object, and save.")
    if ids is None and len(outlined) > MOST_FOLLOWED:
        raise BadInput(f"At most {MOST_FOLLOWED} objects can be carried on at once. Choose some of them.")
    return [outlined[each] for each in dict.fromkeys(ids or outlined)]


def _tracks(objects: list[AnnotatedObject]) -> dict[str, str]:
    """By object id. Of two objects with one track, as after a split, the second gets another."""
    owners: dict[str, str] = {}
    for item in objects:
        owners[item.track if item.track and item.track not in owners else secrets.token_hex(8)] = item.id
    return {object_id: track for track, object_id in owners.items()}
