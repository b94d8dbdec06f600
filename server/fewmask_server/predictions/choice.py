"""Which image, class and model a request means. These queries run on every click, so they are built once."""

from dataclasses import dataclass, field
from datetime import timedelta
from functools import partial
from typing import Any, Self

from sqlalchemy import Row, Select, bindparam, or_, select
from sqlalchemy.orm import Session

from fewmask_ml.catalogue import SLOTS, Slot
from fewmask_ml.inference import Picture
from fewmask_server.database import now
from fewmask_server.errors import BadInput, Conflict, NotFound
from fewmask_server.images.files import load_view, view_version
from fewmask_server.images.tables import Image
from fewmask_server.jobs.tables import JobRow
from fewmask_server.models import service
from fewmask_server.models.files import VersionFiles, todays_classes
from fewmask_server.models.tables import SlotHolder, VersionRow
from fewmask_server.projects.classes import ClassMap, class_map
from fewmask_server.projects.tables import LabelClass, Project
from fewmask_server.settings import MEGABYTE
from fewmask_server.storage import Storage
from fewmask_server.users.access import MISSING_OR_HIDDEN

_IMAGE = (
    select(Image.project_id, Image.width, Image.height, Image.view_key)
    .where(Image.id == bindparam("image"))
    .where(Image.deleted_at.is_(None))
)
_PROJECT = select(Project.id).where(Project.name == bindparam("name"), Project.deleted_at.is_(None))
_CLASS_NAMES = select(LabelClass.id, LabelClass.name).where(
    LabelClass.project_id == bindparam("project"), LabelClass.deleted_at.is_(None)
)
_HOLDER = (
    select(VersionRow.project_id, VersionRow.token, VersionRow.method, VersionRow.number)
    .add_columns(VersionRow.info, VersionRow.class_ids, VersionRow.size_bytes)
    .select_from(SlotHolder)
    .outerjoin(VersionRow)
    .where(SlotHolder.project_id == bindparam("project"), SlotHolder.slot == bindparam("slot"))
    .order_by(SlotHolder.id.desc())
    .limit(1)
)
_PREVIOUS_HOLDER = _HOLDER.offset(1)
_LONGEST_STAND_IN = timedelta(seconds=60)


@dataclass(frozen=True)
class ChosenModel:
    name: str = service.STOCK
    files: VersionFiles | None = None
    """None for stock SAM."""
    size_bytes: int = 160 * MEGABYTE
    classes: ClassMap = field(default_factory=dict)
    knows_any_class: bool = True
    """A model that follows clicks can outline a class that it was never trained on."""

    @classmethod
    def of(cls, version: VersionRow | Row[Any], classes: ClassMap) -> Self:
        return cls(
            f"{version.method}-{version.number}",
            VersionFiles(version.project_id, version.token),
            version.size_bytes,
            todays_classes(version.info["class_ids"], version.class_ids, classes),
            "click" in SLOTS[version.method],
        )

    @property
    def key(self) -> str:
        return self.files.token if self.files else service.STOCK

    def knows(self, class_id: int | None) -> bool:
        return self.knows_any_class or class_id is None or class_id in self.classes.values()


def stored_picture(session: Session, storage: Storage, image_id: int) -> tuple[int, Picture]:
    """With its project's id. Check the caller's role in that project."""
    row = session.connection().execute(_IMAGE, {"image": image_id}).first()
    if row is None:
        raise NotFound(MISSING_OR_HIDDEN)
    load = partial(load_view, storage, row.view_key)
    return row.project_id, Picture(view_version(row.view_key), row.width, row.height, load)


def project_named(session: Session, name: str) -> int | None:
    project_id: int | None = session.connection().scalar(_PROJECT, {"name": name})
    return project_id


def class_names(session: Session, project_id: int) -> dict[int, str]:
    return {row.id: row.name for row in session.connection().execute(_CLASS_NAMES, {"project": project_id})}


def live_model(session: Session, project_id: int, slot: Slot, class_id: int | None = None) -> ChosenModel:
    if model := _holder(session, _HOLDER, project_id, slot):
        if slot == "box" and not model.knows(class_id):
            return live_model(session, project_id, "click")
        return _knowing(model, class_id)
    if slot == "automatic":
        raise Conflict(
            "No automatic model is live yet. Give a box or a point, train with `auto` or `pnl`, "
            "or name a version that was held back."
        )
    return ChosenModel()


def stand_in_for(session: Session, model: ChosenModel, slot: Slot) -> ChosenModel | None:
    """The slot's previous holder, if `model` has only just gone live and nobody was told so.

    Once a person's training job has ended, its versions answer, even if that means a wait.
    """
    if model.files is None or slot == "automatic":
        return None
    unannounced = (
        select(VersionRow.id)
        .join(JobRow, JobRow.id == VersionRow.job_id)
        .where(VersionRow.token == model.key, VersionRow.created_at > now() - _LONGEST_STAND_IN)
        .where(or_(JobRow.state == "running", JobRow.user_id.is_(None)))
    )
    if session.scalar(unannounced) is None:
        return None
    return _holder(session, _PREVIOUS_HOLDER, model.files.project_id, slot) or ChosenModel()


def replaced_models(session: Session, project_id: int) -> list[ChosenModel]:
    """The slots' previous holders, stock SAM included, apart from those that still answer in any slot."""

    def holders(query: Select[*tuple[Any, ...]]) -> dict[str, ChosenModel]:
        found = {slot: _holder(session, query, project_id, slot) for slot in service.ALL_SLOTS}
        models = [model or ChosenModel() for slot, model in found.items() if model or slot != "automatic"]
        return {model.key: model for model in models}

    live = holders(_HOLDER)
    return [model for key, model in holders(_PREVIOUS_HOLDER).items() if key not in live]


def named_model(session: Session, project_id: int, name: str, class_id: int | None) -> ChosenModel:
    if name == service.STOCK:
        return ChosenModel()
    version = service.find_version(session, project_id, name)
    return _knowing(ChosenModel.of(version, class_map(session, project_id)), class_id)


def _holder(
    session: Session, query: Select[*tuple[Any, ...]], project_id: int, slot: Slot
) -> ChosenModel | None:
    row = session.connection().execute(query, {"project": project_id, "slot": slot}).first()
    return ChosenModel.of(row, class_map(session, project_id)) if row and row.token else None


def _knowing(model: ChosenModel, class_id: int | None) -> ChosenModel:
    if not model.knows(class_id):
        raise BadInput(f"{model.name} was not trained on that class. Label some of it, then train again.")
    return model
