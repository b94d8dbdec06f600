"""Saved models in the released format, with seeded weights, and the answers that they must always give.

`python -m tests.ml.released_models` records the answers of cases that have none yet. Never record a case
again: if its answers change, so do those of every model that users have stored.
"""

import json
import math
import os
import tempfile
import zlib
from pathlib import Path

import cv2
import numpy as np
import torch
from safetensors.torch import load_file, save_file

from fewmask_ml import Picture, Point, Prompt, load_predictor, masks
from fewmask_ml.dense.settings import Layout
from fewmask_ml.models.box_guided import BoxGuided
from fewmask_ml.models.finder import FinderHead
from fewmask_ml.models.prompt import PromptNetwork
from fewmask_ml.models.segmenters import Segmenter
from fewmask_ml.weights import SAM_REPOSITORY, fetch_weights

RECORD = Path(__file__).with_suffix(".json")
WIDTH, HEIGHT = 120, 90
CLASS_IDS = [3, 7]
ATTO = {"encoder": "convnext_atto", "size": 64}
RESNET = {"encoder": "resnet18", "size": 64}
CASES = {
    "prompt": ("prompt", {"detail": 256, "click_span": 96, "most_span": 1 << 20}),
    "prompt-thin": ("prompt", {"detail": 512, "click_span": 96, "most_span": 1024}),
    "box-guided": ("box-guided", ATTO),
    "box-guided-tiled": ("box-guided", {**ATTO, "window": 80, "decoder_width": 64}),
    "automatic": ("automatic", {**ATTO, "separate": True, "polish": True, "least_area": 4}),
    "automatic-fine-tiled": ("automatic", {**ATTO, "fine": True, "window": 80, "decoder_width": 64}),
    "finder": ("finder", {"span": 256, "least_area": 3000}),
    "pnl-deeplabv3plus": ("pnl", {**RESNET, "network": "deeplabv3plus"}),
    "pnl-pspnet": ("pnl", {**RESNET, "network": "pspnet"}),
    "pnl-segformer": ("pnl", {**ATTO, "network": "segformer"}),
    "pnl-segnet": ("pnl", {**RESNET, "network": "segnet"}),
}
BOXES = [Prompt((14, 12, 66, 62)), Prompt((70.5, 30, 118, 84))]
CLICKS = [
    Prompt(points=[Point(40, 38)]),
    Prompt((14, 12, 66, 62), [Point(30, 30, False), Point(75, 50)]),
    Prompt(points=[Point(92, 70)], mask=masks.Patch(78, 36, np.ones((20, 30), bool))),
]


def picture():
    rng = np.random.RandomState(0)
    pixels = cv2.resize(rng.randint(40, 200, (9, 12, 3)).astype(np.uint8), (WIDTH, HEIGHT))
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    pixels[np.hypot(x - 40, y - 38) < 22] += 40
    pixels[np.hypot(x - 94, (y - 57) * 0.8) < 19] //= 2
    return Picture.of_array(pixels)


def seeded(name, shape):
    """NumPy's legacy generator, whose stream is promised never to change."""
    values = np.random.RandomState(zlib.crc32(name.encode())).uniform(-1, 1, shape).astype(np.float32)
    if len(shape) > 1:
        # Centred filters keep a deep network's answer from being the same everywhere.
        values -= values.mean(tuple(range(1, len(shape))), keepdims=True)
        return torch.from_numpy(values * math.sqrt(6 / math.prod(shape[1:])))
    return torch.from_numpy(values * 0.02 + (not name.endswith(("bias", "running_mean"))))


def write_model(case, folder):
    """Returns a checksum of the tensors' names and shapes."""
    method, settings = CASES[case]
    if method == "prompt":
        network = PromptNetwork(len(CLASS_IDS), settings["detail"])
        stock = {f"sam.{name}": value for name, value in load_file(fetch_weights(SAM_REPOSITORY)).items()}
    elif method == "finder":
        network, stock = FinderHead(len(CLASS_IDS)), {}
    else:
        kind = BoxGuided if method == "box-guided" else Segmenter
        network, stock = kind(Layout(**settings), len(CLASS_IDS)), {}
    shapes = {name: tuple(value.shape) for name, value in sorted(network.state_dict().items())}
    tensors = {
        name: stock[name] if name in stock else seeded(name, shape) if shape else torch.tensor(0)
        for name, shape in shapes.items()
    }
    if method == "box-guided":
        # Its classes' probabilities are added up, which would otherwise fill every box.
        tensors["decoder.head.bias"] -= 1
    save_file(tensors, folder / "model.safetensors")
    described = {"format": 1, "method": method, "class_ids": CLASS_IDS, "settings": settings}
    (folder / "model.json").write_text(json.dumps(described))
    return zlib.crc32(json.dumps(shapes).encode())


def answers(case, folder, compiled=False):
    """A mask, a score and a class for each prompt or, with no prompt, for each class's objects together."""
    method, predictor = CASES[case][0], load_predictor(folder, compiled)
    if method in ("prompt", "box-guided"):
        prompts = BOXES + CLICKS * (method == "prompt")
        found = predictor.predict(picture(), prompts) + predictor.predict(picture(), BOXES[:1], CLASS_IDS[1])
        groups = [[each] for each in found]
    else:
        found = predictor.predict(picture())
        groups = [[each for each in found if each.class_id == class_id] for class_id in CLASS_IDS]
    return [
        {
            "class_id": group[0].class_id,
            "objects": len(group),
            "score": round(max(each.score for each in group), 4),
            "counts": masks.encode_patch(masks.union(each.mask for each in group), HEIGHT, WIDTH)["counts"],
        }
        for group in groups
        if group
    ]


if __name__ == "__main__":
    os.environ["FEWMASK_PRECISION"] = "float32"
    record = json.loads(RECORD.read_text()) if RECORD.exists() else {}
    for case in (each for each in CASES if each not in record):
        with tempfile.TemporaryDirectory() as folder:
            record[case] = {
                "tensors": write_model(case, Path(folder)),
                "answers": answers(case, Path(folder)),
            }
    RECORD.write_text(json.dumps(record, indent=1) + "\n")
