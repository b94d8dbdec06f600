"""A version's files in storage, and loading them as a predictor."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal, Protocol

from pydantic import BaseModel
from sqlalchemy import Row, select

from fewmask_ml.catalogue import PRETRAINED, Slot
from fewmask_ml.inference import Picture, Prediction, Predictor, Prompt, load_predictor, load_stock_sam
from fewmask_ml.lookalikes import load_searcher
from fewmask_ml.saved import INFO_FILE, WEIGHTS_FILE
from fewmask_ml.weights import DINO_REPOSITORY, SAM_REPOSITORY
from fewmask_server.context import Context
from fewmask_server.database import now
from fewmask_server.errors import Busy, NotFound
from fewmask_server.models.tables import VersionRow
from fewmask_server.models.windows import seen_through
from fewmask_server.storage import Storage, project_folder
from fewmask_server.windows.schemas import LearntWindows

MODEL_FILES = (WEIGHTS_FILE, INFO_FILE)
RECORD_FILE = "record.json"
_LONGEST_UPLOAD = timedelta(hours=6)


class Record(BaseModel):
    """What later comparisons need to know of a version. Images are named by a hash of their content."""

    format: Literal[1] = 1
    seen: list[str] = []
    scores: dict[Slot, dict[str, float]] = {}
    """Its score on each image that the gate tried it on."""
    protocol: int = 2
    """How those scores were taken."""
    surrounding_classes: list[int] = []
    """Those of its own classes that often run all round the image."""


class ModelFiles(Protocol):
    """Where a model comes from. Equal ones give the same model."""

    @property
    def token(self) -> str: ...

    @property
    def pretrained(self) -> tuple[str, ...]:
        """The repositories whose weights must be on this machine before it can load."""

    def record(self, storage: Storage) -> Record: ...

    def load(self, context: Context, *, compiled: bool) -> Predictor: ...


@dataclass(frozen=True)
class StockFiles:
    token = "sam"
    pretrained = (SAM_REPOSITORY,)

    def record(self, storage: Storage) -> Record:
        return Record()

    def load(self, context: Context, *, compiled: bool) -> Predictor:
        return load_stock_sam(context.settings.weights_dir)


@dataclass(frozen=True)
class LookAlikeFiles:
    token = "look-alikes"
    pretrained = (SAM_REPOSITORY, DINO_REPOSITORY)

    def record(self, storage: Storage) -> Record:
        return Record()

    def load(self, context: Context, *, compiled: bool) -> Predictor:
        return load_searcher(context.settings.weights_dir)


@dataclass(frozen=True)
class VersionFiles:
    project_id: int
    token: str
    pretrained: tuple[str, ...] = ()

    @classmethod
    def of(cls, version: VersionRow | Row[Any]) -> "VersionFiles":
        return cls(version.project_id, version.token, PRETRAINED.get(version.method, ()))

    @property
    def folder(self) -> str:
        return f"{project_folder(self.project_id)}/models/{self.token}"

    def store(self, storage: Storage, source: Path, record: Record) -> None:
        try:
            for name in MODEL_FILES:
                storage.put(f"{self.folder}/{name}", source / name)
            storage.put(f"{self.folder}/{RECORD_FILE}", record.model_dump_json().encode())
        except Busy:
            storage.delete_folder(self.folder)
            raise

    def record(self, storage: Storage) -> Record:
        return Record.model_validate_json(storage.get(f"{self.folder}/{RECORD_FILE}"))

    def download(self, storage: Storage, destination: Path) -> None:
        try:
            for name in MODEL_FILES:
                storage.download(f"{self.folder}/{name}", destination / name)
        except FileNotFoundError as error:
            raise NotFound("That version's files are gone. Roll back to another, or train again.") from error

    @contextmanager
    def on_disk(self, context: Context) -> Iterator[Path]:
        folder = context.storage.local_path(self.folder)
        if folder and (folder / INFO_FILE).exists():
            yield folder
            return
        with scratch_folder(context) as scratch:
            self.download(context.storage, scratch)
            yield scratch

    def load(self, context: Context, *, compiled: bool) -> Predictor:
        with self.on_disk(context) as folder:
            return load_predictor(folder, compiled)


def sweep_unused(context: Context, project_id: int) -> None:
    """Deletes the files of no version, left by a process that was killed while storing or pruning one."""
    root = VersionFiles(project_id, "").folder
    old = context.storage.keys(root, older_than=now() - _LONGEST_UPLOAD)
    tokens = {key.removeprefix(root).partition("/")[0] for key in old}
    with context.database.read() as session:
        kept = select(VersionRow.token).where(
            VersionRow.project_id == project_id, VersionRow.pruned_at.is_(None)
        )
        tokens -= set(session.scalars(kept))
    for token in tokens:
        context.storage.delete_folder(VersionFiles(project_id, token).folder)


@contextmanager
def scratch_folder(context: Context) -> Iterator[Path]:
    """In the data folder, since the system's temporary folder is often small, or in memory."""
    with TemporaryDirectory(prefix=".model-", dir=context.settings.data) as folder:
        yield Path(folder)


class InProjectClasses(Predictor):
    """Takes and gives the project's present class ids, whatever has become of the model's own.

    It shows the model deep images through `windows`, if it has any of its own.
    """

    def __init__(
        self, predictor: Predictor, classes: Mapping[int, int | None], windows: LearntWindows | None = None
    ) -> None:
        self._predictor, self._classes, self._windows = predictor, classes, windows
        self.slots = predictor.slots

    def predict(
        self, picture: Picture, prompts: Sequence[Prompt] = (), class_id: int | None = None
    ) -> list[Prediction]:
        own = [own for own, present in self._classes.items() if class_id and present == class_id]
        picture = seen_through(self._windows, picture)
        found = self._predictor.predict(picture, prompts, own[0] if len(own) == 1 else None)
        named = [replace(each, class_id=self._classes.get(each.class_id or 0)) for each in found]
        if prompts:
            return [replace(each, class_id=class_id or each.class_id) for each in named]
        return [each for each in named if each.class_id and class_id in (None, each.class_id)]

    def looks(self, picture: Picture) -> int:
        return self._predictor.looks(picture)
