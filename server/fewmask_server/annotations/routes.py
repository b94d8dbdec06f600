from typing import Any

from fastapi import APIRouter

from fewmask_server.annotations import history, review, saving
from fewmask_server.annotations.reader import read_annotation
from fewmask_server.annotations.schemas import (
    Annotation,
    HistoryItem,
    RestoreRevision,
    Review,
    SaveAnnotation,
    Saved,
    StaleSave,
)
from fewmask_server.context import AppContext
from fewmask_server.fields import Id
from fewmask_server.gallery.listing import image_detail
from fewmask_server.gallery.rows import project_of_image
from fewmask_server.gallery.schemas import ImageDetail
from fewmask_server.projects.classes import class_map
from fewmask_server.users.access import CurrentUser, Role

router = APIRouter(prefix="/api/images/{image_id}", tags=["annotations"])

_STALE: dict[int | str, dict[str, Any]] = {
    409: {"model": StaleSave, "description": "The image has a newer revision."}
}


@router.get("/annotation")
def get_annotation(context: AppContext, user: CurrentUser, image_id: Id) -> Annotation:
    with context.database.read() as session:
        project_id, _ = project_of_image(session, user, image_id, Role.ANNOTATOR)
        return read_annotation(session, project_id, image_id)


@router.put("/annotation", responses=_STALE)
def save_annotation(context: AppContext, user: CurrentUser, image_id: Id, work: SaveAnnotation) -> Saved:
    """Replaces the image's objects. Once this has answered, the work is on disk."""
    with context.database.write() as session:
        return saving.save(session, user, image_id, work)


@router.get("/history")
def list_history(context: AppContext, user: CurrentUser, image_id: Id) -> list[HistoryItem]:
    """Newest first."""
    with context.database.read() as session:
        project_of_image(session, user, image_id, Role.ANNOTATOR)
        return history.entries(session, image_id)


@router.get("/history/{revision}")
def get_revision(context: AppContext, user: CurrentUser, image_id: Id, revision: Id) -> Annotation:
    with context.database.read() as session:
        project_id, _ = project_of_image(session, user, image_id, Role.ANNOTATOR)
        document, complete = history.revision_of(session, image_id, revision)
        return document.annotation(class_map(session, project_id), revision, complete)


@router.post("/history/{revision}/restore", responses=_STALE)
def restore_revision(
    context: AppContext, user: CurrentUser, image_id: Id, revision: Id, present: RestoreRevision
) -> Annotation:
    with context.database.write() as session:
        return saving.restore(session, user, image_id, revision, present.revision)


@router.post("/review")
def review_image(context: AppContext, user: CurrentUser, image_id: Id, verdict: Review) -> ImageDetail:
    """Work sent back returns to its author's queue, and is not trained on until it is finished again."""
    with context.database.write() as session:
        review.review_image(session, user, image_id, verdict)
        session.flush()
        return image_detail(session, image_id, user.id)


@router.delete("/review", status_code=204)
def withdraw_review(context: AppContext, user: CurrentUser, image_id: Id) -> None:
    """Takes back the caller's verdict, if nothing has happened to the image since."""
    with context.database.write() as session:
        review.withdraw(session, user, image_id)
