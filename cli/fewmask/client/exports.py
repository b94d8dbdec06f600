"""Unpacking a downloaded export without harming what is already in the folder."""

import filecmp
from pathlib import Path
from zipfile import ZipFile

from fewmask.client.local_files import files_under
from fewmask.errors import ClientError

MANIFEST = "manifest.json"


def unpack(archive: Path, out_dir: Path) -> list[str]:
    """Unpacks beside the archive first. Returns the names of files in `out_dir` that are not the export's.

    An earlier export is overwritten. Other files are not: `out_dir` may be the user's own data set.
    """
    staged = archive.parent / "unpacked"
    with ZipFile(archive) as zipped:
        zipped.extractall(staged)
    fresh = {file.name: file.path for file in files_under(staged)}
    present = {file.name: file.path for file in files_under(out_dir, without=[archive.parent])}
    if not _is_export(out_dir):
        for name in fresh.keys() & present.keys():
            if not filecmp.cmp(fresh[name], present[name], shallow=False):
                raise ClientError(f"The export would overwrite {present[name]}: choose another folder.")
    for name, path in fresh.items():
        (out_dir / name).parent.mkdir(parents=True, exist_ok=True)
        path.replace(out_dir / name)
    return sorted(present.keys() - fresh.keys())


def _is_export(folder: Path) -> bool:
    if not (folder / MANIFEST).is_file():
        return False
    with (folder / MANIFEST).open("rb") as manifest:
        return b'"fewmask_manifest"' in manifest.read(100)
