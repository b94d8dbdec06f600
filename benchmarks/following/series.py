"""Clips and volumes with their true masks, and the figure that following is scored by."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
import tifffile
from PIL import Image

from fewmask_ml.masks import Patch, iou, union
from fewmask_server.images.volumes.reading import open_volume


@dataclass(frozen=True)
class Series:
    name: str
    file: bytes
    """All its frames, as they are uploaded."""
    truth: Mapping[int, Sequence[Patch]]
    """By class, a mask for each frame."""
    start: int

    @property
    def started_classes(self) -> list[int]:
        return [class_id for class_id, masks in self.truth.items() if masks[self.start].pixels.size]

    def ious(self, class_id: int, found: Mapping[int, Patch]) -> list[float]:
        """On all other frames. One that is missing from `found` has an empty mask."""
        truth = enumerate(self.truth[class_id])
        return [iou(found.get(at, union([])), mask) for at, mask in truth if at != self.start]


class Followed(NamedTuple):
    ious: list[float]
    seconds: float
    timed_frames: int
    """Those that were looked at in that time. Stopping early does not count as speed."""


def summary(runs: Sequence[Followed]) -> tuple[float, float]:
    """IoU, and seconds a frame."""
    seconds, frames = sum(run.seconds for run in runs), sum(run.timed_frames for run in runs)
    return 100 * fmean(each for run in runs for each in run.ious), seconds / frames


def read_series(folder: Path, reach: int | None = None) -> list[Series]:
    """A `train` or `test` folder's, in order. `reach` cuts clips to so many frames after the first."""
    paths = sorted(
        (folder / "images").iterdir(), key=lambda p: sha256(p.name.split(".")[0].encode()).digest()
    )
    return [
        _clip(path, folder / "masks" / path.name, reach) if path.is_dir() else _volume(path, folder / "masks")
        for path in paths
    ]


def stack_of(frames: Sequence[np.typing.ArrayLike]) -> bytes:
    file = BytesIO()
    tifffile.imwrite(file, np.stack(frames), photometric="rgb")
    return file.getvalue()


def _clip(images: Path, labels: Path, reach: int | None) -> Series:
    paths = sorted(images.iterdir())[: reach and reach + 1]
    masks = [np.asarray(Image.open(labels / f"{path.stem}.png")) > 0 for path in paths]
    frames = [np.asarray(Image.open(path).convert("RGB")) for path in paths]
    return Series(f"{images.name}.tif", stack_of(frames), {1: [Patch(0, 0, m).trimmed() for m in masks]}, 0)


def _volume(path: Path, labels: Path) -> Series:
    with (labels / path.name).open("rb") as file:
        volume = open_volume(file)
        planes = volume.upright.of_block(np.stack(list(volume.planes())))
    classes = range(1, int(planes.max()) + 1)
    truth = {value: [Patch(0, 0, plane == value).trimmed() for plane in planes] for value in classes}
    return Series(path.name, path.read_bytes(), truth, len(planes) // 2)
