"""A version as one zip file, to keep or to take to another Fewmask. An uploaded one is not trusted."""

import io
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from sqlalchemy.orm import Session

from fewmask_ml.saved import INFO_FILE, WEIGHTS_FILE, read_info
from fewmask_server.context import Context
from fewmask_server.errors import BadInput, TooLarge
from fewmask_server.fields import Count, Name
from fewmask_server.models import isolated, service
from fewmask_server.models.files import MODEL_FILES, Record, VersionFiles, scratch_folder
from fewmask_server.models.schemas import SlotScore, Version
from fewmask_server.models.storing import storing
from fewmask_server.models.tables import VersionRow
from fewmask_server.projects.classes import class_map, create_class, live_classes, lock_classes
from fewmask_server.settings import MEGABYTE
from fewmask_server.windows.schemas import DisplayWindow, LearntWindows

MANIFEST_FILE = "version.json"
_MOST_BYTES = {MANIFEST_FILE: 64 * MEGABYTE, INFO_FILE: MEGABYTE, WEIGHTS_FILE: 2048 * MEGABYTE}
_NOT_A_MODEL = "That is no Fewmask model, or it is damaged. Upload the zip file exactly as it was downloaded."


class Manifest(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    format: Literal[1] = 1
    name: Name
    class_names: list[Name | None]
    """In the order of the model's class ids. Null for a class that was deleted."""
    unchecked: bool
    masks: Count
    masked_images: Count
    weak_labels: Count
    scores: Annotated[list[SlotScore], Field(max_length=3)]
    record: Record
    window: DisplayWindow | None = None
    """Through which it sees deep images. Its sequences' own stay behind with their project."""


class _Pipe(io.RawIOBase):
    """Collects what a zip file writes, to be sent on at once."""

    def __init__(self) -> None:
        self._chunks: list[bytes] = []

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self._chunks.append(bytes(data))
        return len(data)

    def drain(self) -> bytes:
        chunks, self._chunks = self._chunks, []
        return b"".join(chunks)


def pack(context: Context, version: VersionRow) -> Iterator[bytes]:
    files = VersionFiles.of(version)
    with context.database.read() as session:
        classes = class_map(session, version.project_id)
        names = {each.id: each.name for each in live_classes(session, version.project_id)}
    manifest = Manifest(
        name=version.name,
        class_names=[names.get(classes.get(each) or 0) for each in version.class_ids],
        unchecked=version.unchecked,
        masks=version.masks,
        masked_images=version.masked_images,
        weak_labels=version.weak_labels,
        scores=[SlotScore.model_validate(score) for score in version.scores],
        record=files.record(context.storage),
        window=version.windows.project,
    )

    def chunks() -> Iterator[bytes]:
        pipe = _Pipe()
        with zipfile.ZipFile(pipe, "w") as archive:
            archive.writestr(MANIFEST_FILE, manifest.model_dump_json(indent=2))
            for name in MODEL_FILES:
                with archive.open(name, "w") as member:
                    for chunk in context.storage.stream(f"{files.folder}/{name}"):
                        member.write(chunk)
                        yield pipe.drain()
        yield pipe.drain()

    return chunks()


def unpack(context: Context, project_id: int, upload: IO[bytes]) -> Version:
    """The version does not go live: an admin promotes it."""
    with scratch_folder(context) as folder:
        manifest, info = _extract(upload, folder), read_info(folder)
        if len(manifest.class_names) != len(set(info.class_ids)) or len(set(info.class_ids)) != len(
            info.class_ids
        ):
            raise BadInput(_NOT_A_MODEL)
        isolated.try_model(context.settings, folder)
        with storing(context, project_id, folder, manifest.record) as (session, row):
            origin = {
                "reason": f"Scored as {manifest.name}, in the project that it came from.",
                "baseline": None,
            }
            row.scores = [score.model_copy(update=origin).model_dump() for score in manifest.scores]
            row.class_ids = _match_classes(session, project_id, manifest.class_names)
            row.uploaded, row.unchecked, row.weak_labels = True, manifest.unchecked, manifest.weak_labels
            row.masks, row.masked_images = manifest.masks, manifest.masked_images
            row.windows = LearntWindows(project=manifest.window)
            service.add_version(session, row)
            return service.describe(session, project_id, [row]).versions[0]


def _extract(upload: IO[bytes], folder: Path) -> Manifest:
    """Only three known names are read, so no path in the archive is ever used."""
    try:
        with zipfile.ZipFile(upload) as archive:
            # Some browsers unpack a download, and people then zip the folder again.
            members = {Path(member.filename).name: member for member in archive.infolist()}
            for name, most in _MOST_BYTES.items():
                if members[name].file_size > most:
                    raise TooLarge(
                        f"The model's {name} is over {most // MEGABYTE} MB, more than Fewmask makes."
                    )
                with archive.open(members[name]) as source, (folder / name).open("wb") as target:
                    shutil.copyfileobj(source, target)
        return Manifest.model_validate_json((folder / MANIFEST_FILE).read_bytes())
    except ValidationError as error:
        raise BadInput(f"{_NOT_A_MODEL} If it comes from a newer Fewmask, upgrade this one.") from error
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, RuntimeError, ValueError) as error:
        raise BadInput(_NOT_A_MODEL) from error


def _match_classes(session: Session, project_id: int, names: list[str | None]) -> list[int]:
    """By name, adding those that the project lacks. No class has the id 0, which stands for a deleted one."""
    known = {row.name: row.id for row in lock_classes(session, project_id).values() if row.deleted_at is None}
    for name in names:
        if name and name not in known:
            known[name] = create_class(session, project_id, name).id
    return [known[name] if name else 0 for name in names]
