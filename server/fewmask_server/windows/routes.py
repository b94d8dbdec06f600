from fastapi import APIRouter

from fewmask_server.context import AppContext
from fewmask_server.fields import Id
from fewmask_server.projects.tables import Project
from fewmask_server.sequences.service import find_sequence
from fewmask_server.users.access import CurrentUser, Role, require_role
from fewmask_server.windows import service
from fewmask_server.windows.schemas import WindowSetting

router = APIRouter(prefix="/api", tags=["windows"])


@router.get("/projects/{project_id}/window")
def get_project_window(context: AppContext, user: CurrentUser, project_id: Id) -> WindowSetting:
    with context.database.read() as session:
        require_role(session, user, project_id, Role.ANNOTATOR)
        return WindowSetting(window=session.get_one(Project, project_id).window)


@router.put("/projects/{project_id}/window")
def set_project_window(
    context: AppContext, user: CurrentUser, project_id: Id, setting: WindowSetting
) -> WindowSetting:
    """People, stock SAM and new versions see deep images through it. Trained versions keep theirs."""
    with context.database.write() as session:
        require_role(session, user, project_id, Role.ADMIN)
        service.choose_for_project(session, session.get_one(Project, project_id), setting.window)
    return setting


@router.get("/sequences/{sequence_id}/window")
def get_sequence_window(context: AppContext, user: CurrentUser, sequence_id: Id) -> WindowSetting:
    with context.database.read() as session:
        sequence, _ = find_sequence(session, user, sequence_id, Role.ANNOTATOR)
        return WindowSetting(window=sequence.window)


@router.put("/sequences/{sequence_id}/window")
def set_sequence_window(
    context: AppContext, user: CurrentUser, sequence_id: Id, setting: WindowSetting
) -> WindowSetting:
    """For this sequence, it takes the place of the project's."""
    with context.database.write() as session:
        sequence, _ = find_sequence(session, user, sequence_id, Role.REVIEWER)
        service.choose_for_sequence(session, sequence, setting.window)
    return setting
