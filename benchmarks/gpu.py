"""The box-guided `paper` preset on a GPU, against plain float32 eager PyTorch on the same card.

python -m benchmarks.gpu

It needs no data. It also trains and serves every method once, to show that each works on the device.
"""

import argparse
import time
from itertools import count
from pathlib import Path

import cv2
import numpy as np
import torch
from torch.nn import functional

from benchmarks.harness import duration, median_seconds, print_table, temporary_folder
from fewmask_ml import Picture, Pool, Prompt, TrainOptions, load_predictor, masks, train
from fewmask_ml.catalogue import Method
from fewmask_ml.dense.settings import Layout
from fewmask_ml.device import Device, choose_device
from fewmask_ml.loading import pool_of, sample_from_arrays, weakened
from fewmask_ml.models.box_guided import BoxGuided
from fewmask_ml.options import Progress
from fewmask_ml.saved import read_info

SIDE = 512
BOX = (128, 128, 384, 384)
METHODS: tuple[Method, ...] = ("auto", "pnl", "box-guided")


def generated_pool() -> Pool:
    rng, samples = np.random.default_rng(0), []
    for number in range(48):
        image = rng.integers(0, 160, (SIDE, SIDE, 3), np.uint8)
        mask = np.zeros((SIDE, SIDE), np.uint8)
        cv2.circle(mask, rng.integers(150, 360, 2).tolist(), 90, 1, cv2.FILLED)
        image[mask > 0, 0] = 230
        sample = sample_from_arrays(image, mask)
        samples.append(sample if number % 3 == 0 else weakened(sample, "box" if number % 3 == 1 else "point"))
    return pool_of(samples)


def fewmask_seconds(pool: Pool, folder: Path, steps: int, settings: dict[str, object]) -> tuple[float, float]:
    """A training step with its data and augmentation, and a whole prediction on a new image."""
    reports: list[tuple[int, float]] = []

    def note(progress: Progress) -> None:
        if progress.step:
            reports.append((progress.step, time.perf_counter()))

    # `steps` would ask for repeatable kernels, which is not how people train.
    options = TrainOptions(60, preset="paper", settings={**settings, "max_steps": steps})
    (saved,) = train("box-guided", pool, folder, options, note)
    if len(reports) < 2:
        raise SystemExit("Training was too short to time. Raise --steps.")
    (first_step, first_time), (last_step, last_time) = reports[(len(reports) - 1) // 2], reports[-1]
    predictor, load, keys = load_predictor(saved), pool.samples[0].load, map(str, count())
    answer = median_seconds(
        lambda: predictor.predict(Picture(next(keys), SIDE, SIDE, load), [Prompt(BOX)]), 30
    )
    return (last_time - first_time) / (last_step - first_step), answer


def plain_seconds(layout: Layout, device: Device) -> tuple[float, float]:
    """The network alone, on tensors that are on the device already."""
    torch.backends.cudnn.benchmark = False
    network = BoxGuided(layout, 1).to(device.place)
    optimizer = torch.optim.AdamW(network.parameters(), 1e-4)
    images = torch.rand(layout.batch_size, 3, layout.size, layout.size, device=device.place)
    boxes = (images[:, :1] > 0.5).float()

    def step() -> float:
        optimizer.zero_grad()
        loss = functional.binary_cross_entropy_with_logits(network(images, boxes), boxes)
        loss.backward()
        optimizer.step()
        return loss.item()

    training = median_seconds(step, 20)
    network.eval().requires_grad_(False)
    return training, median_seconds(lambda: (network(images[:1], boxes[:1]) > 0).cpu(), 30)


def agreement(saved: Path, pool: Pool) -> float:
    picture = Picture.of_sample(pool.samples[0])
    plain, compiled = (
        load_predictor(saved, each).predict(picture, [Prompt(BOX)])[0] for each in (False, True)
    )
    return masks.iou(plain.mask, compiled.mask)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=1000)
    parser.add_argument("--small", action="store_true", help="A tiny network, to try this script on a CPU.")
    arguments = parser.parse_args()
    device, pool = choose_device(), generated_pool()
    if not device.is_cuda and not arguments.small:
        parser.error("PyTorch sees no CUDA device. Install its CUDA build, or pass --small.")
    settings: dict[str, object] = {"encoder": "convnext_atto", "size": 64} if arguments.small else {}
    with temporary_folder() as folder:
        ours = fewmask_seconds(pool, folder, arguments.steps, settings)
        plain = plain_seconds(Layout.of(read_info(folder / "box-guided")), device)
        rows = zip(("A training step", "A prediction"), ours, plain, strict=True)
        print_table(
            (str(device), "Fewmask", "Plain float32", "Times faster"),
            [(name, duration(mine), duration(theirs), f"{theirs / mine:.1f}") for name, mine, theirs in rows],
        )
        for method in METHODS:
            for saved in train(method, pool, folder / method, TrainOptions(0.5, settings=settings)):
                print(f"{saved.name}: {read_info(saved).training}")
                print(f"  IoU of its compiled answer with its plain one: {agreement(saved, pool):.3f}")


if __name__ == "__main__":
    main()
