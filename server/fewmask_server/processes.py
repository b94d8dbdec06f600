"""Child processes that cannot outlive their parent, however it ends.

The parent sends one line of orders on the child's standard input, and keeps that pipe open. The operating
system closes it when the parent is gone, even after SIGKILL.
"""

import json
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TextIO

from fewmask_server.context import Context
from fewmask_server.database.migrate import all_tables
from fewmask_server.operations.logs import configure_logging
from fewmask_server.settings import Settings


def start(
    module: str,
    settings: Settings,
    orders: Mapping[str, Any],
    environment: Mapping[str, str] | None = None,
    *,
    replies: bool = False,
) -> subprocess.Popen[bytes]:
    """Settings go through the pipe too: they hold passwords, and arguments are public."""
    child = subprocess.Popen(
        # -P, or a file in the user's working folder could stand in for a library.
        [sys.executable, "-P", "-m", module],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE if replies else None,
        env={**os.environ, **(environment or {})},
        bufsize=0,
        # Ctrl+C then reaches only the parent, which stops its children in good order. A new session
        # would not do: Linux shares the CPU evenly between sessions, whatever their priority.
        process_group=0,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),  # The same, on Windows.
    )
    assert child.stdin is not None
    line = json.dumps({**orders, "settings": settings.model_dump(mode="json")}).encode() + b"\n"
    with suppress(BrokenPipeError):  # The caller learns of a dead child by waiting for it.
        child.stdin.write(line)
    return child


def receive_orders() -> tuple[Context, dict[str, Any]]:
    line = sys.stdin.buffer.readline()
    if not line:
        sys.exit(0)
    orders = json.loads(line)
    settings = Settings(**orders["settings"])
    configure_logging(settings)
    all_tables()
    return Context.open(settings), orders


def reply_pipe() -> TextIO:
    """For a child that was started with `replies`. Libraries print, so standard output joins the log."""
    pipe = os.fdopen(os.dup(sys.stdout.fileno()), "w", buffering=1, encoding="utf-8")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    return pipe


def exit_with_parent(last_words: Callable[[], object] = lambda: None) -> None:
    # On Windows, importing NumPy hangs for as long as a thread waits on standard input. So the pipe is moved.
    pipe = os.dup(sys.stdin.fileno())
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), sys.stdin.fileno())

    def watch() -> None:
        os.read(pipe, 1)
        # The last words may need a database that is down.
        threading.Timer(5, os._exit, [0]).start()
        try:
            last_words()
        finally:
            os._exit(0)

    threading.Thread(target=watch, name="parent watch", daemon=True).start()


def describe_exit(code: int) -> str:
    if code >= 0:
        return f"ended with exit code {code}; the worker's log has the details"
    if -code == signal.SIGKILL:
        return "was killed, most likely for want of memory; give the worker more, or use smaller settings"
    return f"was ended by a signal ({signal.strsignal(-code)})"
