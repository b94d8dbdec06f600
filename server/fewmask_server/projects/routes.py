from fastapi import APIRouter

from fewmask_server.context import AppContext
from fewmask_server.database import now
from fewmask_server.fields import Id, Name
from fewmask_server.jobs.service import cancel_training
from fewmask_server.projects import class_changes, classes, service
from fewmask_server.projects.recounts import finish_recounts
from fewmask_server.projects.schemas import (
    ClassChange,
    ClassOut,
    ClassUsage,
    MergeClass,
    NewClass,
    NewProject,
    ProjectChange,
    ProjectOut,
)
from fewmask_server.projects.tables import Project
from fewmask_server.users.access import CurrentUser, Role, require_role

router = APIRouter(prefix="/api/projects", tags=["projects"])


@router.get("")
def list_projects(context: AppContext, user: CurrentUser, name: Name | None = None) -> list[ProjectOut]:
    """The caller's projects, newest first."""
    with context.database.read() as session:
        return [service.describe(session, *found) for found in service.projects_of(session, user, name=name)]


@router.post("", status_code=201)
def create_project(context: AppContext, user: CurrentUser, new: NewProject) -> ProjectOut:
    """Any account may make a project, and becomes its admin."""
    with context.database.write() as session:
        return service.describe(session, service.create_project(session, user, new), Role.ADMIN)


@router.get("/{project_id}")
def get_project(context: AppContext, user: CurrentUser, project_id: Id) -> ProjectOut:
    with context.database.read() as session:
        role = require_role(session, user, project_id, Role.ANNOTATOR)
        return service.describe(session, session.get_one(Project, project_id), role)


@router.patch("/{project_id}")
def update_project(
    context: AppContext, user: CurrentUser, project_id: Id, change: ProjectChange
) -> ProjectOut:
    with context.database.write() as session:
        role = require_role(session, user, project_id, Role.ADMIN)
        return service.describe(session, service.change_project(session, project_id, change), role)


@router.delete("/{project_id}", status_code=204)
def delete_project(context: AppContext, user: CurrentUser, project_id: Id) -> None:
    """Moves it to the trash."""
    with context.database.write() as session:
        require_role(session, user, project_id, Role.ADMIN)
        session.get_one(Project, project_id).deleted_at = now()
        cancel_training(session, project_id)


@router.get("/{project_id}/classes")
def list_classes(context: AppContext, user: CurrentUser, project_id: Id) -> list[ClassOut]:
    with context.database.read() as session:
        require_role(session, user, project_id, Role.ANNOTATOR)
        return [ClassOut.model_validate(row) for row in classes.live_classes(session, project_id)]


@router.get("/{project_id}/class-usage")
def list_class_usage(context: AppContext, user: CurrentUser, project_id: Id) -> list[ClassUsage]:
    with context.database.read() as session:
        require_role(session, user, project_id, Role.ANNOTATOR)
        return class_changes.class_usage(session, project_id)


@router.post("/{project_id}/classes", status_code=201)
def create_class(context: AppContext, user: CurrentUser, project_id: Id, new: NewClass) -> ClassOut:
    with context.database.write() as session:
        require_role(session, user, project_id, Role.REVIEWER)
        return ClassOut.model_validate(classes.create_class(session, project_id, **new.model_dump()))


@router.patch("/{project_id}/classes/{class_id}")
def update_class(
    context: AppContext, user: CurrentUser, project_id: Id, class_id: Id, change: ClassChange
) -> ClassOut:
    with context.database.write() as session:
        require_role(session, user, project_id, Role.REVIEWER)
        return ClassOut.model_validate(class_changes.change_class(session, project_id, class_id, change))


@router.post("/{project_id}/classes/{class_id}/merge", status_code=204)
def merge_class(
    context: AppContext, user: CurrentUser, project_id: Id, class_id: Id, merge: MergeClass
) -> None:
    """Its objects join the other class. Restoring it from the trash parts them again."""
    with context.database.write() as session:
        require_role(session, user, project_id, Role.ADMIN)
        class_changes.trash_class(session, project_id, class_id, merge_into=merge.into)


@router.delete("/{project_id}/classes/{class_id}", status_code=204)
def delete_class(context: AppContext, user: CurrentUser, project_id: Id, class_id: Id) -> None:
    """Moves it to the trash, and its objects with it."""
    with context.database.write() as session:
        require_role(session, user, project_id, Role.ADMIN)
        class_changes.trash_class(session, project_id, class_id)
    finish_recounts(context.database, project_id)
