from typing import Annotated

from fastapi import APIRouter, Depends, Path, Query, Request
from fastapi.responses import StreamingResponse
from sqlalchemy import select

from fewmask_server.context import AppContext
from fewmask_server.errors import BadInput, Conflict, NotFound
from fewmask_server.exchange.importing.undo import undo_import as undo
from fewmask_server.exchange.schemas import (
    ExportOptions,
    FileRole,
    Footprint,
    ImportOptions,
    ImportPlan,
    ImportReport,
    NewImport,
    ReceivedFiles,
    Undone,
)
from fewmask_server.exchange.staging import IMPORT_ID_PATTERN, KEPT_FOR, StagedImport, export_key
from fewmask_server.exchange.upload import REQUEST_BODY, receive_files
from fewmask_server.fields import Id
from fewmask_server.jobs import service as jobs
from fewmask_server.jobs.schemas import Job
from fewmask_server.jobs.tables import JobRow
from fewmask_server.users.access import CurrentUser, require_reviewer


def _staged(
    project_id: Id, import_id: Annotated[str, Path(pattern=IMPORT_ID_PATTERN)], context: AppContext
) -> StagedImport:
    return StagedImport(context.storage, project_id, import_id)


def _open(staged: Annotated[StagedImport, Depends(_staged)]) -> StagedImport:
    staged.require_open()
    return staged


def _require_files(staged: StagedImport) -> None:
    if not staged.index_keys():
        raise BadInput("The import has no files: add some first.")


OpenImport = Annotated[StagedImport, Depends(_open)]

router = APIRouter(
    prefix="/api/projects/{project_id}", tags=["import and export"], dependencies=[Depends(require_reviewer)]
)


@router.post("/imports", status_code=201)
def create_import(project_id: Id, context: AppContext) -> NewImport:
    """Begins an import. Add its files in as many requests as you like, then start it."""
    return NewImport(id=StagedImport.create(context.storage, project_id).id)


@router.post("/imports/{import_id}/files", openapi_extra={"requestBody": REQUEST_BODY})
async def add_import_files(
    request: Request,
    staged: OpenImport,
    role: Annotated[FileRole, Query(description="With `auto`, the job tells images from labels.")] = "auto",
    source: Annotated[str, Query(max_length=1000, description="The folder that these files came from.")] = "",
) -> ReceivedFiles:
    """Each part's filename is its relative path. Zips are unpacked. Sending a file again does no harm."""
    return await receive_files(request, staged, role, source)


@router.delete("/imports/{import_id}", status_code=204)
def discard_import(staged: OpenImport) -> None:
    """Deletes the files of an import that was not started."""
    staged.discard()


@router.post("/imports/{import_id}/plans", status_code=202)
def plan_import(
    project_id: Id, staged: OpenImport, options: ImportOptions, user: CurrentUser, context: AppContext
) -> Job:
    """Works out what starting with these options would do, and changes nothing. The import stays open."""
    _require_files(staged)
    with context.database.write() as session:
        return jobs.submit(session, "plan", project_id, user.id, {"id": staged.id, **options.model_dump()})


@router.get("/imports/{import_id}/plans/{job_id}")
def get_import_plan(staged: Annotated[StagedImport, Depends(_staged)], job_id: Id) -> ImportPlan:
    """The plan that this job has made."""
    return staged.plan(job_id)


@router.post("/imports/{import_id}/start", status_code=202)
def start_import(
    project_id: Id, staged: OpenImport, options: ImportOptions, user: CurrentUser, context: AppContext
) -> Job:
    _require_files(staged)
    with context.database.write() as session:
        job = jobs.submit(session, "import", project_id, user.id, {"id": staged.id, **options.model_dump()})
    staged.close()
    return job


@router.get("/imports/{import_id}/report")
def get_import_report(staged: Annotated[StagedImport, Depends(_staged)]) -> ImportReport:
    """The whole report of a finished import, with every file that was left out."""
    report = staged.report()
    if report is None:
        raise NotFound(
            f"That import has not finished, or its report is gone: it is kept for {KEPT_FOR.days} days, "
            "or until something is erased."
        )
    return report


@router.post("/imports/{import_id}/undo")
def undo_import(
    project_id: Id, staged: Annotated[StagedImport, Depends(_staged)], user: CurrentUser, context: AppContext
) -> Undone:
    """Moves the images that it added to the trash, and gives others their earlier labels. Images that were
    worked on since stay as they are."""
    own = select(JobRow).filter_by(project_id=project_id, kind="import")
    with context.database.read() as session:
        job = next((row for row in session.scalars(own) if row.params["id"] == staged.id), None)
        if job is None or "footprint" not in (job.result or {}):
            raise NotFound("That import has stored nothing that can be undone.")
        if job.state in ("queued", "running"):
            raise Conflict("That import is still running: cancel it first.")
        job_id, result = job.id, job.result or {}
    undone = undo(context.database, project_id, job_id, Footprint(**result["footprint"]), user.id)
    with context.database.write() as session:
        row = session.get_one(JobRow, job_id)
        row.result = (row.result or {}) | {"undone": True}
    return undone


@router.post("/exports", status_code=202)
def create_export(project_id: Id, options: ExportOptions, user: CurrentUser, context: AppContext) -> Job:
    with context.database.write() as session:
        return jobs.submit(session, "export", project_id, user.id, options.model_dump())


@router.get(
    "/exports/{job_id}",
    response_class=StreamingResponse,
    responses={200: {"content": {"application/zip": {"schema": {"type": "string", "format": "binary"}}}}},
)
def download_export(project_id: Id, job_id: Id, user: CurrentUser, context: AppContext) -> StreamingResponse:
    with context.database.read() as session:
        job = jobs.describe(session, jobs.find_job(session, user, job_id))
    if (job.kind, job.project_id) != ("export", project_id):
        raise NotFound("That job is not an export of this project.")
    if job.state != "succeeded":
        raise Conflict(f"The export's job is {job.state}: only one that has succeeded can be downloaded.")
    key = export_key(project_id, job_id)
    try:
        headers = {
            "Content-Length": str(context.storage.size(key)),
            "Content-Disposition": f'attachment; filename="fewmask-{job.params["format"]}-{job_id}.zip"',
        }
        return StreamingResponse(context.storage.stream(key), media_type="application/zip", headers=headers)
    except FileNotFoundError:
        raise NotFound(
            f"Exports are kept for {KEPT_FOR.days} days, or until something is erased: export again."
        ) from None
