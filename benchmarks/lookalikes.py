"""Look-alikes from three boxes, and a view against its crop alone, over HTTP.

python -m benchmarks.lookalikes DATA [--sets nuclei streets leaves] [--views N]
"""

import argparse
import json
import time
from collections.abc import Iterator
from io import BytesIO
from itertools import islice
from pathlib import Path
from statistics import fmean, median
from typing import Any, NamedTuple

import httpx
import numpy as np
from PIL import Image

from benchmarks.harness import duration, machine, print_table, temporary_server
from benchmarks.protocol import BOX_SHAKE, Case, cases, matched
from fewmask.demo.leaves import draw_leaf
from fewmask_ml import masks
from fewmask_ml.evaluation.simulation import random_click, shaken_box
from fewmask_ml.geometry import Window
from fewmask_ml.layers import overlaps
from fewmask_ml.masks import Patch, Pixels, Rle

EXAMPLES = 3
CARS, LEAVES = 9, 10
WALL, CORNER = (4000, 6000), (2211, 1405)


class Scene(NamedTuple):
    pixels: Pixels
    objects: list[Patch]
    rng: np.random.Generator


def scenes(data: Path, name: str, split: str) -> Iterator[Scene]:
    if name == "leaves":
        for seed in range(100, 100 + LEAVES):
            leaf = draw_leaf(seed)
            kinds = [kind for kind, _ in leaf.lesions]
            commonest = max(kinds, key=kinds.count)
            lesions = [Patch(0, 0, mask).trimmed() for kind, mask in leaf.lesions if kind == commonest]
            yield Scene(np.asarray(leaf.picture), lesions, np.random.default_rng(seed))
        return
    for case in cases(data / name / split):
        objects = [mask for class_id, mask in case.objects if not case.indexed or class_id == CARS]
        yield Scene(case.pixels(), objects, case.rng("like"))


def as_png(pixels: Pixels) -> bytes:
    file = BytesIO()
    Image.fromarray(pixels).save(file, "PNG", compress_level=1)
    return file.getvalue()


def ask(http: httpx.Client, image: bytes, **fields: Any) -> list[Rle]:
    data = {name: json.dumps(each) for name, each in fields.items()}
    reply = http.post("/predict", files={"image": image}, data=data).raise_for_status()
    return [each["mask"] for each in reply.json()["objects"]]


def search(http: httpx.Client, scene: Scene) -> tuple[float, float, float, float]:
    """Matched of the examples alone, of the search, and after three dismissals; and seconds."""
    (height, width), image, rng = scene.pixels.shape[:2], as_png(scene.pixels), scene.rng
    chosen = rng.choice(len(scene.objects), min(EXAMPLES, len(scene.objects) // 2), replace=False)
    like = [shaken_box(scene.objects[index].window, BOX_SHAKE, width, height, rng) for index in chosen]
    true = [masks.encode_patch(each, height, width) for each in scene.objects]
    started = time.perf_counter()
    found = ask(http, image, like=like)
    seconds = time.perf_counter() - started
    finds = found[len(like) :]
    false = [each for each, row in zip(finds, overlaps(finds, true), strict=True) if row.max() <= 0.5]
    sharpened = ask(http, image, like=like, unlike=[*map(masks.bounding_box, false[:3])]) if false else found
    return matched(found[: len(like)], true), matched(found, true), matched(sharpened, true), seconds


def click_on_a_wall(http: httpx.Client, case: Case) -> list[float]:
    """A click's IoU with its crack: in a 24-megapixel wall, with its photo as `view`, and in the photo."""
    photo, (left, top) = case.pixels(), CORNER
    seen = Window(left, top, left + photo.shape[1], top + photo.shape[0])
    wall = np.pad(photo, ((top, WALL[0] - seen.y1), (left, WALL[1] - seen.x1), (0, 0)), "symmetric")
    crack = max((mask for _, mask in case.objects), key=lambda mask: np.count_nonzero(mask.pixels))
    x, y, _ = random_click(crack, case.rng("view"))
    in_wall, image, click = (
        crack._replace(x=crack.x + left, y=crack.y + top),
        as_png(wall),
        [x + left, y + top, 1],
    )
    answers = [
        (ask(http, image, points=[click]), in_wall),
        (ask(http, image, points=[click], view=seen), in_wall),
        (ask(http, as_png(photo), points=[[x, y, 1]]), crack),
    ]
    return [100 * masks.iou(masks.decode_patch(found[0]), true) for found, true in answers]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", nargs="*", default=["nuclei", "streets", "leaves"])
    parser.add_argument("--split", default="test")
    parser.add_argument("--views", type=int, default=10, help="How many images of `cracks` to click on.")
    given = parser.parse_args()
    print(machine())
    with temporary_server() as server, server.http() as http:
        rows = []
        for name in given.sets:
            # Loads the model, on an image that is not asked about again.
            ask(http, as_png(np.zeros((64, 64, 3), np.uint8)), like=[[8, 8, 40, 40]])
            usable = (each for each in scenes(given.data, name, given.split) if len(each.objects) > 1)
            *scores, seconds = zip(*(search(http, each) for each in usable), strict=True)
            times = [duration(median(seconds)), duration(max(seconds))]
            rows.append([name, len(seconds), *(f"{100 * fmean(each):.1f}" for each in scores), *times])
        header = ["Set", "Images", "Examples alone", "Matched", "After 3 dismissals", "Median", "Slowest"]
        if rows:
            print_table(header, rows)
        if given.views:
            cracked = (each for each in cases(given.data / "cracks" / given.split) if each.objects)
            ious = np.mean([click_on_a_wall(http, each) for each in islice(cracked, given.views)], 0)
            print_table(
                ["IoU in a wall", "With `view`", "The crop alone"], [[f"{each:.1f}" for each in ious]]
            )


if __name__ == "__main__":
    main()
