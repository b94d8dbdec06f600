"""Which model answers: the one choice that every caller makes. Stock SAM is a model like any other."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from sqlalchemy import Row, bindparam, func, select
from sqlalchemy.orm import Session

from fewmask_ml.backbones import STOCK_NAME
from fewmask_ml.catalogue import SLOTS, ModelKind, Slot
from fewmask_ml.inference import Picture
from fewmask_server.errors import BadInput, Conflict
from fewmask_server.models import service
from fewmask_server.models.files import LookAlikeFiles, ModelFiles, StockFiles, VersionFiles
from fewmask_server.models.tables import SlotChange, VersionRow, version_name
from fewmask_server.models.windows import seen_through
from fewmask_server.projects.classes import ClassMap, class_map
from fewmask_server.settings import MEGABYTE
from fewmask_server.windows.schemas import LearntWindows

# Built once, since it runs on every click.
_LIVE = (
    select(SlotChange.slot, VersionRow.project_id, VersionRow.token, VersionRow.method, VersionRow.number)
    .add_columns(VersionRow.info, VersionRow.class_ids, VersionRow.size_bytes, VersionRow.masked_images)
    .add_columns(VersionRow.learnt, VersionRow.windows)
    .join_from(SlotChange, VersionRow)
    .where(
        SlotChange.id.in_(
            select(func.max(SlotChange.id))
            .where(SlotChange.project_id == bindparam("project"))
            .group_by(SlotChange.slot)
        )
    )
)


@dataclass(frozen=True)
class Model:
    """What a caller needs to know of a model without loading it."""

    name: str
    slots: tuple[Slot, ...]
    files: ModelFiles
    size_bytes: int
    masked_count: int = 0
    """How many masked images it learnt from."""
    classes: ClassMap = field(default_factory=dict)
    """From its own class ids to the project's present ones."""
    method: ModelKind | None = None
    learnt: bool = False
    windows: LearntWindows | None = None
    """None where it sees deep images as people do."""

    @classmethod
    def of(cls, version: VersionRow | Row[Any], classes: ClassMap) -> Self:
        return cls(
            version_name(version.method, version.number, version.learnt),
            SLOTS[version.method],
            VersionFiles.of(version),
            version.size_bytes,
            version.masked_images,
            dict(zip(version.info["class_ids"], version.class_ids, strict=True)),
            version.method,
            version.learnt,
            version.windows,
        ).following(classes)

    @property
    def class_ids(self) -> set[int]:
        """The project's present classes that it was trained on."""
        return {present for present in self.classes.values() if present}

    def following(self, classes: ClassMap) -> Self:
        """The same model, after any merging and deleting of classes."""
        return replace(self, classes={own: classes.get(then or 0) for own, then in self.classes.items()})

    def sees(self, picture: Picture) -> Picture:
        """Through the window that it learnt with."""
        return seen_through(self.windows, picture)

    def knows(self, class_id: int | None) -> bool:
        """A model that follows clicks can outline a class that it was never trained on."""
        return class_id is None or "click" in self.slots or class_id in self.class_ids

    def check(self, slot: Slot, class_id: int | None) -> Self:
        """Refuses what the model cannot answer, before anyone waits for it to load."""
        if slot == "automatic" and slot not in self.slots:
            raise BadInput(f"The model {self.name} needs a prompt. Give a box or a point.")
        if not self.knows(class_id):
            raise BadInput(f"{self.name} was not trained on that class. Label some of it, then train again.")
        return self


STOCK_MODEL = Model(STOCK_NAME, service.STOCK_SLOTS, StockFiles(), 160 * MEGABYTE)
LOOK_ALIKE_MODEL = Model("look-alikes", (), LookAlikeFiles(), 260 * MEGABYTE)


@dataclass(frozen=True)
class LiveModels:
    project_id: int
    by_slot: Mapping[Slot, Model]
    """Only the `automatic` slot can be empty."""
    classes: ClassMap = field(default_factory=dict)

    def slot_for(self, slot: Slot, class_id: int | None) -> Slot:
        """A box of a class that the box model never saw goes to the model that follows clicks."""
        return "click" if slot == "box" and not self.by_slot["box"].knows(class_id) else slot

    def choose(self, slot: Slot, class_id: int | None = None) -> Model:
        if slot not in self.by_slot:
            raise Conflict(
                "No automatic model is live yet, so nothing can be found without a box or a point. "
                "Give one, or have an admin train a model."
            )
        return self.by_slot[self.slot_for(slot, class_id)].check(slot, class_id)


def live_models(session: Session, project_id: int) -> LiveModels:
    rows = session.connection().execute(_LIVE, {"project": project_id}).all()
    classes = class_map(session, project_id) if rows else {}
    trained = {row.slot: Model.of(row, classes) for row in rows}
    return LiveModels(project_id, dict.fromkeys(STOCK_MODEL.slots, STOCK_MODEL) | trained, classes)


def named_model(session: Session, project_id: int, name: str) -> Model:
    if name == STOCK_MODEL.name:
        return STOCK_MODEL
    return Model.of(service.find_version(session, project_id, name), class_map(session, project_id))
