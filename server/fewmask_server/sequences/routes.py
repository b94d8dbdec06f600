from fastapi import APIRouter

from fewmask_server.context import AppContext
from fewmask_server.fields import Id
from fewmask_server.sequences import finishing, service
from fewmask_server.sequences.schemas import Reopen, SequenceDetail
from fewmask_server.users.access import CurrentUser, Role

router = APIRouter(prefix="/api", tags=["sequences"])


@router.get("/sequences/{sequence_id}")
def get_sequence(context: AppContext, user: CurrentUser, sequence_id: Id) -> SequenceDetail:
    with context.database.read() as session:
        sequence, _ = service.find_sequence(session, user, sequence_id, Role.ANNOTATOR)
        return service.describe(session, sequence)


@router.post("/sequences/{sequence_id}/finish")
def finish_sequence(context: AppContext, user: CurrentUser, sequence_id: Id) -> SequenceDetail:
    """Says that every object on every frame is marked. Each unfinished frame gets a new revision.

    Suggestions stay suggestions, and come back in the queue to be confirmed.
    """
    finishing.finish(context.database, user, sequence_id)
    return get_sequence(context, user, sequence_id)


@router.post("/sequences/{sequence_id}/reopen", status_code=204)
def reopen_sequence(context: AppContext, user: CurrentUser, sequence_id: Id, request: Reopen) -> None:
    """Makes finished frames unfinished again. Their objects stay as they are."""
    finishing.reopen(context.database, user, sequence_id, request.image_ids)
