from contextlib import suppress

from fastapi import APIRouter

from fewmask_server.context import AppContext, Context
from fewmask_server.errors import Busy
from fewmask_server.exchange.staging import discard_open_imports
from fewmask_server.fields import Id
from fewmask_server.projects import service as projects
from fewmask_server.projects.recounts import finish_recounts
from fewmask_server.projects.schemas import ProjectOut
from fewmask_server.trash import service
from fewmask_server.trash.purge import purge
from fewmask_server.trash.schemas import Trash, TrashedItem, TrashPolicy, TrashResult, TrashSelection
from fewmask_server.users.access import CurrentUser, Role, require_role

router = APIRouter(prefix="/api", tags=["trash"])


@router.get("/projects/{project_id}/trash")
def get_trash(context: AppContext, user: CurrentUser, project_id: Id, cursor: Id | None = None) -> Trash:
    with context.database.read() as session:
        require_role(session, user, project_id, Role.ADMIN)
        return service.contents(session, project_id, cursor, context.settings.trash_days)


@router.post("/projects/{project_id}/trash/restore")
def restore_from_trash(
    context: AppContext, user: CurrentUser, project_id: Id, selection: TrashSelection
) -> TrashResult:
    """An image whose name was taken meanwhile comes back as `name (restored ID)`."""
    with context.database.write() as session:
        require_role(session, user, project_id, Role.ADMIN)
        classes = service.restore_classes(session, project_id, selection)
    finish_recounts(context.database, project_id)
    return TrashResult(
        images=service.restore_images(context.database, project_id, selection), classes=classes
    )


@router.post("/projects/{project_id}/trash/erase")
def erase_from_trash(
    context: AppContext, user: CurrentUser, project_id: Id, selection: TrashSelection
) -> TrashResult:
    """Erases labels, history and files for good. It touches nothing that is not in the trash."""
    with context.database.write() as session:
        require_role(session, user, project_id, Role.ADMIN)
        result = service.condemn(session, project_id, selection)
    if result.images or result.classes:
        discard_open_imports(context.storage, project_id)
    _purge_now(context)
    return result


@router.get("/trash/policy")
def get_trash_policy(context: AppContext, _user: CurrentUser) -> TrashPolicy:
    return TrashPolicy(days=context.settings.trash_days)


@router.get("/trash/projects")
def list_trashed_projects(context: AppContext, user: CurrentUser) -> list[TrashedItem]:
    """Those that the caller is an admin of."""
    with context.database.read() as session:
        return [
            service.describe(project, context.settings.trash_days)
            for project, role in projects.projects_of(session, user, trashed=True)
            if role is Role.ADMIN and project.deleted_at != service.CONDEMNED
        ]


@router.post("/trash/projects/{project_id}/restore")
def restore_project(context: AppContext, user: CurrentUser, project_id: Id) -> ProjectOut:
    with context.database.write() as session:
        role = require_role(session, user, project_id, Role.ADMIN, trashed=True)
        return projects.describe(session, service.restore_project(session, project_id), role)


@router.delete("/trash/projects/{project_id}", status_code=204)
def erase_project(context: AppContext, user: CurrentUser, project_id: Id) -> None:
    """Erases a trashed project for good, with its images, labels, models and exports."""
    with context.database.write() as session:
        require_role(session, user, project_id, Role.ADMIN, trashed=True)
        service.trashed_project(session, project_id).deleted_at = service.CONDEMNED
    _purge_now(context)


def _purge_now(context: Context) -> None:
    # The erasure is recorded, so the background purge finishes whatever time or an outage leaves.
    with suppress(Busy):
        purge(context, seconds=10)
