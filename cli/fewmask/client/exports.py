"""Putting an export into a folder: it replaces an earlier one, and harms nothing that a person made."""

import json
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from fewmask.client.local_files import files_under
from fewmask.errors import ClientError

MANIFEST = "manifest.json"
_CHUNK_BYTES = 2**20


def unpack(archive: Path, out_dir: Path) -> list[str]:
    """Unpacks beside the archive first, and changes nothing in `out_dir` unless all of it can be done.

    A file may be replaced or removed only while it is as the earlier export wrote it. An edited one stays if
    the export has no news for it, as with a path that was filled into `data.yaml`. Returns the names
    of the files that stay and are not as the export has them.
    """
    staged = archive.parent / "unpacked"
    with ZipFile(archive) as zipped:
        zipped.extractall(staged)
    fresh = {file.name: file.path for file in files_under(staged)}
    present = {file.name: file.path for file in files_under(out_dir, without=[archive.parent])}
    written = _written_earlier(out_dir, present, json.loads(fresh[MANIFEST].read_bytes()))
    edited = set()
    for name in sorted(present.keys() & (fresh.keys() | written.keys())):
        if (checksum := _checksum(present[name])) == written.get(name):
            continue
        new_checksum = _checksum(fresh[name]) if name in fresh else None
        if checksum == new_checksum:
            continue
        if name not in written:
            raise ClientError(f"The export would overwrite {present[name]}: choose another folder.")
        if new_checksum is None or new_checksum != written[name]:
            raise ClientError(
                f"{present[name]} was edited since the last export, and would be"
                f" {'replaced' if name in fresh else 'removed'}: move it away, or choose another folder."
            )
        edited.add(name)
    for name in present.keys() & written.keys() - fresh.keys():
        present[name].unlink()
        with suppress(OSError):  # It stops at the first folder that holds anything, `out_dir` at the latest.
            for folder in present[name].parents:
                folder.rmdir()
    # The manifest comes last, so that an export that is interrupted can be run again.
    for name in sorted(fresh.keys() - edited, key=MANIFEST.__eq__):
        (out_dir / name).parent.mkdir(parents=True, exist_ok=True)
        fresh[name].replace(out_dir / name)
    return sorted(present.keys() - fresh.keys() - written.keys() | edited)


def _written_earlier(out_dir: Path, present: dict[str, Path], new: dict[str, Any]) -> dict[str, int | None]:
    """The checksum that each file of the folder's export had. None for one that has changed since."""
    try:
        earlier = json.loads(present[MANIFEST].read_bytes())
        is_export = earlier["fewmask_manifest"]
    except (LookupError, TypeError, ValueError):
        is_export = False
    if not is_export:
        return {}
    if earlier["project"] != new["project"]:
        raise ClientError(f"{out_dir} holds the export of {earlier['project']!r}: choose another folder.")
    if "files" in earlier:
        return {**earlier["files"], MANIFEST: _checksum(present[MANIFEST])}
    # Older manifests have no checksums, but they too were the last file to be written.
    listed = {
        name for image in earlier["images"] for name in (image.get("image_file"), *image["label_files"])
    }
    finished = present[MANIFEST].stat().st_mtime
    return {
        name: _checksum(present[name]) if present[name].stat().st_mtime <= finished else None
        for name in present.keys() & {*listed, *new["files"], MANIFEST}
    }


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while chunk := file.read(_CHUNK_BYTES):
            checksum = zlib.crc32(chunk, checksum)
    return checksum
