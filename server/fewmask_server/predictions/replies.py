"""Predictions as JSON, or as an indexed PNG. Each mask is compressed before the next is worked out."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from fastapi import Response

from fewmask_ml.inference import Picture, Prediction, Prompt
from fewmask_ml.inference.finishing import part_neighbours
from fewmask_ml.inference.viewing import View
from fewmask_ml.masks import Rle, bounding_box, decode_patch, encode_patch
from fewmask_server.mask_png import indexed_png
from fewmask_server.predictions.engine import Steps


@dataclass(frozen=True)
class Reply:
    model_name: str
    picture: Picture
    class_names: dict[int, str]
    format: Literal["json", "png"]
    view: View | None = None
    """The part of the picture that the predictions were made on."""
    prompts: Sequence[Prompt] = ()
    """What they answer, in the whole picture."""
    default_threshold: float | None = None

    def write(self, found: Iterable[Prediction]) -> Steps[Response]:
        masks, class_ids, scores = [], [], []
        for each in self.view.outward(found, self.prompts) if self.view else found:
            masks.append(encode_patch(each.mask, self.picture.height, self.picture.width))
            class_ids.append(self._class_of(each))
            scores.append(round(min(each.score, 1.0), 4) if each.score > 0 else 0.0)
            yield
        yield from part_neighbours(masks)
        if self.format == "png":
            return (yield from self._as_png(masks, class_ids))
        return self._as_json(masks, class_ids, scores)

    def _as_json(self, masks: list[Rle], class_ids: list[int | None], scores: list[float]) -> Response:
        objects = [
            {"class": self.class_names.get(class_id or 0), "class_id": class_id, "score": score}
            | {"box": bounding_box(mask) or (0, 0, 0, 0), "mask": mask}
            for mask, class_id, score in zip(masks, class_ids, scores, strict=True)
        ]
        width, height = self.picture.width, self.picture.height
        reply = {"model": self.model_name, "width": width, "height": height, "objects": objects}
        if self.default_threshold is not None:
            reply["default_threshold"] = self.default_threshold
        return Response(json.dumps(reply, separators=(",", ":")), media_type="application/json")

    def _as_png(self, masks: list[Rle], class_ids: list[int | None]) -> Steps[Response]:
        """Objects are painted in order, last on top. One with no class is painted as 1."""
        depth = np.min_scalar_type(max(self.class_names, default=1))
        canvas = np.zeros((self.picture.height, self.picture.width), depth)
        for mask, class_id in zip(masks, class_ids, strict=True):
            patch = decode_patch(mask)
            canvas[patch.window.slices][patch.pixels] = class_id or 1
            yield
        png = indexed_png(canvas)
        return Response(png, media_type="image/png", headers={"X-Fewmask-Model": self.model_name})

    def _class_of(self, prediction: Prediction) -> int | None:
        only = next(iter(self.class_names)) if len(self.class_names) == 1 else None
        return prediction.class_id or only
