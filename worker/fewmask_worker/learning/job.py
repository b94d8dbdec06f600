"""The `learn` job. It ends once it has rested a while, or when it is another job's turn."""

import threading
import time
from concurrent.futures import Future
from typing import Any

import torch
from sqlalchemy import update

from fewmask_ml.device import Device, choose_device, reuse_freed_memory
from fewmask_server.jobs.running import RunningJob
from fewmask_server.learning.scheduling import another_waits, somebody_watches
from fewmask_server.learning.tables import LearningRow
from fewmask_server.predictions.weights import in_background
from fewmask_worker.learning.doubting import Doubting
from fewmask_worker.learning.finding import Finding
from fewmask_worker.learning.labels import Labels
from fewmask_worker.learning.tuning import Tuning

# Starting again costs tens of seconds of encoding, so neither a pause nor a turn is cut short sooner.
_REST_SECONDS, _TURN_SECONDS = 150.0, 120.0
_LOOK_SECONDS = 0.25


def run_learning(job: RunningJob) -> dict[str, Any]:
    """The finder learns in this thread, within seconds of each label. The prompt model learns in another."""
    reuse_freed_memory()
    device, cores, stop = choose_device(), torch.get_num_threads(), threading.Event()
    labels = Labels(job)
    finding, doubting, tuning = Finding(job, device), Doubting(job), Tuning(job, device)
    slow_work: Future[None] | None = None
    started = busy_at = time.monotonic()
    is_finding, looked_at, caught_up = True, 0.0, False

    def between_steps() -> bool:
        """Two small jobs on half the cores each are faster than one after the other on all."""
        _give_way(job, device)
        torch.set_num_threads(max(cores - cores // 2 if is_finding else cores, 1))
        return not stop.is_set()

    try:
        while True:
            if time.monotonic() - looked_at > _LOOK_SECONDS:
                looked_at = time.monotonic()
                _give_way(job, device)
                job.report(0, "Resting" if caught_up else "Learning")
                if labels.refresh():
                    finding.study(labels)
                    caught_up = False
                if slow_work and slow_work.done():
                    slow_work = slow_work.result()
                has_had_its_turn = caught_up or looked_at - started > _TURN_SECONDS
                if slow_work is None and has_had_its_turn and _must_go(job):
                    finding.publish(labels)
                    break
                if slow_work is None and tuning.is_due(labels):
                    slow_work = in_background(lambda: tuning.tune(labels, between_steps), "tuning")
            torch.set_num_threads(max(cores // 2 if slow_work else cores, 1))
            is_finding = finding.work(labels) or doubting.work(finding.latest)
            if is_finding or slow_work or labels.is_unsettled:
                busy_at = time.monotonic()
            elif not caught_up:
                caught_up = _note_caught_up(job)
            elif time.monotonic() - busy_at > _REST_SECONDS:
                break
            if not is_finding:
                time.sleep(_LOOK_SECONDS)
    finally:
        stop.set()
    return {}


def _give_way(job: RunningJob, device: Device) -> None:
    """A low priority is not enough: a network's threads all wait for the one that lost its core."""
    while job.context.settings.training_yields and not device.is_cuda:
        with job.context.database.read() as session:
            if not somebody_watches(session):
                return
        time.sleep(_LOOK_SECONDS)


def _must_go(job: RunningJob) -> bool:
    with job.context.database.read() as session:
        return another_waits(session)


def _note_caught_up(job: RunningJob) -> bool:
    with job.write() as session:
        unchanged = update(LearningRow).filter_by(project_id=job.project_id, changed=False)
        return session.scalar(unchanged.values(due=False).returning(LearningRow.project_id)) is not None
