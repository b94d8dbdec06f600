"""Fewmask, as a program meets it: over HTTP."""

import json
from collections.abc import Sequence
from uuid import uuid4

from benchmarks.dense_protocol import Weak, make_pool
from benchmarks.harness import Server
from benchmarks.protocol import Case
from fewmask_ml import Prompt, masks
from fewmask_ml.masks import Patch


class Served:
    def __init__(self, server: Server, name: str) -> None:
        self.client, self._http = server.client(), server.http()
        self.project = self.client.project(name, create=True)

    def fill(self, cases: Sequence[Case], masked: int, weak: Weak = "box") -> None:
        """The first `masked` images get masks, and the rest only weak labels."""
        pool = make_pool(cases, masked, weak)
        for index in range(max(pool.class_ids)):
            self.project.add_class(f"class {index + 1}")
        for case, sample in zip(cases, pool.samples, strict=True):
            objects = [
                {"id": uuid4().hex, "class_id": each.class_id, "box": each.box, "mask": each.mask}
                | {"points": [(x, y, 1) for x, y, _ in each.points]}
                for each in sample.objects
            ]
            save = {"revision": 0, "objects": objects, "complete": True, "ignore": sample.ignore}
            self._http.put(f"/api/images/{self.store(case)}/annotation", json=save).raise_for_status()

    def store(self, case: Case) -> int:
        return self.project.add_image(case.image, f"{case.image.parents[1].name}/{case.image.name}")[0].id

    def post(self, image: bytes | int, prompt: Prompt, model: str | None = None) -> list[masks.Rle]:
        """The answer about an uploaded file, or a stored image. With no `model`, the live one's."""
        form = {"project": self.project.name} | ({"model": model} if model else {})
        if prompt.box:
            form["boxes"] = json.dumps([prompt.box])
        if prompt.points:
            form["points"] = json.dumps([[x, y, int(positive)] for x, y, positive in prompt.points])
        if isinstance(image, int):
            reply = self._http.post("/predict", data={**form, "image_id": image})
        else:
            reply = self._http.post("/predict", data=form, files={"image": image})
        return [found["mask"] for found in reply.raise_for_status().json()["objects"]]

    def ask(self, case: Case, prompt: Prompt, model: str | None = None) -> Patch:
        return masks.union(map(masks.decode_patch, self.post(case.image.read_bytes(), prompt, model)))
