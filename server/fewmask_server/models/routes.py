from typing import Annotated

from fastapi import APIRouter, Path, Query, UploadFile
from fastapi.responses import StreamingResponse

from fewmask_ml.catalogue import EXPORTS_TO_ONNX, Slot
from fewmask_server.context import AppContext, Context
from fewmask_server.errors import BadInput
from fewmask_server.fields import Id
from fewmask_server.jobs.schemas import Job
from fewmask_server.models import archive, isolated, report, schemas, service, training
from fewmask_server.models.files import VersionFiles, scratch_folder
from fewmask_server.models.tables import VersionRow
from fewmask_server.users.access import Caller, CurrentUser, Role, require_role

router = APIRouter(prefix="/api/projects/{project_id}", tags=["models"])

ModelName = Annotated[str, Path(max_length=50, description="A version, or a method for its newest version.")]


class ZipResponse(StreamingResponse):
    media_type = "application/zip"


class OnnxResponse(StreamingResponse):
    media_type = "application/octet-stream"


@router.post("/train", status_code=202)
def start_training(context: AppContext, user: CurrentUser, project_id: Id, body: schemas.TrainRequest) -> Job:
    """The finished job's result lists the versions that it made, and what is live."""
    with context.database.write() as session:
        require_role(session, user, project_id, Role.ADMIN)
        return training.start_training(session, project_id, user.id, body)


@router.post("/prelabel", status_code=202)
def start_prelabel(
    context: AppContext, user: CurrentUser, project_id: Id, body: schemas.PrelabelRequest | None = None
) -> Job:
    with context.database.write() as session:
        require_role(session, user, project_id, Role.ADMIN)
        return training.start_prelabelling(session, project_id, user.id, body or schemas.PrelabelRequest())


@router.get("/methods")
def list_methods(context: AppContext, user: CurrentUser, project_id: Id) -> list[schemas.MethodInfo]:
    """The training methods, with their presets and advanced settings."""
    with context.database.read() as session:
        require_role(session, user, project_id, Role.ANNOTATOR)
        return training.describe_methods(session, project_id)


@router.get("/retraining")
def get_retraining(context: AppContext, user: CurrentUser, project_id: Id) -> schemas.Retraining:
    with context.database.read() as session:
        require_role(session, user, project_id, Role.ANNOTATOR)
        return training.get_retraining(session, project_id)


@router.put("/retraining")
def set_retraining(
    context: AppContext, user: CurrentUser, project_id: Id, body: schemas.Retraining
) -> schemas.Retraining:
    """Whether the project trains by itself as masks are confirmed."""
    with context.database.write() as session:
        require_role(session, user, project_id, Role.ADMIN)
        training.set_retraining(session, project_id, body)
    return body


@router.get("/model-report")
def get_model_report(context: AppContext, user: CurrentUser, project_id: Id) -> schemas.Report:
    with context.database.read() as session:
        require_role(session, user, project_id, Role.ANNOTATOR)
    return report.build_report(context, project_id)


@router.get("/models")
def list_models(context: AppContext, user: CurrentUser, project_id: Id) -> schemas.Models:
    with context.database.read() as session:
        require_role(session, user, project_id, Role.ANNOTATOR)
        return service.describe(session, project_id)


@router.post("/models", status_code=201)
def upload_model(context: AppContext, user: CurrentUser, project_id: Id, file: UploadFile) -> schemas.Version:
    """Adds a downloaded version. Its classes are matched by name, and missing ones are added."""
    with context.database.read() as session:
        require_role(session, user, project_id, Role.ADMIN)
    return archive.unpack(context, project_id, file.file)


@router.post("/models/roll-back")
def roll_back_models(
    context: AppContext, user: CurrentUser, project_id: Id, body: schemas.RollBack | None = None
) -> schemas.Models:
    """Gives slots back to the models that were live before. With none named, it undoes the latest change."""
    with context.database.write() as session:
        require_role(session, user, project_id, Role.ADMIN)
        asked = body or schemas.RollBack()
        service.roll_back(session, project_id, asked.slots, asked.version)
        return service.describe(session, project_id)


@router.post("/models/prune")
def prune_models(
    context: AppContext, user: CurrentUser, project_id: Id, body: schemas.PruneRequest
) -> schemas.Pruned:
    """Erases old versions for good. Live ones always stay."""
    with context.database.write() as session:
        require_role(session, user, project_id, Role.ADMIN)
        return service.prune(session, context.storage, project_id, body)


@router.post("/models/{name}/promote")
def promote_model(
    context: AppContext,
    user: CurrentUser,
    project_id: Id,
    name: ModelName,
    body: schemas.SlotChoice | None = None,
) -> schemas.Models:
    """Makes a version live, whatever the gate said. The name `sam` brings stock SAM back."""
    with context.database.write() as session:
        require_role(session, user, project_id, Role.ADMIN)
        service.promote(session, project_id, name, body.slots if body else None)
        return service.describe(session, project_id)


@router.delete("/models/{name}", status_code=204)
def delete_model(context: AppContext, user: CurrentUser, project_id: Id, name: ModelName) -> None:
    with context.database.write() as session:
        require_role(session, user, project_id, Role.ADMIN)
        service.delete_version(session, context.storage, project_id, name)


@router.get("/models/{name}/worst")
def list_worst_images(
    context: AppContext,
    user: CurrentUser,
    project_id: Id,
    name: ModelName,
    slot: Slot | None = None,
    limit: Annotated[int, Query(ge=1, le=50)] = 8,
) -> list[schemas.ScoredImage]:
    """The held-out images that it did worst on; for an unchecked version, its own training images."""
    with context.database.read() as session:
        require_role(session, user, project_id, Role.ANNOTATOR)
        return report.worst_images(session, service.find_version(session, project_id, name), slot, limit)


@router.get("/models/{name}/download", response_class=ZipResponse)
def download_model(context: AppContext, user: CurrentUser, project_id: Id, name: ModelName) -> ZipResponse:
    """Safetensors weights with their settings and scores. Unpacked, `fewmask_ml.load_predictor` reads it."""
    version = _for_download(context, user, project_id, name)
    return ZipResponse(archive.pack(context, version), headers=_attachment(f"{version.name}.zip"))


@router.get("/models/{name}/onnx", response_class=OnnxResponse)
def download_model_onnx(
    context: AppContext, user: CurrentUser, project_id: Id, name: ModelName
) -> OnnxResponse:
    """An automatic or PNL model as ONNX. The first request converts it, which can take a minute."""
    version = _for_download(context, user, project_id, name)
    if version.method not in EXPORTS_TO_ONNX:
        raise BadInput(f"{version.name} has no ONNX form. Only `automatic` and `pnl` models have one.")
    files = VersionFiles.of(version)
    key = f"{files.folder}/model.onnx"
    if not context.storage.exists(key):
        with files.on_disk(context) as folder, scratch_folder(context) as scratch:
            isolated.export_onnx(context.settings, folder, scratch / "model.onnx")
            context.storage.put(key, scratch / "model.onnx")
    return OnnxResponse(context.storage.stream(key), headers=_attachment(f"{version.name}.onnx"))


def _for_download(context: Context, user: Caller, project_id: int, name: str) -> VersionRow:
    with context.database.read() as session:
        require_role(session, user, project_id, Role.REVIEWER)
        return service.find_version(session, project_id, name)


def _attachment(file_name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{file_name}"'}
