"""The data sets' shared protocol: the order of images, what an object is, and which prompts it gets."""

import json
import zlib
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path

import numpy as np
from PIL import Image
from pycocotools import mask as coco

from fewmask_ml import layers, masks
from fewmask_ml.evaluation import matching
from fewmask_ml.masks import Patch, Pixels

LEAST_OBJECT_PIXELS = 100
BOX_SHAKE, SLOPPY_SHAKE = 0.05, 0.2
STREETS_IGNORE = 11


@dataclass(frozen=True)
class Case:
    """One image of a set. In `streets`, mask value v is class v + 1; elsewhere there is only class 1."""

    image: Path
    instances: list[masks.Rle] | None = None

    @property
    def mask_file(self) -> Path:
        return self.image.parent.parent / "masks" / f"{self.image.stem}.png"

    @property
    def indexed(self) -> bool:
        return self.image.parents[2].name == "streets"

    def pixels(self) -> Pixels:
        return np.asarray(Image.open(self.image).convert("RGB"))

    @cached_property
    def size(self) -> tuple[int, int]:
        with Image.open(self.image) as image:
            return image.size

    @cached_property
    def truth(self) -> dict[int, Patch]:
        """Each class's whole mask, specks included."""
        if self.instances is not None:
            return {1: masks.union(map(masks.decode_patch, self.instances))}
        values = np.asarray(Image.open(self.mask_file))
        if not self.indexed:
            return {1: Patch(0, 0, values > 0)}
        return {int(v) + 1: Patch(0, 0, values == v) for v in np.unique(values) if v != STREETS_IGNORE}

    @cached_property
    def ignore(self) -> Patch | None:
        return Patch(0, 0, np.asarray(Image.open(self.mask_file)) == STREETS_IGNORE) if self.indexed else None

    @cached_property
    def objects(self) -> list[tuple[int, Patch]]:
        """Each object's class and mask."""
        if self.instances is not None:
            return [(1, masks.decode_patch(rle)) for rle in self.instances]
        return [
            (class_id, region)
            for class_id, whole in self.truth.items()
            for region in masks.regions(whole.pixels, LEAST_OBJECT_PIXELS)
        ]

    def rng(self, purpose: str) -> np.random.Generator:
        return np.random.default_rng(zlib.crc32(f"{self.image.stem}/{purpose}".encode()))

    def iou(self, predicted: list[Patch]) -> list[float]:
        """`predicted` has a mask for each object. Instances score one by one, others once an image."""
        pairs = list(zip(predicted, self.objects, strict=True))
        if self.instances is not None:
            return [masks.iou(found, true) for found, (_, true) in pairs]
        scores = [
            masks.iou(masks.union(found for found, (c, _) in pairs if c == class_id), whole, self.ignore)
            for class_id, whole in self.truth.items()
            if any(c == class_id for c, _ in self.objects)
        ]
        return [float(np.mean(scores))] if scores else []

    def matched(self, found: list[masks.Rle]) -> float:
        return matched(found, [masks.encode_patch(each, *reversed(self.size)) for _, each in self.objects])


def matched(found: list[masks.Rle], true: list[masks.Rle]) -> float:
    """Pairs of a found and a true object, as a share of pairs, misses and false finds together."""
    paired = len(matching.pairs(layers.overlaps(found, true)))
    return paired / (len(found) + len(true) - paired) if found or true else 1.0


def cases(folder: Path) -> list[Case]:
    """A `train` or `test` folder's images, ordered by the SHA-256 of their stem."""
    images = sorted((folder / "images").iterdir(), key=lambda path: sha256(path.stem.encode()).hexdigest())
    if not (folder / "instances.json").exists():
        return [Case(image) for image in images]
    document = json.loads((folder / "instances.json").read_bytes())
    by_id = {image["id"]: image for image in document["images"]}
    instances: dict[str, list[masks.Rle]] = defaultdict(list)
    for annotation in document["annotations"]:
        image, rle = by_id[annotation["image_id"]], annotation["segmentation"]
        if not isinstance(rle["counts"], str):
            rle = {**rle, "counts": coco.frPyObjects(rle, *rle["size"])["counts"].decode()}
        instances[Path(image["file_name"]).stem].append(rle)
    return [Case(image, instances[image.stem]) for image in images]
