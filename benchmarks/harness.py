"""What the benchmarks share: a real server in a temporary folder, timing, and tables."""

import os
import platform
import statistics
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import httpx
import psutil

from benchmarks.processes import Program, answers, free_port, inherited_variables

if TYPE_CHECKING:
    from fewmask import Client

FEWMASK = Path(sys.executable).with_name("fewmask")


class Server(Program):
    """`fewmask serve` on a free port. Its log lies in `folder`, and its data too unless told otherwise."""

    def __init__(
        self,
        folder: Path,
        variables: Mapping[str, str] | None = None,
        *options: str,
        data: Path | None = None,
    ) -> None:
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        self.data = data or folder / "data"
        # A state folder of its own keeps this server from being found by the user's commands.
        # A learner would take its share of the CPU from whatever is being timed or tested.
        variables = {
            "XDG_STATE_HOME": str(folder / "state"),
            "FEWMASK_LEARNING": "false",
            **(variables or {}),
        }
        command = [FEWMASK, "serve", "--data", self.data, "--port", port, *options]
        super().__init__(command, folder / "server.log", variables)

    def is_ready(self) -> bool:
        return answers(f"{self.url}/health")

    @property
    def token(self) -> str:
        return (self.data / "admin-token").read_text().strip()

    @property
    def environment(self) -> dict[str, str]:
        """For running `fewmask` commands against this server."""
        return {**inherited_variables(), "FEWMASK_URL": self.url, "FEWMASK_TOKEN": self.token}

    def serving_and_working_megabytes(self) -> tuple[float, float]:
        """The API process, and the worker with its jobs."""
        serving = self.memory_megabytes(alone=True)
        return serving, self.memory_megabytes() - serving

    def client(self) -> "Client":
        from fewmask import Client

        return Client(self.url, self.token)

    def http(self, timeout: float = 600) -> httpx.Client:
        headers = {"Authorization": f"Bearer {self.token}"}
        return httpx.Client(base_url=self.url, headers=headers, timeout=timeout, trust_env=False)


@contextmanager
def temporary_folder() -> Iterator[Path]:
    with TemporaryDirectory(prefix="fewmask-benchmark-") as name:
        # PostgreSQL will not run as root, and its user must be able to pass through.
        Path(name).chmod(0o711)
        yield Path(name)


@contextmanager
def temporary_server() -> Iterator[Server]:
    with temporary_folder() as folder, Server(folder) as server:
        yield server


def seconds(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def median_seconds(action: Callable[[], object], repeats: int) -> float:
    """After one call that is not counted."""
    action()
    return statistics.median(seconds(action) for _ in range(repeats))


def percentile(values: Iterable[float], share: float) -> float:
    """The value that `share` (0 to 1) of them do not exceed. NaN for none."""
    ordered = sorted(values)
    return ordered[min(len(ordered) - 1, int(share * len(ordered)))] if ordered else float("nan")


def duration(value: float) -> str:
    return f"{value:.2f} s" if value >= 1 else f"{value * 1000:.{1 if value < 0.1 else 0}f} ms"


def machine() -> str:
    cores = len(psutil.Process().cpu_affinity() or ()) if sys.platform != "darwin" else os.cpu_count()
    memory = psutil.virtual_memory().total / 2**30
    return f"{platform.machine()}, {cores} cores, {memory:.0f} GB, Python {platform.python_version()}"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As Markdown, ready for the docs."""
    cells = [list(header), *([str(cell) for cell in row] for row in rows)]
    widths = [max(3, *(len(row[column]) for row in cells)) for column in range(len(header))]
    cells.insert(1, ["-" * width for width in widths])
    for row in cells:
        print("|", " | ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)), "|")
    print(flush=True)
