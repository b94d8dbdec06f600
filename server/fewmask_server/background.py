"""What an API process does beside answering requests."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial

from fastapi import FastAPI
from sqlalchemy import select

from fewmask_server.context import Context
from fewmask_server.database.upgrade_copies import delete_old_copies
from fewmask_server.exchange.staging import sweep
from fewmask_server.following.runner import Runner
from fewmask_server.images.files import discard_abandoned
from fewmask_server.jobs.broker import Dispatcher
from fewmask_server.jobs.leases import release_expired
from fewmask_server.jobs.periodic import repeat
from fewmask_server.learning.scheduling import learn_where_due
from fewmask_server.models.files import sweep_unused
from fewmask_server.models.training import retrain_where_due
from fewmask_server.predictions.engine import Engine
from fewmask_server.predictions.warming import Warmer
from fewmask_server.projects.recounts import finish_recounts
from fewmask_server.projects.tables import Project
from fewmask_server.sequences.upgrading import place_stored_frames
from fewmask_server.trash.purge import purge


@contextmanager
def running(app: FastAPI, context: Context) -> Iterator[None]:
    stop = threading.Event()
    with closing(Engine(context)) as engine, closing(Runner(context, engine)) as following:
        app.state.engine, app.state.following = engine, following
        chores = [
            repeat(partial(release_expired, context.database), 2.0, stop),
            repeat(partial(retrain_where_due, context.database), 3.0, stop),
            repeat(partial(sweep_files, context), 3600.0, stop, first_after=60.0),
            repeat(partial(finish_recounts, context.database), 60.0, stop, first_after=20.0),
            repeat(partial(purge, context), 10.0, stop, first_after=30.0),
            repeat(partial(place_stored_frames, context, 30), 5.0, stop, first_after=1.0),
            # Importing torch slows every thread, so the first page gets a moment's start.
            repeat(Warmer(context, engine).warm, 0.5, stop, first_after=1.5),
            repeat(following.look_round, 1.0, stop, first_after=1.5),
        ]
        if context.settings.learning:
            chores.append(repeat(partial(learn_where_due, context.database), 0.5, stop))
        if context.settings.redis_url:
            chores.append(
                repeat(Dispatcher(context.database, context.settings.redis_url).send_waiting, 0.05, stop)
            )
        try:
            yield
        finally:
            stop.set()
            for chore in chores:
                chore.join(1)


def sweep_files(context: Context) -> None:
    if context.database.file:
        delete_old_copies(context.database.file)
    with context.database.read() as session:
        project_ids = session.scalars(select(Project.id)).all()
    for project_id in project_ids:
        sweep(context.storage, project_id)
        sweep_unused(context, project_id)
    discard_abandoned(context)
