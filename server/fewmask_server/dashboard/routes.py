from fastapi import APIRouter

from fewmask_server.context import AppContext
from fewmask_server.dashboard import service
from fewmask_server.dashboard.class_sizes import class_sizes
from fewmask_server.dashboard.schemas import ClassSize, Dashboard
from fewmask_server.fields import Id
from fewmask_server.users.access import CurrentUser, Role, require_role

router = APIRouter(prefix="/api", tags=["projects"])


@router.get("/projects/{project_id}/dashboard")
def get_dashboard(context: AppContext, user: CurrentUser, project_id: Id) -> Dashboard:
    """Days are in UTC. An annotator sees the team's totals, but no other person's figures."""
    with context.database.read() as session:
        role = require_role(session, user, project_id, Role.ANNOTATOR)
        return service.dashboard(session, project_id, None if role.covers(Role.REVIEWER) else user.id)


@router.get("/projects/{project_id}/class-sizes")
def list_class_sizes(context: AppContext, user: CurrentUser, project_id: Id) -> list[ClassSize]:
    """Typical areas, from a sample of each class's newest images. A class that is not in it is left out."""
    with context.database.read() as session:
        require_role(session, user, project_id, Role.ANNOTATOR)
        return class_sizes(session, project_id)
