"""Predictions as JSON, or as an indexed PNG. Each mask is let go before the next is worked out."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from fastapi import Response

from fewmask_ml.inference import Picture, Prediction
from fewmask_ml.masks import encode_patch
from fewmask_server.mask_png import indexed_png
from fewmask_server.predictions.engine import Steps


@dataclass(frozen=True)
class Reply:
    model_name: str
    picture: Picture
    class_names: dict[int, str]
    format: Literal["json", "png"]

    def write(self, found: Iterable[Prediction]) -> Steps[Response]:
        return self._as_png(found) if self.format == "png" else self._as_json(found)

    def _as_json(self, found: Iterable[Prediction]) -> Steps[Response]:
        width, height, objects = self.picture.width, self.picture.height, []
        for each in found:
            class_id = self._class_of(each)
            described = {
                "class": self.class_names.get(class_id or 0),
                "class_id": class_id,
                "score": round(min(each.score, 1.0), 4) if each.score > 0 else 0.0,
                "box": [int(side) for side in each.mask.window],
                "mask": encode_patch(each.mask, height, width),
            }
            objects.append(described)
            yield
        reply = {"model": self.model_name, "width": width, "height": height, "objects": objects}
        return Response(json.dumps(reply, separators=(",", ":")), media_type="application/json")

    def _as_png(self, found: Iterable[Prediction]) -> Steps[Response]:
        """Objects are painted in order, last on top. One with no class is painted as 1."""
        depth = np.min_scalar_type(max(self.class_names, default=1))
        canvas = np.zeros((self.picture.height, self.picture.width), depth)
        for each in found:
            canvas[each.mask.window.slices][each.mask.pixels] = self._class_of(each) or 1
            yield
        png = indexed_png(canvas)
        return Response(png, media_type="image/png", headers={"X-Fewmask-Model": self.model_name})

    def _class_of(self, prediction: Prediction) -> int | None:
        only = next(iter(self.class_names)) if len(self.class_names) == 1 else None
        return prediction.class_id or only
