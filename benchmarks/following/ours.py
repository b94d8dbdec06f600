"""Fewmask, as a program meets it: over HTTP."""

import time
from collections.abc import Sequence
from io import BytesIO

import numpy as np
from PIL import Image

from benchmarks.following.series import Followed, Series
from benchmarks.harness import Server
from benchmarks.processes import wait_until
from fewmask_ml import masks
from fewmask_server.annotations.schemas import AnnotatedObject

_LONGEST_WAIT = 3600


class Served:
    def __init__(self, server: Server, name: str, classes: int) -> None:
        self._server, self.client = server, server.client()
        self.project = self.client.create_project(name, [f"class {n + 1}" for n in range(classes)])
        self.project.switch_learning(False)

    def store(self, series: Series) -> list[int]:
        return [image.id for image in self.project.add_image(series.file, series.name, frame_step=1)]

    def views(self, image_ids: Sequence[int]) -> list[masks.Pixels]:
        return [np.asarray(Image.open(BytesIO(self.client.view(each))).convert("RGB")) for each in image_ids]

    def outline(
        self, series: Series, image_ids: Sequence[int], position: int, complete: bool = False
    ) -> None:
        """Saves a frame's true masks. Each object's id is its class's."""
        width, height = Image.open(BytesIO(self.client.view(image_ids[position]))).size
        objects = [
            AnnotatedObject(id=str(value), class_id=value, mask=masks.encode_patch(mask, height, width))
            for value, truth in series.truth.items()
            if (mask := truth[position]).pixels.size
        ]
        revision = self.client.annotation(image_ids[position]).revision
        self.client.save_annotation(image_ids[position], objects, revision=revision, complete=complete)

    def learn_from(self, labelled: Sequence[Series]) -> None:
        """Returns once the project's learner rests."""
        for series in labelled:
            image_ids = self.store(series)
            for position in range(len(image_ids)):
                self.outline(series, image_ids, position, complete=True)
        self.project.switch_learning(True)
        wait_until(
            lambda: self.project.learning().state in ("resting", "failed"), _LONGEST_WAIT, "learning", 1
        )

    def follow(self, all_series: Sequence[Series]) -> list[Followed]:
        """Each class alone, once the server has finished loading and compiling."""
        stored = [(series, self.store(series)) for series in all_series]
        for series, image_ids in stored:
            self.outline(series, image_ids, series.start)
        self.wait_until_idle()
        return [self._carry(*each, class_id) for each in stored for class_id in each[0].started_classes]

    def wait_until_idle(self) -> None:
        def is_idle() -> bool:
            return bool(self._server.family()[0].cpu_percent(3) < 10)

        wait_until(is_idle, _LONGEST_WAIT, "the server to be idle")

    def _carry(self, series: Series, image_ids: Sequence[int], class_id: int) -> Followed:
        started = time.perf_counter()
        result = self.client.propagate(image_ids[series.start], "both", [str(class_id)])
        seconds = time.perf_counter() - started
        found = {
            position: masks.decode_patch(item.mask)
            for position, image_id in enumerate(image_ids)
            for item in self.client.annotation(image_id).objects
            if item.mask and item.track == result.stops[0].track
        }
        return Followed(series.ious(class_id, found), seconds, result.last - result.first)
