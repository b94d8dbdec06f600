"""Fills an empty installation from a backup. The installation's settings decide where things go."""

import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import Connection

from fewmask_server.context import Context
from fewmask_server.database import Database, lock
from fewmask_server.database.migrate import migrate
from fewmask_server.operations.backups import layout
from fewmask_server.operations.backups.layout import BackupError, Manifest, Progress
from fewmask_server.operations.backups.rows import copy_rows, has_rows, snapshot
from fewmask_server.operations.backups.unfinished_jobs import settle_unfinished_jobs
from fewmask_server.storage import Storage
from fewmask_server.users.accounts import ACTIVE_ADMINS
from fewmask_server.users.first_start import write_admin_token


def restore(context: Context, folder: Path, progress: Progress) -> Manifest:
    """Files go first and the rows last, in one transaction, so one that is cut short can be run again."""
    manifest = layout.read_manifest(folder)
    with context.database.read() as session:
        _require_no_rows(session.connection())
    keys = _verified_keys(folder, manifest, progress)
    absent = _keys_to_put(context.storage, folder, keys, progress)
    with _upgraded_copy(folder / layout.DATABASE, context.settings.data) as source:
        migrate(context.database)

        def put(key: str) -> None:
            context.storage.put(key, folder / layout.FILES / key)

        list(layout.for_each("Restoring files", absent, put, progress))
        with context.database.write() as session:
            lock(session, "restore")
            _require_no_rows(session.connection())
            copy_rows(source, session.connection())
            settle_unfinished_jobs(session, context.storage)
            # Without statistics, the first queries on a large project would be planned as for an empty one.
            if not context.database.is_sqlite:
                session.connection().exec_driver_sql("ANALYZE")
            if admin := session.scalar(ACTIVE_ADMINS.limit(1)):
                write_admin_token(session, admin, context.settings.data)
    return manifest


def _require_no_rows(connection: Connection) -> None:
    if has_rows(connection):
        raise BackupError(
            "This installation already holds data, which a restore never overwrites; restore into a new "
            "--data folder or an empty database, before `fewmask serve` first runs there."
        )


def _verified_keys(folder: Path, manifest: Manifest, progress: Progress) -> list[str]:
    root = folder.resolve()
    checksums = layout.read_checksums(folder)

    def is_whole(name: str) -> bool:
        path = (root / name).resolve()
        return path.is_relative_to(root) and path.is_file() and layout.checksum(path) == checksums[name]

    def damaged(name: str) -> BackupError:
        return BackupError(f"The backup is damaged: {name} is missing or has changed. Use another copy.")

    keys = [
        name.removeprefix(f"{layout.FILES}/") for name in checksums if name.startswith(f"{layout.FILES}/")
    ]
    if len(keys) != manifest.files or layout.DATABASE not in checksums:
        raise damaged(layout.CHECKSUMS)
    for name, whole in layout.for_each("Checking the backup", list(checksums), is_whole, progress):
        if not whole:
            raise damaged(name)
    return keys


def _keys_to_put(storage: Storage, folder: Path, keys: list[str], progress: Progress) -> list[str]:
    """The store may hold files of this backup, from a restore that was cut short, but nothing else."""
    wanted, present = set(keys), list(storage.keys())

    def is_ours(key: str) -> bool:
        return key in wanted and storage.size(key) == (folder / layout.FILES / key).stat().st_size

    for key, ours in layout.for_each("Checking the file store", present, is_ours, progress):
        if not ours:
            raise BackupError(
                f"The file store already holds other data ({key}), which a restore never overwrites; "
                "name an empty folder, bucket or prefix."
            )
    return sorted(wanted.difference(present))


@contextmanager
def _upgraded_copy(file: Path, scratch: Path) -> Iterator[Connection]:
    """A backup from an earlier release is migrated on the side, and one from a later release refused."""
    with TemporaryDirectory(dir=scratch) as temporary:
        copy = shutil.copyfile(file, Path(temporary) / file.name)
        with closing(Database(f"sqlite:///{copy}")) as database:
            migrate(database)
            with snapshot(database) as source:
                yield source
