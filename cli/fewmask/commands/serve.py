"""`fewmask serve` and `fewmask worker`."""

import signal
import socket
import sys
import time
from contextlib import ExitStack, suppress
from enum import StrEnum
from typing import Annotated, get_args

import typer

from fewmask import local
from fewmask.commands.installation import DataOption, open_installation
from fewmask.errors import ClientError

_EVERY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


class LaneName(StrEnum):
    training = "training"
    files = "files"


def serve(
    data: DataOption = None,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = local.DEFAULT_PORT,
    demo: Annotated[bool, typer.Option("--demo", help="Add a small project of generated images.")] = False,
    worker: Annotated[
        bool,
        typer.Option(help="Run jobs too. With FEWMASK_REDIS_URL set, `fewmask worker` runs them instead."),
    ] = True,
) -> None:
    """Start the server and its worker."""
    listener = _listen(host, port)
    reachable = _EVERY_ADDRESS.get(host, host)
    url = f"http://{f'[{reachable}]' if ':' in reachable else reachable}:{listener.getsockname()[1]}"

    import uvicorn

    from fewmask_server.app import create_app
    from fewmask_server.users.first_start import ADMIN_TOKEN_FILE, prepare_first_start
    from fewmask_worker.supervisor import supervised_workers

    with ExitStack() as stack:
        context = stack.enter_context(open_installation(data, wait=True))
        settings = context.settings
        if worker and not settings.redis_url:
            stack.enter_context(supervised_workers(context, ["training", "files"]))
        link = prepare_first_start(context, url)
        app = create_app(settings)
        local.announce(url, settings.data)
        print(f"Fewmask is at {settings.public_url or url}", flush=True)
        if link:
            print(f"Set up the first account: {link}", flush=True)
        if demo:
            from fewmask.demo import start_demo

            start_demo(url, (settings.data / ADMIN_TOKEN_FILE).read_text().strip())
        # A model lets go of the interpreter at every layer, and by default waits 5 ms to get it back.
        sys.setswitchinterval(0.001)
        config = uvicorn.Config(
            app, log_config=None, access_log=False, timeout_keep_alive=75, timeout_graceful_shutdown=5
        )
        _interrupt_on_terminate()
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def worker(
    data: DataOption = None,
    lane: Annotated[
        list[LaneName] | None,
        typer.Option(
            help="`training` trains and pre-labels; `files` imports and exports.", show_default="both"
        ),
    ] = None,
) -> None:
    """Run jobs: from Celery if FEWMASK_REDIS_URL is set, else straight from the database."""
    from fewmask_server.jobs.schemas import Lane
    from fewmask_worker.supervisor import supervised_workers

    lanes = [each for each in get_args(Lane) if not lane or each in lane]
    _interrupt_on_terminate()
    with (
        suppress(KeyboardInterrupt),
        open_installation(data, wait=True) as context,
        supervised_workers(context, lanes),
    ):
        print(f"Waiting for jobs: {', '.join(lanes)}", flush=True)
        while True:  # On Windows, Ctrl+C ends a sleep but not the wait for an event.
            time.sleep(3600)


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise ClientError(
            f"Cannot listen on {host}:{port} ({error.strerror}). Choose another --host or --port."
        ) from error
    # Connections inherit this. Without it, a reply sent in two parts waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _interrupt_on_terminate() -> None:
    """So that `docker stop` and `kill` end things in the same good order as Ctrl+C."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
