"""A sequence as one array: what label volumes are placed on, and what they are written for."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from io import BytesIO
from typing import Self

import numpy as np
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from fewmask_server.images import files
from fewmask_server.images.frames import VOLUME_TYPES
from fewmask_server.images.tables import Image
from fewmask_server.images.volumes.grid import Grid, Turn
from fewmask_server.images.volumes.nrrd import MAX_HEADER_BYTES
from fewmask_server.images.volumes.reading import open_volume
from fewmask_server.images.volumes.volume import Volume
from fewmask_server.images.windowing import Pixels
from fewmask_server.sequences.tables import Sequence
from fewmask_server.storage import Storage


@dataclass(frozen=True, eq=False)
class Stack:
    name: str
    kind: str
    shape: tuple[int, ...]
    """Columns, rows and positions. The first two are 0 where its frames differ in size."""
    affine: Iterable[Iterable[float]] | None = None
    open_source: Callable[[], Volume] | None = None
    """For one that came as a NIfTI or NRRD file. Only the header need be there."""
    read_values: Callable[[], Iterable[tuple[int, Pixels]]] = tuple
    """The position and the values of each frame, for an export with images."""

    @classmethod
    def of_file(cls, name: str, volume: Volume) -> Self:
        grid = volume.grid.turned(volume.upright)
        return cls(name, "volume", grid.shape, grid.affine if volume.has_spacing else None, lambda: volume)

    @cached_property
    def source(self) -> Volume | None:
        return self.open_source() if self.open_source else None

    @cached_property
    def grid(self) -> Grid:
        """Of its frames as they are shown. Without an affine, only the shape means anything."""
        if self.source:  # It still has the slices that were erased since.
            return self.source.grid.turned(self.source.upright)
        if self.affine is None:
            return Grid(self.shape, np.diag([-1.0, -1, 1, 1]))
        return Grid(self.shape, np.array(self.affine, float))

    @property
    def is_volume(self) -> bool:
        """Whether a label volume can be laid on it."""
        return self.affine is not None or self.open_source is not None

    @property
    def to_stored(self) -> Turn:
        """From its frames to the order in which its file has the voxels."""
        return self.source.upright.undone() if self.source else Turn()


def stored_stacks(session: Session, storage: Storage, project_id: int) -> dict[int, Stack]:
    """By the id of each sequence with a frame outside the trash. Frames in it still take up their places."""
    sides = [bound(side) for side in (Image.width, Image.height) for bound in (func.min, func.max)]
    query = (
        select(
            Image.sequence_id, func.max(Image.position), func.min(Image.media_type), func.min(Image.sha256)
        )
        .add_columns(*sides)
        .where(Image.project_id == project_id, Image.sequence_id.is_not(None))
        .group_by(Image.sequence_id)
        .having(func.count() > func.count(Image.deleted_at))
        .order_by(Image.sequence_id)
    )
    sequences = {row.id: row for row in session.scalars(select(Sequence).filter_by(project_id=project_id))}
    stacks = {}
    for sequence_id, last, media_type, sha256, width, widest, height, highest in session.execute(query):
        size = (width, height) if (width, height) == (widest, highest) else (0, 0)
        source = partial(_open_original, storage, sha256) if media_type in VOLUME_TYPES else None
        row = sequences[sequence_id]
        stacks[sequence_id] = Stack(row.name, row.kind, (*size, last + 1), row.affine, source)
    return stacks


def _open_original(storage: Storage, sha256: str) -> Volume:
    key = files.original_key(sha256)
    return open_volume(BytesIO(storage.get_range(key, 0, min(storage.size(key), MAX_HEADER_BYTES))))
