"""A program that is started in the background, waited for, and ended with all that it started."""

import os
import socket
import subprocess
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

import httpx
import psutil

START_SECONDS = 300


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def wait_until(condition: Callable[[], object], seconds: float, what: str, pause: float = 0.05) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {seconds:g} s for {what}.")
        time.sleep(pause)


def answers(url: str) -> bool:
    try:
        return httpx.get(url, trust_env=False, verify=False, timeout=5).is_success
    except httpx.TransportError:
        return False


def inherited_variables() -> dict[str, str]:
    """Without the caller's own settings, which could point at a real installation."""
    return {
        name: value
        for name, value in os.environ.items()
        if name == "FEWMASK_WEIGHTS_DIR" or not name.startswith(("FEWMASK_", "AWS_"))
    }


class Program:
    """Can be started again after it has been stopped or killed. Its output is appended to `log`."""

    user: str | None = None

    def __init__(
        self, command: Sequence[object], log: Path, variables: Mapping[str, str] | None = None
    ) -> None:
        self.command = [str(part) for part in command]
        self.log = log
        self.variables = dict(variables or {})
        self._process: subprocess.Popen[bytes] | None = None
        self._orphans: list[psutil.Process] = []

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def is_ready(self) -> bool:
        return True

    def is_running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def start(self) -> None:
        self.log.parent.mkdir(parents=True, exist_ok=True)
        with self.log.open("ab") as log:
            self._process = subprocess.Popen(
                self.command,
                env={**inherited_variables(), **self.variables},
                cwd=self.log.parent,
                user=self.user,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        wait_until(lambda: not self.is_running() or self.is_ready(), START_SECONDS, self.log.stem, pause=0.02)
        if not self.is_running():
            raise RuntimeError(
                f"{self.log.stem} did not start:\n{self.log.read_text(errors='replace')[-3000:]}"
            )

    def family(self) -> list[psutil.Process]:
        """The program, then its descendants."""
        if self._process is None or not self.is_running():
            return []
        try:
            root = psutil.Process(self._process.pid)
            return [root, *root.children(recursive=True)]
        except psutil.NoSuchProcess:
            return []

    def kill(self, *, alone: bool = False) -> None:
        """SIGKILL. With `alone`, its children are left to notice."""
        family = self.family()
        self._orphans += family[1:]
        self._end(family[:1] if alone else family)

    def stop(self) -> None:
        family = self.family()
        if self._process is not None:
            self._process.terminate()
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(10)
        self._end(family + self._orphans)

    def surviving_orphans(self) -> list[psutil.Process]:
        return [process for process in self._orphans if is_alive(process)]

    def memory_megabytes(self, *, alone: bool = False) -> float:
        return megabytes(self.family()[: 1 if alone else None])

    def _end(self, processes: list[psutil.Process]) -> None:
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        if self._process is not None:
            self._process.wait()
        wait_until(lambda: not any(map(is_alive, processes)), 30, f"{self.log.stem} to end", pause=0.01)


def is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def megabytes(processes: Iterable[psutil.Process]) -> float:
    """Resident memory, added up."""
    total = 0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total / 1e6
