from typing import Annotated

from fastapi import APIRouter, Query, Response

from fewmask_server.annotations.reader import read_annotation
from fewmask_server.context import AppContext
from fewmask_server.fields import Id
from fewmask_server.gallery import bulk, cards, listing
from fewmask_server.gallery.overlay import draw_overlay
from fewmask_server.gallery.rows import project_of_image
from fewmask_server.gallery.schemas import (
    BulkAction,
    BulkResult,
    CardCount,
    CardPage,
    CardVersions,
    Contributor,
    ImageCount,
    ImageDetail,
    ImageFilter,
    ImagePage,
    ImageQuery,
    Neighbours,
    OrderedFilter,
)
from fewmask_server.projects.classes import live_classes
from fewmask_server.users.access import CurrentUser, Role, require_role

router = APIRouter(prefix="/api", tags=["gallery"])


@router.get("/projects/{project_id}/images")
def list_images(
    context: AppContext, user: CurrentUser, project_id: Id, query: Annotated[ImageQuery, Query()]
) -> ImagePage:
    with context.database.read() as session:
        require_role(session, user, project_id, Role.ANNOTATOR)
        return listing.list_images(session, project_id, query)


@router.get("/projects/{project_id}/images/count")
def count_images(
    context: AppContext, user: CurrentUser, project_id: Id, wanted: Annotated[ImageFilter, Query()]
) -> ImageCount:
    """Apart from the listing, because counting visits every match and a page does not."""
    with context.database.read() as session:
        require_role(session, user, project_id, Role.ANNOTATOR)
        return ImageCount(total=listing.count_matches(session, project_id, wanted))


@router.get("/projects/{project_id}/images/versions")
def list_image_versions(
    context: AppContext, user: CurrentUser, project_id: Id, wanted: Annotated[ImageFilter, Query()]
) -> dict[int, int]:
    """The id and `overlay_version` of every match, as a bulk action takes them in `seen`."""
    with context.database.read() as session:
        require_role(session, user, project_id, Role.REVIEWER)
        return listing.versions_of_matches(session, project_id, wanted)


@router.get("/projects/{project_id}/cards")
def list_cards(
    context: AppContext, user: CurrentUser, project_id: Id, query: Annotated[ImageQuery, Query()]
) -> CardPage:
    """As the listing of images, but with one item for each sequence.

    A sequence matches `state` by its own state, and the other filters if one of its frames does.
    """
    with context.database.read() as session:
        require_role(session, user, project_id, Role.ANNOTATOR)
        return cards.list_cards(session, project_id, query)


@router.get("/projects/{project_id}/cards/count")
def count_cards(
    context: AppContext, user: CurrentUser, project_id: Id, wanted: Annotated[ImageFilter, Query()]
) -> CardCount:
    with context.database.read() as session:
        require_role(session, user, project_id, Role.ANNOTATOR)
        return cards.count_cards(session, project_id, wanted)


@router.get("/projects/{project_id}/cards/versions")
def list_card_versions(
    context: AppContext, user: CurrentUser, project_id: Id, wanted: Annotated[ImageFilter, Query()]
) -> CardVersions:
    with context.database.read() as session:
        require_role(session, user, project_id, Role.REVIEWER)
        return cards.card_versions(session, project_id, wanted)


@router.get("/projects/{project_id}/contributors")
def list_contributors(context: AppContext, user: CurrentUser, project_id: Id) -> list[Contributor]:
    """Everyone whom an image is labelled by or assigned to, whether or not they are still a member."""
    with context.database.read() as session:
        require_role(session, user, project_id, Role.ANNOTATOR)
        return listing.contributors(session, project_id)


@router.post("/projects/{project_id}/images/bulk")
def act_on_images(context: AppContext, user: CurrentUser, project_id: Id, request: BulkAction) -> BulkResult:
    """For reviewers; `delete`, which moves images to the trash, is for admins."""
    return bulk.act(context.database, user, project_id, request)


@router.get("/images/{image_id}")
def get_image(context: AppContext, user: CurrentUser, image_id: Id) -> ImageDetail:
    with context.database.read() as session:
        project_of_image(session, user, image_id, Role.ANNOTATOR)
        return listing.image_detail(session, image_id, user.id)


@router.get("/images/{image_id}/neighbours")
def list_neighbours(
    context: AppContext, user: CurrentUser, image_id: Id, wanted: Annotated[OrderedFilter, Query()]
) -> Neighbours:
    with context.database.read() as session:
        project_id, _ = project_of_image(session, user, image_id, Role.ANNOTATOR)
        return cards.neighbours(session, project_id, image_id, wanted)


@router.delete("/images/{image_id}", status_code=204)
def delete_image(context: AppContext, user: CurrentUser, image_id: Id) -> None:
    """Moves it to the trash."""
    with context.database.read() as session:
        project_id, _ = project_of_image(session, user, image_id, Role.ADMIN)
    bulk.act(context.database, user, project_id, BulkAction(action="delete", image_ids=[image_id]))


@router.get(
    "/images/{image_id}/overlay", response_class=Response, responses={200: {"content": {"image/png": {}}}}
)
def get_overlay(context: AppContext, user: CurrentUser, image_id: Id, v: str | None = None) -> Response:
    """Use the image's `overlay_url`, whose `v` changes with the labels and so lets the picture be cached."""
    with context.database.read() as session:
        project_id, _ = project_of_image(session, user, image_id, Role.ANNOTATOR)
        image = listing.image_detail(session, image_id, user.id)
        objects = read_annotation(session, project_id, image_id).objects
        colors = {row.id: row.color for row in live_classes(session, project_id)}
    picture = draw_overlay(
        (item for item in objects if item.class_id in colors), colors, image.width, image.height
    )
    current = image.overlay_url is not None and image.overlay_url.endswith(f"?v={v}")
    caching = "private, max-age=86400" if current else "no-store"
    return Response(picture, media_type="image/png", headers={"Cache-Control": caching})
