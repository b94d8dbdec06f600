"""A training job's working folder. It outlasts an attempt, so that the next one can resume."""

import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sqlalchemy import select

from fewmask_server.context import Context
from fewmask_server.jobs.periodic import repeat
from fewmask_server.jobs.running import RunningJob
from fewmask_server.jobs.tables import JobRow

_MIRROR = "checkpoints"
_MIRROR_SECONDS = 20.0
_MIRRORED_SUFFIXES = (".json", ".safetensors")


def job_folder(job: RunningJob) -> Path:
    return job.context.settings.data / "work" / str(job.id)


@contextmanager
def checkpoint_folder(job: RunningJob) -> Iterator[Path]:
    """A shared file store gets a mirror of it, since the next attempt may run in another container."""
    folder, storage, prefix = job_folder(job) / "checkpoints", job.context.storage, f"{_MIRROR}/{job.id}"
    if job.attempt == 1:  # A restored database can give out an id a second time.
        shutil.rmtree(job_folder(job), ignore_errors=True)
    folder.mkdir(parents=True, exist_ok=True)
    if not job.context.settings.storage_url:
        yield folder
        return
    if job.attempt > 1:
        for key in list(storage.keys(prefix)):
            storage.download(key, folder / key.removeprefix(f"{prefix}/"))
    mirrored = _modified_times(folder)

    def mirror_checkpoints() -> None:
        for path, modified in _modified_times(folder).items():
            if mirrored.get(path) != modified:
                # Checkpoints are replaced by renaming, so an open file stays whole.
                with suppress(FileNotFoundError), path.open("rb") as file:
                    storage.put(f"{prefix}/{path.relative_to(folder).as_posix()}", file)
                mirrored[path] = modified

    stop = threading.Event()
    repeat(mirror_checkpoints, _MIRROR_SECONDS, stop)
    try:
        yield folder
    finally:
        stop.set()


def clear_finished(context: Context) -> None:
    """Removes what ended jobs left, cancelled and erased ones included."""
    folders = {
        int(path.name): path for path in context.settings.data.glob("work/[0-9]*") if path.name.isdecimal()
    }
    mirrors = {int(key.split("/")[1]) for key in context.storage.keys(_MIRROR)}
    if not folders and not mirrors:
        return
    with context.database.read() as session:
        active = set(session.scalars(select(JobRow.id).where(JobRow.state.in_(("queued", "running")))))
    for job_id in folders.keys() - active:
        shutil.rmtree(folders[job_id], ignore_errors=True)
    for job_id in mirrors - active:
        context.storage.delete_folder(f"{_MIRROR}/{job_id}")


def _modified_times(folder: Path) -> dict[Path, int]:
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.suffix in _MIRRORED_SUFFIXES}
