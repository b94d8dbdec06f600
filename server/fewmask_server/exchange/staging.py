"""Where uploads wait for their job, and exports for their download.

Both lie in storage, because the worker may be on another machine. One request's files are stored end to end
as one batch, beside an index that is written last: a batch without an index does not count.
"""

import secrets
import time
from collections.abc import Iterator
from datetime import timedelta
from typing import IO, Literal

from pydantic import BaseModel

from fewmask_server.database import now
from fewmask_server.errors import Conflict, NotFound
from fewmask_server.exchange.schemas import FileRole, ImportPlan, ImportReport
from fewmask_server.storage import Storage, project_folder

KEPT_FOR = timedelta(days=3)
IMPORT_ID_PATTERN = r"^[0-9a-f]{32}$"


class BatchIndex(BaseModel):
    version: Literal[1] = 1
    role: FileRole
    source: str
    files: list[tuple[str, int]]
    """Names and sizes, in stored order."""


class StagedImport:
    def __init__(self, storage: Storage, project_id: int, import_id: str) -> None:
        self.storage, self.id = storage, import_id
        folder = f"{_imports_folder(project_id)}/{import_id}"
        self._folder = folder
        self._open, self._report, self._batches = f"{folder}/open", f"{folder}/report", f"{folder}/batches"

    @classmethod
    def create(cls, storage: Storage, project_id: int) -> "StagedImport":
        staged = cls(storage, project_id, secrets.token_hex(16))
        storage.put(staged._open, b"", durable=False)
        return staged

    def is_open(self) -> bool:
        return self.storage.exists(self._open)

    def require_open(self) -> None:
        if self.is_open():
            return
        if self.storage.exists(self._report) or any(self.storage.keys(self._batches)):
            raise Conflict("That import has already been started, or was discarded: create a new one.")
        raise NotFound("That import has expired, or went when something was erased: create a new one.")

    def add_batch(self, content: IO[bytes], index: BatchIndex) -> None:
        key = f"{self._batches}/{time.time_ns()}-{secrets.token_hex(4)}"
        self.storage.put(f"{key}.bytes", content)
        self.storage.put(f"{key}.json", index.model_dump_json().encode())

    def close(self) -> None:
        self.storage.delete(self._open)

    def index_keys(self) -> list[str]:
        return sorted(key for key in self.storage.keys(self._batches) if key.endswith(".json"))

    def batches(self) -> Iterator[tuple[str, BatchIndex]]:
        """The key of each batch's bytes with its index, oldest first."""
        for key in self.index_keys():
            yield key.removesuffix(".json") + ".bytes", BatchIndex.model_validate_json(self.storage.get(key))

    def put_plan(self, job_id: int, plan: ImportPlan) -> None:
        """Beside the files, so that its names and pictures go when they do."""
        self.storage.put(f"{self._batches}/{job_id}.plan", plan.model_dump_json().encode(), durable=False)

    def plan(self, job_id: int) -> ImportPlan:
        try:
            return ImportPlan.model_validate_json(self.storage.get(f"{self._batches}/{job_id}.plan"))
        except FileNotFoundError:
            raise NotFound("That plan is not ready, or its import has run or expired.") from None

    def finish(self, report: ImportReport) -> None:
        self.storage.put(self._report, report.model_dump_json().encode())
        self.storage.delete_folder(self._batches)

    def discard(self) -> None:
        self.close()  # First, so that nobody starts it on half of its files.
        self.storage.delete_folder(self._folder)

    def report(self) -> ImportReport | None:
        try:
            return ImportReport.model_validate_json(self.storage.get(self._report))
        except FileNotFoundError:
            return None


def export_key(project_id: int, job_id: int) -> str:
    return f"{_exchange_folder(project_id)}/exports/{job_id}.zip"


def sweep(storage: Storage, project_id: int) -> None:
    """Deletes a project's abandoned uploads, and its old reports and exports."""
    storage.delete_older(_exchange_folder(project_id), now() - KEPT_FOR)


def discard_open_imports(storage: Storage, project_id: int) -> None:
    """Those that were never started. Whoever is still adding files to one is told to begin again."""
    folder = _imports_folder(project_id)
    for import_id in {key.removeprefix(f"{folder}/").partition("/")[0] for key in storage.keys(folder)}:
        staged = StagedImport(storage, project_id, import_id)
        if staged.is_open():
            staged.discard()


def _imports_folder(project_id: int) -> str:
    return f"{_exchange_folder(project_id)}/imports"


def _exchange_folder(project_id: int) -> str:
    return f"{project_folder(project_id)}/exchange"
