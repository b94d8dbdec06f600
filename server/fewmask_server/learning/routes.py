from fastapi import APIRouter

from fewmask_server.context import AppContext
from fewmask_server.fields import Id
from fewmask_server.learning import records, service
from fewmask_server.learning.schemas import EffortPoint, Learning, LearningSwitch
from fewmask_server.users.access import CurrentUser, Role, require_role

router = APIRouter(prefix="/api/projects/{project_id}/learning", tags=["learning"])


@router.get("")
def get_learning(context: AppContext, user: CurrentUser, project_id: Id) -> Learning:
    with context.database.read() as session:
        role = require_role(session, user, project_id, Role.ANNOTATOR)
        learning = service.describe(session, context.settings, project_id)
    # It speaks of the server's own settings.
    return learning if role.covers(Role.ADMIN) else learning.model_copy(update={"error": None})


@router.put("")
def switch_learning(context: AppContext, user: CurrentUser, project_id: Id, body: LearningSwitch) -> Learning:
    """Switching it on also has it learn, at once, from the masks that are there."""
    with context.database.write() as session:
        require_role(session, user, project_id, Role.ADMIN)
        service.switch(session, context.settings, project_id, body.enabled)
        return service.describe(session, context.settings, project_id)


@router.get("/effort")
def get_learning_effort(context: AppContext, user: CurrentUser, project_id: Id) -> list[EffortPoint]:
    """What labelling has cost, oldest first, over the images that people finished while learning was on."""
    with context.database.read() as session:
        require_role(session, user, project_id, Role.ANNOTATOR)
        return records.effort_curve(session, project_id)
