"""Two tables of measurements across slices: the volume of each class, and of each track."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from fewmask_ml import layers, masks
from fewmask_ml.masks import Rle
from fewmask_server.exchange.exporting.archive import Archive
from fewmask_server.exchange.formats.interface import Page
from fewmask_server.exchange.formats.tables import Cell, Table
from fewmask_server.exchange.stacks import Stack

_SIZE_COLUMNS = ["slices", "first_slice", "last_slice", "voxels", "volume_ml"]
_CUBIC_MILLIMETRES_A_ML = 1000


@dataclass
class _Body:
    voxels: int = 0
    slices: int = 0
    first: int | None = None
    last: int | None = None

    def add(self, position: int, area: int) -> None:
        if area:
            self.voxels, self.slices = self.voxels + area, self.slices + 1
            self.first = position if self.first is None else min(self.first, position)
            self.last = max(self.last or 0, position)

    def cells(self, stack: Stack) -> list[Cell]:
        voxel = stack.sized_grid.voxel_volume / _CUBIC_MILLIMETRES_A_ML if stack.sized_grid else None
        return [self.slices, self.first, self.last, self.voxels, voxel and voxel * self.voxels]


@dataclass
class _Bodies:
    classes: dict[int, _Body] = field(default_factory=lambda: defaultdict(_Body))
    tracks: dict[tuple[str, int], _Body] = field(default_factory=lambda: defaultdict(_Body))
    finished: int = 0


class VolumeTables:
    def __init__(self) -> None:
        self._stacks: dict[Stack, _Bodies] = defaultdict(_Bodies)

    def add(self, page: Page, areas: Mapping[int, int]) -> None:
        """`areas` are the pixels where each class is on top. A video's frames make no volume."""
        if page.frame is None or page.frame.stack.kind == "video":
            return
        bodies, position = self._stacks[page.frame.stack], page.frame.position
        bodies.finished += page.complete and not page.unmasked
        for class_id, area in areas.items():
            bodies.classes[class_id].add(position, area)
        pieces: dict[tuple[str, int], list[Rle]] = defaultdict(list)
        for item in page.objects:
            if item.mask and item.track:
                pieces[item.track, item.class_id].append(item.mask)
        for key, own in pieces.items():
            bodies.tracks[key].add(position, masks.area(layers.merged(own)))

    def write(self, archive: Archive, names: Mapping[int, str]) -> None:
        if not self._stacks:
            return
        classes = Table(
            archive, ["sequence", "class", "tracks", *_SIZE_COLUMNS, "complete_slices", "all_slices"]
        )
        tracks = Table(archive, ["sequence", "class", "track", *_SIZE_COLUMNS])
        for stack, bodies in self._stacks.items():
            counts, state = (
                Counter(class_id for _, class_id in bodies.tracks),
                [bodies.finished, stack.grid.shape[2]],
            )
            classes.add(
                [stack.name, name, counts[class_id], *bodies.classes[class_id].cells(stack), *state]
                for class_id, name in names.items()
            )
            tracks.add(
                [stack.name, names[class_id], track, *body.cells(stack)]
                for (track, class_id), body in bodies.tracks.items()
            )
        classes.write("volumes.csv")
        tracks.write("tracks.csv")
