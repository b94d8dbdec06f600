"""Predictions as JSON, or as an indexed PNG."""

import json
from collections.abc import Sequence

import numpy as np
from fastapi import Response

from fewmask_ml.inference import Picture, Prediction
from fewmask_ml.masks import encode_patch
from fewmask_server.mask_png import indexed_png
from fewmask_server.predictions.request import Target


def as_json(target: Target, picture: Picture, found: Sequence[Prediction]) -> Response:
    objects = [
        {
            "class": target.class_names.get(class_id or 0),
            "class_id": class_id,
            "score": round(min(each.score, 1.0), 4) if each.score > 0 else 0.0,
            "box": [int(side) for side in each.mask.window],
            "mask": encode_patch(each.mask, picture.height, picture.width),
        }
        for each in found
        for class_id in [_class_of(target, each)]
    ]
    reply = {"model": target.model.name, "width": picture.width, "height": picture.height, "objects": objects}
    return Response(json.dumps(reply, separators=(",", ":")), media_type="application/json")


def as_png(target: Target, picture: Picture, found: Sequence[Prediction]) -> Response:
    """Objects are painted in order, last on top. One with no class is painted as 1."""
    values = [_class_of(target, each) or 1 for each in found]
    canvas = np.zeros((picture.height, picture.width), np.min_scalar_type(max(values, default=0)))
    for value, each in zip(values, found, strict=True):
        canvas[each.mask.window.slices][each.mask.pixels] = value
    return Response(
        indexed_png(canvas), media_type="image/png", headers={"X-Fewmask-Model": target.model.name}
    )


def _class_of(target: Target, prediction: Prediction) -> int | None:
    only = next(iter(target.class_names)) if len(target.class_names) == 1 else None
    return prediction.class_id or only
