"""Makes a backup while the server goes on serving."""

import shutil
from collections.abc import Iterable
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

from alembic.util import CommandError
from sqlalchemy import Connection, inspect, select

from fewmask_server.context import Context
from fewmask_server.database import Database, now
from fewmask_server.database.migrate import current_revision, migrate
from fewmask_server.images.files import original_key
from fewmask_server.images.tables import Image
from fewmask_server.models.files import MODEL_FILES, RECORD_FILE, VersionFiles
from fewmask_server.models.tables import VersionRow
from fewmask_server.operations.backups import layout
from fewmask_server.operations.backups.layout import BackupError, Manifest, Progress
from fewmask_server.operations.backups.rows import copy_rows, snapshot
from fewmask_server.storage import Storage

_ROUNDS = 3
_VERSION_FILES = (*MODEL_FILES, RECORD_FILE)


def back_up(context: Context, folder: Path, progress: Progress) -> Manifest:
    _claim(context, folder)
    try:
        return _fill(context, folder, progress)
    except BaseException:
        # The folder itself stays: it may be a mount point.
        for path in folder.iterdir():
            if path.is_dir():
                shutil.rmtree(path, ignore_errors=True)
            else:
                path.unlink()
        raise


def _claim(context: Context, folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise BackupError(f"{folder} exists and is not an empty folder; name a new one.")
    stored = context.storage.local_path("")
    if stored is not None and folder.resolve().is_relative_to(stored):
        raise BackupError(f"{folder} lies among the files that are to be copied; name a folder elsewhere.")
    folder.mkdir(parents=True, exist_ok=True)
    folder.chmod(0o700)


def _fill(context: Context, folder: Path, progress: Progress) -> Manifest:
    """A file is stored before the row that names it, so the database is copied first.

    Something erased between the two would leave a row without its file. Another round then copies the
    database again, and only the files that are new.
    """
    checksums: dict[str, str] = {}
    for _ in range(_ROUNDS):
        created_at = now()
        with snapshot(context.database) as source:
            # A learnt version may be dropped within seconds, which is sooner than many rows are copied.
            _copy_files(context.storage, _keys_of_models(source), folder, checksums, progress)
            rows = _copy_database(source, folder / layout.DATABASE)
        _copy_files(context.storage, context.storage.keys(""), folder, checksums, progress)
        if not (missing := _rows_without_files(folder / layout.DATABASE, checksums)):
            break
    manifest = Manifest(
        release=version("fewmask"), created_at=created_at, rows=rows, files=len(checksums), missing=missing
    )
    checksums[layout.DATABASE] = layout.checksum(folder / layout.DATABASE)
    layout.write_checksums(folder, checksums)
    layout.write_file(folder / layout.MANIFEST, [manifest.model_dump_json(indent=2).encode()])
    return manifest


def _keys_of_models(source: Connection) -> list[str]:
    """Newest first. It reads only columns that every revision with models has."""
    if not inspect(source).has_table(VersionRow.__tablename__):
        return []
    versions = select(VersionRow.project_id, VersionRow.token).filter_by(pruned_at=None)
    return [
        f"{VersionFiles(*version).folder}/{name}"
        for version in source.execute(versions.order_by(VersionRow.id.desc()))
        for name in _VERSION_FILES
    ]


def _copy_database(source: Connection, file: Path) -> dict[str, int]:
    file.unlink(missing_ok=True)
    with closing(Database(f"sqlite:///{file}")) as copy:
        revision = current_revision(source)
        if revision is None:
            raise BackupError("This database is empty; check --data, or FEWMASK_DATABASE_URL.")
        try:
            migrate(copy, revision)
        except CommandError as error:
            raise BackupError(
                "A newer release of Fewmask wrote this data; back it up with that one."
            ) from error
        with copy.write() as session:
            rows = copy_rows(source, session.connection())
        # The installation itself is not upgraded, so a backup can be made before an upgrade.
        migrate(copy)
    shutil.rmtree(file.parent / "backups", ignore_errors=True)
    Path(f"{file}.lock").unlink(missing_ok=True)
    return rows


def _copy_files(
    storage: Storage, keys: Iterable[str], folder: Path, checksums: dict[str, str], progress: Progress
) -> None:
    def copy(name: str) -> str | None:
        try:
            chunks = storage.stream(name.removeprefix(f"{layout.FILES}/"))
        except FileNotFoundError:  # Erased since it was listed.
            return None
        return layout.write_file(folder / name, chunks)

    names = [name for key in keys if (name := f"{layout.FILES}/{key}") not in checksums]
    for name, sha256 in layout.for_each("Copying files", names, copy, progress):
        if sha256 is not None:
            checksums[name] = sha256


def _rows_without_files(file: Path, checksums: dict[str, str]) -> list[str]:
    missing = []
    with closing(Database(f"sqlite:///{file}")) as copy, copy.read() as session:
        images = select(Image.id, Image.sha256, Image.view_key).execution_options(yield_per=1000)
        for image_id, sha256, view_key in session.execute(images):
            if any(f"{layout.FILES}/{key}" not in checksums for key in (original_key(sha256), view_key)):
                missing.append(f"image {image_id}")
        for model in session.scalars(select(VersionRow).filter_by(pruned_at=None)):
            folder = f"{layout.FILES}/{VersionFiles.of(model).folder}"
            if any(f"{folder}/{name}" not in checksums for name in _VERSION_FILES):
                missing.append(f"model {model.name} of project {model.project_id}")
    return missing
