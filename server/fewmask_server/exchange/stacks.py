"""A sequence as one array: what label volumes are placed on, and what they are written for."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from io import BytesIO
from typing import Any, Self

import numpy as np
from sqlalchemy import ColumnElement, SQLColumnExpression, func, select
from sqlalchemy.orm import Session

from fewmask_server.images import files
from fewmask_server.images.frames import DICOM_TYPE, TIFF_TYPE, VOLUME_TYPES
from fewmask_server.images.originals import is_by_page
from fewmask_server.images.slices import Slice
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
    upright: Turn = Turn()  # noqa: RUF009
    """For one that came as DICOM: from the order of its files' pixels to its frames."""
    read_values: Callable[[], Iterable[tuple[int, Pixels]]] = tuple
    """The position and the values of each frame, for an export with images."""
    read_tiff: Callable[[], bytes] | None = None
    """For one that came as a TIFF, which may state its voxels' size, but never where they lie."""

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

    @cached_property
    def sized_grid(self) -> Grid | None:
        """`grid` with its voxels' true size, where that is known."""
        if self.affine is not None:
            return self.grid
        if self.read_tiff is None:
            return None
        from fewmask_server.images.tiff import read_voxel_size

        size = read_voxel_size(self.read_tiff())
        return Grid.as_stored(self.shape, size) if size else None

    @property
    def is_volume(self) -> bool:
        """Whether a label volume can be laid on it."""
        return self.affine is not None or self.open_source is not None

    @property
    def to_stored(self) -> Turn:
        """From its frames to the order in which its file has the voxels."""
        return (self.source.upright if self.source else self.upright).undone()


def series_turn(first: Slice | None, indexes: Mapping[int, int | None]) -> Turn:
    """Of a sequence that is not stored. `indexes` has each position's place in a file of many slices."""
    sums = {position + index for position, index in indexes.items() if index is not None}
    return _dicom_turn(first.orientation, is_reversed=len(sums) == 1) if first else Turn()


def _dicom_turn(orientation: int, *, is_reversed: bool) -> Turn:
    """`orientation` is its frames'. A file of many slices may hold them the other way round."""
    flipped = orientation in (2, 3, 6, 7), orientation in (3, 4, 7, 8), is_reversed
    return Turn((1, 0, 2) if orientation > 4 else (0, 1, 2), flipped)


def stored_stacks(session: Session, storage: Storage, project_id: int) -> dict[int, Stack]:
    """By the id of each sequence with a frame outside the trash. Frames in it still take up their places."""
    query = (
        select(
            Image.sequence_id,
            func.max(Image.position).label("last"),
            *(func.min(each).label(each.key) for each in (Image.media_type, Image.sha256, Image.orientation)),
            *(func.min(each).label(each.key) for each in (Image.width, Image.height, Image.view_key)),
            (_is_constant(Image.width) & _is_constant(Image.height)).label("has_one_size"),
            _is_constant(Image.position + Image.frame).label("counts_down"),
        )
        .where(Image.project_id == project_id, Image.sequence_id.is_not(None))
        .group_by(Image.sequence_id)
        .having(func.count() > func.count(Image.deleted_at))
        .order_by(Image.sequence_id)
    )
    sequences = {row.id: row for row in session.scalars(select(Sequence).filter_by(project_id=project_id))}
    stacks = {}
    for row in session.execute(query):
        sequence, size = sequences[row.sequence_id], (row.width, row.height) if row.has_one_size else (0, 0)
        source = partial(_open_original, storage, row.sha256) if row.media_type in VOLUME_TYPES else None
        turn = Turn()
        if row.media_type == DICOM_TYPE:
            turn = _dicom_turn(row.orientation, is_reversed=bool(row.counts_down))
        shape = (*size, row.last + 1)
        tiff = None
        if sequence.kind == "stack" and row.media_type == TIFF_TYPE and not is_by_page(row):
            tiff = partial(storage.get, files.original_key(row.sha256))
        stacks[sequence.id] = Stack(
            sequence.name, sequence.kind, shape, sequence.affine, source, turn, read_tiff=tiff
        )
    return stacks


def _is_constant(value: SQLColumnExpression[Any]) -> ColumnElement[bool]:
    return func.min(value) == func.max(value)


def _open_original(storage: Storage, sha256: str) -> Volume:
    key = files.original_key(sha256)
    return open_volume(BytesIO(storage.get_range(key, 0, min(storage.size(key), MAX_HEADER_BYTES))))
