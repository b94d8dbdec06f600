"""A method as a user runs it: imported and trained by the commands, and asked over HTTP."""

import json
import shutil
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

from benchmarks.dense_protocol import count
from benchmarks.harness import FEWMASK, Server, temporary_folder
from benchmarks.protocol import BOX_SHAKE, Case
from fewmask_ml.evaluation.metrics import Counts
from fewmask_ml.evaluation.simulation import shaken_box
from fewmask_ml.masks import decode_patch

PROJECT = "benchmark"


def serve_and_score(
    training: Sequence[Case], testing: Sequence[Case], method: str, weak: str, minutes: float
) -> tuple[list[Counts], float]:
    """A tenth of `training` gives masks. Returns each test image's counts, and how long `train` took."""
    masked = len(training) // 10
    with temporary_folder() as folder, Server(folder) as server:

        def fewmask(*arguments: object) -> str:
            command = [str(FEWMASK), *map(str, arguments)]
            return subprocess.run(
                command, env=server.environment, stdout=subprocess.PIPE, text=True, check=True
            ).stdout

        fewmask("import", PROJECT, *_copied(training[:masked], folder / "masked"))
        fewmask("import", PROJECT, *_copied(training[masked:], folder / "weak"), "--weak", weak)
        started = time.monotonic()
        fewmask("train", PROJECT, "--method", method, "--minutes", minutes)
        seconds, counts = time.monotonic() - started, []
        with server.http() as http:
            for case in testing:
                fields = {"project": PROJECT, "model": method}
                if weak == "box":
                    rng = case.rng("box")
                    boxes = [
                        shaken_box(patch.window, BOX_SHAKE, *case.size, rng) for _, patch in case.objects
                    ]
                    fields["boxes"] = json.dumps(boxes)
                reply = http.post("/predict", data=fields, files={"image": case.image.read_bytes()})
                found = reply.raise_for_status().json()["objects"]
                counts.append(count(case, [decode_patch(each["mask"]) for each in found]))
    return counts, seconds


def _copied(cases: Sequence[Case], folder: Path) -> list[object]:
    """The arguments that import these cases."""
    images, masks = folder / "images", folder / "masks"
    images.mkdir(parents=True)
    masks.mkdir()
    for case in cases:
        shutil.copyfile(case.image, images / case.image.name)
        shutil.copyfile(case.mask_file, masks / case.mask_file.name)
    return [images, "--labels", masks]
