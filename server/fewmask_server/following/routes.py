from fastapi import APIRouter, Request

from fewmask_server.context import AppContext
from fewmask_server.fields import Id
from fewmask_server.following import accepting, starting
from fewmask_server.following.runner import Runner
from fewmask_server.following.schemas import (
    AcceptedFrames,
    AcceptFrames,
    DismissedFrames,
    FrameRange,
    Propagate,
)
from fewmask_server.jobs.schemas import Job
from fewmask_server.users.access import CurrentUser

router = APIRouter(prefix="/api", tags=["sequences"])


@router.post("/images/{image_id}/propagate", status_code=202)
def propagate(context: AppContext, user: CurrentUser, request: Request, image_id: Id, body: Propagate) -> Job:
    """Carries this frame's saved objects on to the other frames of its sequence, as suggestions.

    An object with no track is given one, without a new revision. The job's `params.tracks` names them.
    """
    with context.database.write() as session:
        job = starting.submit(session, user, image_id, body)
    runner: Runner = request.app.state.following
    runner.start_waiting()
    return job


@router.post("/sequences/{sequence_id}/accept")
def accept_frames(
    context: AppContext, user: CurrentUser, sequence_id: Id, body: AcceptFrames
) -> AcceptedFrames:
    """Confirms the suggestions on a range of frames. Locked objects stay as they are."""
    return accepting.accept(context.database, user, sequence_id, body)


@router.post("/sequences/{sequence_id}/dismiss")
def dismiss_frames(
    context: AppContext, user: CurrentUser, sequence_id: Id, body: FrameRange
) -> DismissedFrames:
    """Removes the suggestions on a range of frames. One that a person prompted, corrected or locked stays."""
    return accepting.dismiss(context.database, user, sequence_id, body)
