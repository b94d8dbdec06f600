"""Fewmask and Label Studio do the same work over REST, one after the other.

The `scale` section has Fewmask's list, fetch, next and save at 100,000 images.
"""

import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from pathlib import Path

import httpx
import numpy as np
from PIL import Image

from benchmarks.features import inputs
from benchmarks.features.interfaces import Rest
from benchmarks.features.label_studio import LabelStudio
from benchmarks.harness import Server, duration, median_seconds, print_table, seconds, temporary_folder
from fewmask_ml import masks as rle

CLIENTS, REPEATS, SAVING_SECONDS = 20, 20, 10
_PROJECT = "comparison"


class Fewmask(Server):
    """With the same methods as LabelStudio."""

    @cached_property
    def rest(self) -> Rest:
        return Rest(self)

    def import_files(self, images: list[Path], masks: list[Path]) -> float:
        self._pixels = np.asarray(Image.open(masks[0]).convert("L")) > 127
        self._objects = [{"id": "1", "class_id": 1, "mask": rle.encode(self._pixels)}]
        folders = [self.log.parent / "images", self.log.parent / "masks"]
        for folder, files in zip(folders, (images, masks), strict=True):
            folder.mkdir()
            for file in files:
                (folder / file.name).write_bytes(file.read_bytes())
        self._project = self.rest.path_of(_PROJECT)
        return seconds(lambda: self.rest.import_files(_PROJECT, folders[0], folders[1:]))

    def export(self, as_coco: bool) -> None:
        self.rest.export(_PROJECT, self.log.parent / "export.zip", "coco" if as_coco else "masks")

    def add_unlabelled(self, count: int) -> None:
        height, width = self._pixels.shape
        self.rest.import_files(
            _PROJECT, inputs.flat_images(self.log.parent / "flat.zip", count, (width, height))
        )

    def list_fifty(self) -> None:
        self.rest.call("GET", f"{self._project}/images", params={"limit": 50})

    def fetch(self, image_id: int) -> None:
        """Two requests, because a Label Studio task comes with its annotations."""
        for part in ("", "/annotation"):
            self.rest.call("GET", f"/api/images/{image_id}{part}")

    def next(self) -> int:
        return int(self.rest.call("POST", f"{self._project}/queue/next", json={}).json()["image"]["id"])

    def save(self, http: httpx.Client, image_id: int) -> httpx.Response:
        work = {"revision": 0, "objects": self._objects, "complete": True}
        return http.put(f"/api/images/{image_id}/annotation", json=work)


def _measure(
    tool: Fewmask | LabelStudio, images: list[Path], masks: list[Path], total: int
) -> dict[str, float]:
    """Seconds, but for the last figure."""
    try:
        took = {"First start": seconds(tool.start)}
        tool.stop()
        took["A later start"] = seconds(tool.start)
        took[f"Import {len(images)} images and masks"] = tool.import_files(images, masks)
        took["Export them as PNG"] = seconds(lambda: tool.export(as_coco=False))
        took["Export them as COCO"] = seconds(lambda: tool.export(as_coco=True))
        tool.add_unlabelled(total - len(images))
        took[f"List 50 of {total:,}"] = median_seconds(tool.list_fifty, REPEATS)
        took["Fetch one"] = median_seconds(lambda: tool.fetch(1), REPEATS)
        nexts, saves, done = [], [], []
        with tool.http() as http:
            for _ in range(REPEATS):
                nexts.append(seconds(lambda: done.append(tool.next())))
                saves.append(seconds(lambda: tool.save(http, done[-1]).raise_for_status()))
        took |= {"Next": statistics.median(nexts), "Save a mask": statistics.median(saves)}
        # Both number a new installation's images from 1.
        untouched = sorted(set(range(len(images) + 1, total + 1)) - set(done))
        return took | {f"Saves a second, {CLIENTS} clients": _saves_a_second(tool, untouched)}
    finally:
        tool.stop()


def _saves_a_second(tool: Fewmask | LabelStudio, image_ids: list[int]) -> float:
    """Only saves that succeed count."""

    def save_until(deadline: float, http: httpx.Client, own: list[int]) -> int:
        with http:
            return sum(tool.save(http, each).is_success for each in own if time.perf_counter() < deadline)

    connections = [tool.http() for _ in range(CLIENTS)]
    started = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as pool:
        shares = [image_ids[client::CLIENTS] for client in range(CLIENTS)]
        saved = sum(pool.map(partial(save_until, started + SAVING_SECONDS), connections, shares))
    return saved / (time.perf_counter() - started)


def compare(data: Path, environment: Path | None, shrink: float) -> None:
    """Without Label Studio's `environment`, only Fewmask's column is filled."""
    images = sorted((data / "images").iterdir())
    images = images[: max(2, round(len(images) * shrink))]
    work = (
        images,
        [data / "masks" / f"{image.stem}.png" for image in images],
        max(200, round(20_000 * shrink)),
    )
    with temporary_folder() as folder:
        ours = _measure(Fewmask(folder / "fewmask"), *work)
        theirs = _measure(LabelStudio(folder / "peer", environment), *work) if environment else {}
    rows = []
    for name, value in ours.items():
        is_rate = name.startswith("Saves a second")
        show = "{:.0f}".format if is_rate else duration
        peer = (
            [show(theirs[name]), f"{(value / theirs[name]) ** (1 if is_rate else -1):.1f}"]
            if theirs
            else ["", ""]
        )
        rows.append([name, show(value), *peer])
    print_table(["", "Fewmask", "Label Studio", "Times as fast"], rows)
