"""Following a job to its end."""

import time
from collections.abc import Callable
from contextlib import suppress

from fewmask.client.connection import Connection
from fewmask.errors import ApiError, ClientError, JobFailed, Unreachable
from fewmask_server.jobs.schemas import Job

OnProgress = Callable[[float, str], object]
"""Called with the fraction that is done, and what is going on."""

_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.03, 0.5
_GATEWAY_ERRORS = (502, 503, 504)


def unwatched(fraction: float, message: str) -> None:
    pass


def wait_for(connection: Connection, job: Job, on_progress: OnProgress) -> Job:
    """Returns the job once it has succeeded. Ctrl+C cancels it, and a restart of the server is sat out."""
    started = last_answer = time.monotonic()
    try:
        while job.state in ("queued", "running"):
            on_progress(job.fraction, job.message)
            # Short jobs are noticed at once, and long ones are not asked about often.
            time.sleep(min(_LONGEST_PAUSE, _SHORTEST_PAUSE + (time.monotonic() - started) / 50))
            try:
                job, last_answer = connection.fetch(Job, "GET", f"/api/jobs/{job.id}"), time.monotonic()
            except (Unreachable, ApiError) as error:
                is_outage = not isinstance(error, ApiError) or error.status in _GATEWAY_ERRORS
                if not is_outage or time.monotonic() - last_answer > connection.patience:
                    raise
    except KeyboardInterrupt:
        with suppress(ClientError):
            connection.send("POST", f"/api/jobs/{job.id}/cancel")
        raise
    if job.state != "succeeded":
        raise JobFailed(job.error or f"The {job.kind} job was {job.state}.")
    on_progress(1, "Done")
    return job
