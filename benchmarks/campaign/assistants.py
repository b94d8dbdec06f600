"""Who helps the person: Fewmask over HTTP, asked as its editor asks, or stock SAM."""

import json
import time
from collections.abc import Sequence
from typing import Any

from benchmarks.campaign.person import Answer, Work
from benchmarks.harness import Server
from benchmarks.protocol import Case
from fewmask_ml import Prompt, masks


class Fewmask:
    def __init__(self, server: Server, name: str, cases: Sequence[Case]) -> None:
        self._http, project = server.http(), server.client().project(name, create=True)
        self._class_id = project.add_class("object").id
        self._ids = {case.image: project.add_image(case.image, case.image.name)[0].id for case in cases}
        self._project_id = project.id
        self.offer_seconds: list[float] = []

    def prepare(self, cases: Sequence[Case]) -> None:
        for case in cases:
            self._http.post(f"/api/images/{self._ids[case.image]}/prepare").raise_for_status()

    def offers(self, case: Case) -> list[Answer]:
        started = time.perf_counter()
        found = self._predict(case, sure="true")
        self.offer_seconds.append(time.perf_counter() - started)
        return found

    def answer(self, case: Case, prompt: Prompt) -> Answer:
        fields: dict[str, Any] = {"boxes": [prompt.box]} if prompt.box else {}
        if prompt.mask:
            fields["points"] = [[x, y, int(positive)] for x, y, positive in prompt.points]
            fields["mask"] = masks.encode_patch(prompt.mask, case.size[1], case.size[0])
        return self._predict(case, class_id=self._class_id, **{k: json.dumps(v) for k, v in fields.items()})[
            0
        ]

    def finish(self, case: Case, work: Work) -> None:
        objects = [
            {"id": str(place), "class_id": self._class_id, "box": each.box, "origin": each.origin}
            | {"points": [(x, y, int(positive)) for x, y, positive in each.points], "model": each.model}
            | {"mask": masks.encode_patch(each.mask, case.size[1], case.size[0])}
            for place, each in enumerate(work.labels)
        ]
        save = {"revision": 0, "objects": objects, "complete": True}
        self._http.put(f"/api/images/{self._ids[case.image]}/annotation", json=save).raise_for_status()

    def is_learning(self) -> bool:
        state = self._http.get(f"/api/projects/{self._project_id}/learning").raise_for_status().json()
        return bool(state["state"] == "learning")

    def _predict(self, case: Case, **form: Any) -> list[Answer]:
        reply = self._http.post("/predict", data={"image_id": self._ids[case.image], **form})
        found = reply.raise_for_status().json()
        return [Answer(masks.decode_patch(each["mask"]), found["model"]) for each in found["objects"]]


class StockSam:
    """It offers nothing, and never learns."""

    def __init__(self) -> None:
        from benchmarks.prompting.peer import Peer

        self._peer = Peer()

    def offers(self, case: Case) -> list[Answer]:
        return []

    def answer(self, case: Case, prompt: Prompt) -> Answer:
        return Answer(self._peer.ask(case, prompt), "sam")
