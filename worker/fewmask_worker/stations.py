"""The places where a worker process runs jobs: one for each working GPU (or one CPU), and two for files."""

import json
import logging
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass

from fewmask_ml.options import device_setting
from fewmask_server.jobs.schemas import Lane

logger = logging.getLogger(__name__)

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
    """Asks a process of its own, so that this one holds neither PyTorch nor the GPUs."""
    wanted = device_setting()
    # Starting PyTorch takes seconds, which a machine with no NVIDIA driver is spared.
    if wanted not in ("auto", "cuda") or not shutil.which("nvidia-smi"):
        return []
    trial = [sys.executable, "-P", "-m", "fewmask_ml.gpu_trial"]
    listing = subprocess.run(trial, stdout=subprocess.PIPE, text=True, check=False)
    return usable_gpus(listing.stdout)


def usable_gpus(listing: str) -> list[tuple[str, str | None]]:
    """The description and UUID of each GPU whose trial passed."""
    gpus = [json.loads(line) for line in listing.splitlines()]
    for gpu in gpus:
        if gpu["fault"]:
            logger.warning("%s is not used: %s", gpu["name"], gpu["fault"])
    return [(gpu["name"], gpu["uuid"]) for gpu in gpus if not gpu["fault"]]
