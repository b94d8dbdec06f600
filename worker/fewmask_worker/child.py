"""Runs one training-lane job in a process of its own.

That gives its memory back afterwards, lets a cancel kill it, keeps CUDA out of the worker, and lets it yield
the CPU. Progress goes up a pipe: a process that may get no CPU must not often hold the database's write lock.
"""

import json
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from io import BufferedReader, FileIO
from typing import cast

import psutil
from pydantic import TypeAdapter

from fewmask_server import processes
from fewmask_server.jobs.leases import Claim, Outcome
from fewmask_server.jobs.running import JobProgress, RunningJob
from fewmask_server.settings import Settings
from fewmask_worker.handlers import execute

_PROGRESS = TypeAdapter(JobProgress)


def run_in_child(
    settings: Settings,
    claim: Claim,
    gpu: str | None,
    started: float,
    on_progress: Callable[[JobProgress], None],
    stop: threading.Event,
) -> Outcome:
    orders = {"claim": asdict(claim), "started": started}
    environment = {"CUDA_VISIBLE_DEVICES": gpu} if gpu else {}
    outcome = None
    with processes.start(__name__, settings, orders, environment, replies=True) as child:

        def kill_when_stopped() -> None:
            stop.wait()
            child.kill()

        threading.Thread(target=kill_when_stopped, daemon=True).start()
        for line in BufferedReader(cast(FileIO, child.stdout)):
            if not line.endswith(b"\n"):
                break
            reply = json.loads(line)
            if "outcome" in reply:
                outcome = Outcome(**reply["outcome"])
                break
            on_progress(_PROGRESS.validate_python(reply["progress"]))
        child.wait()
    if outcome is None and stop.is_set():
        return Outcome("cancelled")
    return outcome or Outcome("crashed", error=f"Its process {processes.describe_exit(child.returncode)}.")


def _yield_the_cpu(wholly: bool) -> None:
    """Threads started from here on inherit this."""
    if sys.platform == "win32":
        psutil.Process().nice(psutil.IDLE_PRIORITY_CLASS if wholly else psutil.BELOW_NORMAL_PRIORITY_CLASS)
    with suppress(AttributeError, OSError):  # Each call exists only on some systems.
        os.nice(19 if wholly else 10)
        if wholly:
            os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))


def main() -> None:
    context, orders = processes.receive_orders()
    pipe = processes.reply_pipe()
    processes.exit_with_parent()
    if context.settings.training_yields:
        # A learner writes every few seconds, so it must get enough CPU to let go of the write lock.
        _yield_the_cpu(wholly=orders["claim"]["kind"] != "learn")

    def send_progress(progress: JobProgress) -> None:
        pipe.write(json.dumps({"progress": _PROGRESS.dump_python(progress)}) + "\n")

    job = RunningJob(context, Claim(**orders["claim"]), send_progress, started=orders["started"])
    pipe.write(json.dumps({"outcome": asdict(execute(job))}) + "\n")
    # Taking torch apart in good order costs a second of the job's time.
    os._exit(0)


if __name__ == "__main__":
    main()
