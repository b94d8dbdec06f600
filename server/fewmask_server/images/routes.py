"""Uploading one file, and fetching an image's pixels."""

from pathlib import PurePosixPath
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, Depends, Form, Query, Request, Response, UploadFile
from fastapi.responses import StreamingResponse

from fewmask_server.context import AppContext, Context
from fewmask_server.errors import Conflict, NotFound
from fewmask_server.fields import Id, Name
from fewmask_server.images import files, ingest
from fewmask_server.images.budget import MemoryBudget
from fewmask_server.images.frames import DICOM_TYPE, VOLUME_TYPES
from fewmask_server.images.kinds import DEFAULT_FRAME_STEP
from fewmask_server.images.measured import own_pixel_size
from fewmask_server.images.pixel_size import read_pixel_size
from fewmask_server.images.schemas import Scale, Upload, UploadedImage
from fewmask_server.images.sources import drawn_view, load_thumbnail
from fewmask_server.images.tables import Image, windows_of
from fewmask_server.images.values import load_packed
from fewmask_server.projects.tables import Project
from fewmask_server.storage import CHUNK_BYTES
from fewmask_server.trash.service import CONDEMNED
from fewmask_server.users.access import (
    MISSING_OR_HIDDEN,
    Caller,
    CurrentUser,
    Role,
    require_reviewer,
    require_role,
)

router = APIRouter(prefix="/api", tags=["images"])

Version = Annotated[str | None, Query(description="As in the image's `view_url`: lets a browser keep it.")]

_UPLOADS = MemoryBudget(500_000_000)
_BINARY = {"schema": {"type": "string", "format": "binary"}}


def _binary(*media_types: str) -> dict[str, Any]:
    return {"response_class": Response, "responses": {200: {"content": dict.fromkeys(media_types, _BINARY)}}}


@router.post("/projects/{project_id}/images", status_code=201, dependencies=[Depends(require_reviewer)])
def upload_image(
    context: AppContext,
    project_id: Id,
    file: UploadFile,
    name: Annotated[str | None, Form(description="A relative path. Unless given, the file's name.")] = None,
    group: Annotated[Name | None, Form(description="Kept on one side of the held-out split.")] = None,
    frame_step: Annotated[int, Form(ge=1, le=100_000)] = DEFAULT_FRAME_STEP,
) -> Upload:
    """Add one file. Many files, and labels, are better sent as an import."""
    with _UPLOADS.holding(file.size or 0):
        prepared = ingest.prepare(context, name or file.filename or "", file.file.read(), group, frame_step)
    with context.database.write() as session:
        results = ingest.register(context, session, project_id, prepared)
    if problem := next((result.problem for result in results if result.problem), None):
        ingest.discard_unregistered(context, prepared)
        raise Conflict(problem)
    return Upload(images=[_uploaded(result) for result in results])


@router.get("/images/{image_id}/view", **_binary(files.JPEG, files.PNG))
def get_view(
    request: Request, context: AppContext, user: CurrentUser, image_id: Id, v: Version = None
) -> Response:
    """The upright 8-bit sRGB picture that coordinates refer to, and that the models see.

    A deep image is drawn through its window.
    """
    image = _find(context, user, image_id)
    headers = _caching(files.view_version(image.view_key, windows_of(image).shown), v)
    if unchanged := _not_modified(request, headers):
        return unchanged
    if drawn := drawn_view(context.storage, image):
        return Response(drawn, headers=headers, media_type=image.view_type)
    return _stored(context, image.view_key, image.view_type, headers)


@router.get("/images/{image_id}/values", **_binary("application/octet-stream"))
def get_values(
    request: Request, context: AppContext, user: CurrentUser, image_id: Id, v: Version = None
) -> Response:
    """A deep image's own values: safetensors with `values`, (channels, height, width). Else 204.

    It is always sent with `Content-Encoding: gzip`.
    """
    image = _find(context, user, image_id)
    headers = _caching(files.view_version(image.view_key), v)
    if unchanged := _not_modified(request, headers):
        return unchanged
    if (packed := load_packed(context.storage, image)) is None:
        return Response(status_code=204, headers=headers)
    headers["Content-Encoding"] = "gzip"
    return Response(packed, headers=headers, media_type="application/octet-stream")


@router.get("/images/{image_id}/pixel-size")
def get_pixel_size(context: AppContext, user: CurrentUser, image_id: Id) -> Scale | None:
    """The one that measurements use: the file's own, or else the project's."""
    image = _find(context, user, image_id)
    with context.database.read() as session:
        of_project = session.get_one(Project, image.project_id).pixel_size
    size = own_pixel_size(context.storage, image) or read_pixel_size(of_project)
    return Scale(**size._asdict()) if size else None


@router.get("/images/{image_id}/thumbnail", **_binary(files.JPEG))
def get_thumbnail(
    request: Request, context: AppContext, user: CurrentUser, image_id: Id, v: Version = None
) -> Response:
    image = _find(context, user, image_id)
    headers = _caching(files.view_version(image.view_key, windows_of(image).shown), v)
    return _not_modified(request, headers) or Response(
        load_thumbnail(context.storage, image), headers=headers, media_type=files.JPEG
    )


@router.get("/images/{image_id}/original", **_binary("application/octet-stream"))
def get_original(context: AppContext, user: CurrentUser, image_id: Id) -> Response:
    """The file as it arrived: for a frame, its whole video or stack. DICOM, NIfTI and NRRD are withheld."""
    image = _find(context, user, image_id)
    if image.media_type in (DICOM_TYPE, *VOLUME_TYPES):
        raise Conflict(
            "A scan's header may name the patient, so its file is never given out: fetch the view."
        )
    headers = {
        "Cache-Control": "no-store",
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(_file_name(image), safe='')}",
    }
    return _stored(context, files.original_key(image.sha256), "application/octet-stream", headers)


def _uploaded(result: ingest.Registered) -> UploadedImage:
    image = result.image
    return UploadedImage(
        id=image.id,
        name=image.name,
        width=image.width,
        height=image.height,
        sequence_id=image.sequence_id,
        is_new=result.outcome == "added",
    )


def _find(context: Context, user: Caller, image_id: int) -> Image:
    """Images in the trash count, because the trash shows them."""
    with context.database.read() as session:
        image = session.get(Image, image_id)
        if image is None or image.deleted_at == CONDEMNED:
            raise NotFound(MISSING_OR_HIDDEN)
        require_role(session, user, image.project_id, Role.ANNOTATOR)
        return image


def _file_name(image: Image) -> str:
    path = PurePosixPath(image.name)
    return path.name if image.frame is None else path.parent.name


def _caching(version: str, asked_version: str | None) -> dict[str, str]:
    keep = "max-age=31536000, immutable" if asked_version == version else "no-cache"
    return {"ETag": f'"{version}"', "Cache-Control": f"private, {keep}"}


def _not_modified(request: Request, headers: dict[str, str]) -> Response | None:
    is_current = headers["ETag"] in request.headers.get("if-none-match", "")
    return Response(status_code=304, headers=headers) if is_current else None


def _stored(context: Context, key: str, media_type: str, headers: dict[str, str]) -> Response:
    size = context.storage.size(key)
    if size <= CHUNK_BYTES:  # Streaming costs a turn in the thread pool for each chunk.
        return Response(context.storage.get(key), headers=headers, media_type=media_type)
    headers = {**headers, "Content-Length": str(size)}
    return StreamingResponse(context.storage.stream(key), headers=headers, media_type=media_type)
