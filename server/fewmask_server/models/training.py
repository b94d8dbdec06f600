"""Asking for training and pre-labelling, by hand or as masks are confirmed."""

from collections.abc import Mapping
from typing import Any, get_args

from pydantic import TypeAdapter
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from fewmask_ml.catalogue import Method, presets, resolve_settings, settings_class
from fewmask_server.database import Database
from fewmask_server.errors import BadInput, Conflict
from fewmask_server.images.tables import MASKED
from fewmask_server.jobs import service as jobs
from fewmask_server.jobs.schemas import Job
from fewmask_server.jobs.tables import JobRow
from fewmask_server.models.pool import CHECKED_FROM, FIRST_MASKS, count_images
from fewmask_server.models.schemas import MethodInfo, PrelabelRequest, Retraining, Setting, TrainRequest
from fewmask_server.models.service import lock_models
from fewmask_server.models.tables import RetrainingRow
from fewmask_server.projects.tables import Project

_MOST_WAITING = 20
_TITLES: Mapping[Method, tuple[str, str]] = {
    "auto": (
        "Recommended",
        "Tunes a prompt model, which then teaches an automatic one. Uses every kind of label.",
    ),
    "prompt": ("Prompt model", "SAM 2.1, tuned on your masks. Answers boxes, clicks and corrections."),
    "box-guided": ("Box-guided", "Learns from a few masks and many boxes. Answers boxes."),
    "pnl": ("Point-neighborhood learning", "Learns from a few masks and many points. Needs no prompt."),
    "automatic": (
        "U-Net",
        "Learns from masks only, and needs no prompt.",
    ),
    "finder": ("Finder", "A small head on frozen features, as learnt while you label. Needs no prompt."),
}
# With few masks, and with enough to check a version.
_MINUTES: Mapping[Method, tuple[float, float]] = {
    "auto": (1.5, 10),
    "prompt": (1, 3),
    "box-guided": (2, 5),
    "pnl": (3, 10),
    "automatic": (2, 10),
    "finder": (1, 2),
}


def default_minutes(method: Method, masked_images: int) -> float:
    return _MINUTES[method][masked_images >= CHECKED_FROM]


def start_training(session: Session, project_id: int, user_id: int | None, request: TrainRequest) -> Job:
    resolve_settings(request.method, request.preset, request.settings)
    masked = count_images(session, project_id, MASKED)
    if not masked:
        raise BadInput("There are no confirmed masks to train on. Confirm or import about five, then train.")
    queued = select(func.count()).where(JobRow.project_id == project_id, JobRow.state == "queued")
    if session.scalars(queued.where(JobRow.kind == "train")).one() >= _MOST_WAITING:
        raise Conflict(f"{_MOST_WAITING} training jobs are waiting already. Cancel some, or let them finish.")
    if retraining := session.get(RetrainingRow, project_id):
        retraining.masked_images_at_last_run = masked
    minutes = request.minutes or default_minutes(request.method, masked)
    return jobs.submit(session, "train", project_id, user_id, {**request.model_dump(), "minutes": minutes})


def start_prelabelling(
    session: Session, project_id: int, user_id: int | None, request: PrelabelRequest
) -> Job:
    lock_models(session, project_id)
    if jobs.has_job(session, project_id, "prelabel", "queued"):
        raise Conflict("A pre-labelling job is waiting already. Let it run, or cancel it.")
    return jobs.submit(session, "prelabel", project_id, user_id, request.model_dump())


def get_retraining(session: Session, project_id: int) -> Retraining:
    row = session.get(RetrainingRow, project_id)
    return Retraining.model_validate(row) if row else Retraining()


def set_retraining(session: Session, project_id: int, wanted: Retraining) -> None:
    lock_models(session, project_id)
    row = session.get(RetrainingRow, project_id)
    if row is None:
        trained = jobs.has_job(session, project_id, "train", "queued", "running", "succeeded")
        since = count_images(session, project_id, MASKED) if trained else 0
        row = RetrainingRow(project_id=project_id, masked_images_at_last_run=since)
        session.add(row)
    for name, value in wanted:
        setattr(row, name, value)


def retrain_where_due(database: Database) -> None:
    """Every API process calls this; the lock lets only one of them start a run."""
    enabled = select(RetrainingRow).join(Project).where(RetrainingRow.enabled, Project.deleted_at.is_(None))
    with database.read() as session:
        counted = [
            (row, count_images(session, row.project_id, MASKED)) for row in session.scalars(enabled).all()
        ]
        changed = [
            row.project_id
            for row, masked in counted
            if masked < row.masked_images_at_last_run or _is_due(session, row, masked)
        ]
    for project_id in changed:
        with database.write() as session:
            _retrain_if_due(session, project_id)


def _retrain_if_due(session: Session, project_id: int) -> None:
    lock_models(session, project_id)
    row, masked = session.get(RetrainingRow, project_id), count_images(session, project_id, MASKED)
    if row is None:
        return
    # Or masks that went to the trash would have to be made up for before any new one counted.
    row.masked_images_at_last_run = min(row.masked_images_at_last_run, masked)
    if _is_due(session, row, masked):
        start_training(session, project_id, None, TrainRequest(method=row.method, minutes=row.minutes))


def _is_due(session: Session, row: RetrainingRow, masked: int) -> bool:
    since = row.masked_images_at_last_run
    needed = since + row.every if since else min(row.every, FIRST_MASKS)
    return masked >= needed and not jobs.has_job(session, row.project_id, "train", "queued", "running")


def describe_methods(session: Session, project_id: int) -> list[MethodInfo]:
    masked = count_images(session, project_id, MASKED)
    return [
        MethodInfo(
            method=method,
            title=_TITLES[method][0],
            description=_TITLES[method][1],
            default_minutes=default_minutes(method, masked),
            presets=TypeAdapter(Any).dump_python(presets(method), mode="json"),
            settings=[
                _setting(name, schema)
                for name, schema in settings_class(method).model_json_schema()["properties"].items()
            ],
        )
        for method in get_args(Method)
    ]


def _setting(name: str, schema: Mapping[str, Any]) -> Setting:
    # An optional setting is its type or null, and the bounds are on the type.
    shape = next((each for each in schema.get("anyOf", ()) if each.get("type") != "null"), schema)
    kind = shape.get("type")
    return Setting(
        name=name,
        description=schema.get("description", ""),
        type=kind if kind in ("boolean", "integer", "number", "string") else "json",
        default=schema.get("default"),
        choices=shape.get("enum"),
        minimum=shape.get("minimum", shape.get("exclusiveMinimum")),
        maximum=shape.get("maximum", shape.get("exclusiveMaximum")),
    )
