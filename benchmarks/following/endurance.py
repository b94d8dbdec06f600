"""The server's memory while it follows one object through thousands of generated frames."""

import math
import time

import cv2
import numpy as np

from benchmarks.following.ours import Served
from benchmarks.following.series import Series, stack_of
from benchmarks.harness import Server, print_table
from fewmask_ml.masks import Patch

_SIDE, _RADIUS, _ORBIT = 128, 14, 36


def measure_memory(server: Server, count: int) -> None:
    series, served = _orbiting_disc(count), Served(server, "endurance", 1)
    image_ids = served.store(series)
    served.outline(series, image_ids, 0)
    served.wait_until_idle()
    job, started = served.client.start_propagating(image_ids[0]), time.perf_counter()
    most: dict[int, float] = {}
    first_mask = math.nan
    while job.state in ("queued", "running"):
        time.sleep(0.5 if job.result else 0.02)
        if (job := served.client.job(job.id)).result:
            first_mask = first_mask if most else time.perf_counter() - started
            tenth = min(job.result["last"] * 10 // count, 9)
            most[tenth] = max(most.get(tenth, 0), server.memory_megabytes())
    frames, seconds = (job.result or {}).get("frames", 0), time.perf_counter() - started
    print(
        f"{job.state}: {frames:,} of {count - 1:,} frames in {seconds:.0f} s, the first in {first_mask:.2f} s"
    )
    print_table(["Tenth", *(str(each + 1) for each in most)], [["Most MB", *map(round, most.values())]])


def _orbiting_disc(count: int) -> Series:
    ground = cv2.blur(np.random.default_rng(0).integers(0, 160, (_SIDE, _SIDE, 3), np.uint8), (5, 5))
    y, x = np.mgrid[:_SIDE, :_SIDE] - _SIDE / 2
    discs = [
        np.hypot(x - _ORBIT * math.cos(at / 20), y - _ORBIT * math.sin(at / 23)) < _RADIUS
        for at in range(count)
    ]
    frames = [np.where(disc[..., None], np.array([220, 70, 50], np.uint8), ground) for disc in discs]
    return Series("disc.tif", stack_of(frames), {1: [Patch(0, 0, discs[0]).trimmed()]}, 0)
