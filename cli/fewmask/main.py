"""The `fewmask` command. Commands import what they need when they run, so that `--help` is quick."""

import sys

import typer

from fewmask.commands import backups, exchange, importing, learning, models, serve, upkeep
from fewmask.errors import ClientError

app = typer.Typer(
    help="Segmentation labels from a few masks, and many boxes or clicks.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.command()(serve.serve)
app.command()(serve.worker)
app.command("import")(importing.import_files)
app.command()(importing.undo_import)
app.command()(learning.train)
app.command()(learning.predict)
app.command()(exchange.export)
app.add_typer(models.app, name="models")
app.command()(backups.backup)
app.command()(backups.restore)
app.command()(upkeep.migrate)
app.command()(upkeep.check_worker)
app.add_typer(upkeep.account, name="account")


def main() -> None:
    try:
        app()
    except (ClientError, OSError) as error:
        sys.exit(f"Error: {error}")
