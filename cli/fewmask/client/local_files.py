"""The files under a path on this machine, by their relative names."""

import os
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from fewmask.errors import ClientError

PathLike = str | os.PathLike[str]


class LocalFile(NamedTuple):
    name: str
    path: Path
    size: int


def files_under(root: Path, *, without: Collection[Path] = ()) -> list[LocalFile]:
    """In name order. Links are followed, but never round a loop. A link to nothing is listed, with size 0."""
    if not root.exists():
        raise ClientError(f"{root} does not exist: check the path.")
    if not root.is_dir():
        return [LocalFile(root.name, root, root.stat().st_size)]
    left_out = {path.resolve() for path in without}
    found: list[LocalFile] = []

    def visit(folder: Path, prefix: str, ancestors: tuple[Path, ...]) -> None:
        real = folder.resolve()
        if real in ancestors:
            return
        left_out_here = {path.name for path in left_out if path.parent == real}
        with os.scandir(folder) as entries:
            for entry in entries:
                if entry.name in left_out_here:
                    continue
                if entry.is_dir():
                    visit(Path(entry), f"{prefix}{entry.name}/", (*ancestors, real))
                elif entry.is_file():
                    found.append(LocalFile(prefix + entry.name, Path(entry), entry.stat().st_size))
                elif not Path(entry).exists():
                    found.append(LocalFile(prefix + entry.name, Path(entry), 0))

    visit(root, "", ())
    return sorted(found)
