"""Commands for whoever runs the server. Their authority is access to its database."""

import socket
from typing import Annotated

import typer

from fewmask import local
from fewmask.commands.installation import DataOption, open_installation
from fewmask.errors import ClientError

account = typer.Typer(help="Get into an account from the server itself.", no_args_is_help=True)

Username = Annotated[str | None, typer.Argument(help="Whose account.", show_default="the first admin")]


@account.command()
def link(
    username: Username = None,
    data: DataOption = None,
    url: Annotated[
        str, typer.Option(help="The server's address, where FEWMASK_PUBLIC_URL is not set.")
    ] = local.DEFAULT_URL,
) -> None:
    """Print a one-time link that sets the account's password: for the first admin, or a locked-out one."""
    from fewmask_server.users.first_start import password_link

    with open_installation(data, create=False) as context:
        print(password_link(context, url, username))


@account.command()
def token(username: Username = None, data: DataOption = None) -> None:
    """Print a new API token of the account. Its owner can see and revoke it."""
    from fewmask_server.users.credentials import issue_token
    from fewmask_server.users.first_start import user_or_first_admin

    with open_installation(data, create=False) as context, context.database.write() as session:
        issued = issue_token(session, user_or_first_admin(session, username).id, "made on the server")
    print(issued.secret)


def migrate(data: DataOption = None) -> None:
    """Bring the database up to this release. `serve` and `worker` also do so when they start."""
    with open_installation(data):
        print("The database is up to date.")


def check_worker(data: DataOption = None) -> None:
    """Succeed only if a worker on this machine is reporting to the database: a container's health check."""
    from fewmask_server.jobs.workers import live_workers

    host = socket.gethostname()
    with open_installation(data, create=False, upgrade=False) as context, context.database.read() as session:
        lanes = sorted({worker.lane for worker in live_workers(session) if worker.host == host})
    if not lanes:
        raise ClientError(f"No worker on {host} has reported lately; start one with `fewmask worker`.")
    print(f"Working on {host}: {', '.join(lanes)}.")
