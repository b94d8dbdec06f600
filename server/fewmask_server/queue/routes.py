from fastapi import APIRouter

from fewmask_server.context import AppContext
from fewmask_server.fields import Id
from fewmask_server.gallery.listing import image_detail
from fewmask_server.gallery.rows import project_of_image
from fewmask_server.queue import service, variety
from fewmask_server.queue.schemas import Lease, NextImage, NextRequest
from fewmask_server.queue.sources import is_review
from fewmask_server.users.access import CurrentUser, Role, require_role

router = APIRouter(prefix="/api", tags=["queue"])


@router.post("/projects/{project_id}/queue/next")
def next_image(
    context: AppContext, user: CurrentUser, project_id: Id, request: NextRequest | None = None
) -> NextImage:
    """Leases the most useful image: sent back, then assigned, then doubtful, then varied.

    A sequence is one item. It is leased as a whole, and gives its next frame until none is left to do.
    """
    request = request or NextRequest()
    with context.database.read() as session:
        require_role(session, user, project_id, Role.REVIEWER if is_review(request.mode) else Role.ANNOTATOR)
        unranked = variety.newest_unranked(session, project_id)
    if unranked:
        variety.rank(context.database, project_id, unranked)
    with context.database.write() as session:
        return service.next_image(session, project_id, user.id, request, context.settings.image_lease_seconds)


@router.delete("/projects/{project_id}/queue/skips", status_code=204)
def clear_skips(context: AppContext, user: CurrentUser, project_id: Id) -> None:
    """Lets the images that the caller skipped come again."""
    with context.database.write() as session:
        require_role(session, user, project_id, Role.ANNOTATOR)
        service.clear_skips(session, project_id, user.id)


@router.put("/images/{image_id}/lease")
def lease_image(context: AppContext, user: CurrentUser, image_id: Id) -> Lease:
    """Keeps the queue from handing this image or its sequence to anyone else. It never blocks a save."""
    seconds = context.settings.image_lease_seconds
    with context.database.write() as session:
        project_of_image(session, user, image_id, Role.ANNOTATOR)
        service.lease(session, image_id, user.id, seconds)
        return Lease(open_by=image_detail(session, image_id, user.id).open_by, seconds=seconds)


@router.delete("/images/{image_id}/lease", status_code=204)
def release_image(context: AppContext, user: CurrentUser, image_id: Id) -> None:
    """A sequence is released by the frame that it was last leased by."""
    with context.database.write() as session:
        project_of_image(session, user, image_id, Role.ANNOTATOR)
        service.release(session, image_id, user.id)
