"""The places where a worker process runs jobs: one for each GPU (or one CPU), and two for files."""

import os
import shutil
import subprocess
from dataclasses import dataclass

from fewmask_server.jobs.schemas import Lane

# Two, so that a long import does not hold up an export.
_FILE_STATIONS = 2


@dataclass(frozen=True)
class Station:
    id: str
    lane: Lane
    device: str
    gpu: str | None = None
    """The GPU's UUID, which is the same in every container that sees it."""


def find_stations(process_id: str, lane: Lane) -> list[Station]:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    cpu = (f"CPU, {cores} {'core' if cores == 1 else 'cores'}", None)
    devices = [cpu] * _FILE_STATIONS if lane == "files" else _gpus() or [cpu]
    return [Station(f"{process_id}/{lane}-{number}", lane, *each) for number, each in enumerate(devices, 1)]


def _gpus() -> list[tuple[str, str | None]]:
    """Asks nvidia-smi, since asking torch would cost seconds and tie CUDA to this process."""
    if not shutil.which("nvidia-smi"):
        return []
    query = ["nvidia-smi", "--query-gpu=index,uuid,memory.total,name", "--format=csv,noheader"]
    listing = subprocess.run(query, capture_output=True, text=True, check=False)
    return (
        visible_gpus(listing.stdout, os.environ.get("CUDA_VISIBLE_DEVICES")) if not listing.returncode else []
    )


def visible_gpus(listing: str, visible: str | None) -> list[tuple[str, str | None]]:
    """The description and UUID of each listed GPU that `visible` names by its index or its UUID's start."""
    names = None if visible is None else [name.strip() for name in visible.split(",") if name.strip()]
    rows = [line.split(", ", 3) for line in listing.splitlines() if line.strip()]
    return [
        (f"{model}, {memory}", uuid)
        for index, uuid, memory, model in rows
        if names is None or any(name == index or uuid.startswith(name) for name in names)
    ]
