"""Fewmask, as a program meets it: over HTTP."""

import json
from collections.abc import Sequence
from uuid import uuid4

from benchmarks.harness import Server
from benchmarks.protocol import Case
from fewmask_ml import Prompt, masks
from fewmask_ml.masks import Patch
from fewmask_server.annotations.schemas import AnnotatedObject


class Served:
    def __init__(self, server: Server, name: str) -> None:
        self.client, self._http = server.client(), server.http()
        self.project = self.client.project(name, create=True)

    def fill(self, cases: Sequence[Case], masked: int) -> None:
        """The first `masked` images get masks, and the rest only boxes."""
        for index in range(max(class_id for case in cases for class_id in case.truth)):
            self.project.add_class(f"class {index + 1}")
        for index, case in enumerate(cases):
            width, height = case.size
            objects = [
                {"mask": masks.encode_patch(mask, height, width), "state": "confirmed", "origin": "drawn"}
                | {"class_id": class_id}
                if index < masked
                else {"box": mask.window, "class_id": class_id}
                for class_id, mask in case.objects
            ]
            labelled = [AnnotatedObject.model_validate({"id": uuid4().hex, **each}) for each in objects]
            self.client.save_annotation(self.store(case), labelled, revision=0, complete=True)

    def store(self, case: Case) -> int:
        return self.project.add_image(case.image, f"{case.image.parents[1].name}/{case.image.name}")[0].id

    def post(self, image: bytes | int, prompt: Prompt) -> masks.Rle:
        """The live model's answer about an uploaded file, or a stored image."""
        form = {"project": self.project.name}
        if prompt.box:
            form["boxes"] = json.dumps([prompt.box])
        if prompt.points:
            form["points"] = json.dumps([[x, y, int(positive)] for x, y, positive in prompt.points])
        if isinstance(image, int):
            reply = self._http.post("/predict", data={**form, "image_id": image})
        else:
            reply = self._http.post("/predict", data=form, files={"image": image})
        mask: masks.Rle = reply.raise_for_status().json()["objects"][0]["mask"]
        return mask

    def ask(self, case: Case, prompt: Prompt) -> Patch:
        return masks.decode_patch(self.post(case.image.read_bytes(), prompt))
