"""Installs Fewmask outside the checkout and, with no Node on PATH, imports, trains and predicts with it."""

import argparse
import os
import re
import shutil
import site
import subprocess
import sys
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
from PIL import Image

from benchmarks.harness import Server, duration, machine, print_table, seconds, temporary_folder
from fewmask import Client
from fewmask.demo.leaves import draw_leaf
from fewmask_ml import masks

ROOT = Path(__file__).resolve().parents[1]
LOCK = str(ROOT / "requirements-lock.txt")
UV = [sys.executable, "-m", "uv", "--system-certs"]


def install(libraries: str, folder: Path) -> Path:
    """Returns the folder of the new environment's programs."""
    environment = folder / "environment"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", environment], check=True)
    pip = [*UV, "pip", "install", "--python", str(environment)]
    if libraries == "borrowed":
        subprocess.run([*pip, "--no-deps", "--reinstall", "--build-constraints", LOCK, ROOT], check=True)
        (packages,) = environment.glob("lib/*/site-packages")
        (packages / "libraries.pth").write_text(site.getsitepackages()[0])
    else:
        pins = ["--constraints", LOCK, "--build-constraints", LOCK] if libraries == "locked" else []
        subprocess.run([*pip, *pins, f"fewmask[dicom,video] @ git+{ROOT.as_uri()}"], check=True)
    return environment / "bin"


def gather(data: Path | None, count: int, folder: Path) -> tuple[Path, Path]:
    """A folder of images and one of their masks: the first of `data`, or generated ones."""
    images, labels = folder / "images", folder / "masks"
    images.mkdir()
    labels.mkdir()
    if data:
        for image in sorted((data / "images").iterdir())[:count]:
            shutil.copy(image, images)
            shutil.copy(data / "masks" / f"{image.stem}.png", labels)
    else:
        for number in range(count):
            leaf = draw_leaf(number)
            leaf.picture.save(images / f"{number}.jpg", quality=92)
            Image.fromarray(np.any([mask for _, mask in leaf.lesions], axis=0)).save(labels / f"{number}.png")
    return images, labels


def check_pages(server: Server) -> None:
    http = server.http()
    (script, *_) = re.findall(r'src="(/assets/[^"]+\.js)"', http.get("/").text)
    assert "javascript" in http.get(script).headers["content-type"]


def check_main_job(client: Client, images: Path, labels: Path, minutes: float) -> None:
    project, count = client.project("check", create=True), len(list(images.iterdir()))
    report = project.import_files(images, labels)
    assert report.images_added == report.images_labelled == count, report
    # By name, since the gate may hold back what so short a job makes.
    models = {version.method: version.name for version in project.train("auto", minutes).versions}
    objects = {
        image.id: found[0].mask
        for image in project.images()
        if (found := client.annotation(image.id).objects)
    }

    def answer(image_id: int, model: str, prompt: dict[str, list[list[int]]]) -> None:
        reply = client.predict(image_id, model=model, **prompt)
        assert reply.model == model and (not prompt or len(reply.objects) == 1), reply

    rows = []
    asked = iter(objects.items())
    for name, method, prompt_for in (
        ("Box", "prompt", lambda mask: {"boxes": [list(masks.bounding_box(mask))]}),
        ("Click", "prompt", lambda mask: {"points": [[*middle_pixel(masks.decode(mask)), 1]]}),
        ("No prompt", "automatic", lambda mask: {}),
    ):
        calls = [
            partial(answer, image_id, models[method], prompt_for(mask))
            for _, (image_id, mask) in zip(range(min(9, len(objects) // 3)), asked, strict=False)
        ]
        first, *new = map(seconds, calls)
        rows.append([name, duration(first), duration(median(new)), duration(median(map(seconds, calls)))])
    print(machine())
    print_table(["Prompt", "First, with any loading", "New image", "Same image again"], rows)


def middle_pixel(mask: np.ndarray) -> tuple[int, int]:
    pixels = np.argwhere(mask)
    y, x = pixels[len(pixels) // 2]
    return int(x), int(y)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "libraries",
        choices=["newest", "locked", "borrowed"],
        help="`newest` and `locked` install the last commit. `borrowed` takes the working tree, with this "
        "environment's libraries.",
    )
    parser.add_argument("--data", type=Path, help="A folder with images/ and masks/, where masks are PNG.")
    parser.add_argument("--images", type=int, default=40, help="How many to import: 6 or more.")
    parser.add_argument("--minutes", type=float, default=2, help="How long to train.")
    options = parser.parse_args()
    with temporary_folder() as scratch:
        programs = install(options.libraries, scratch)
        images, labels = gather(options.data, options.images, scratch)
        os.chdir(scratch)
        server = Server(scratch, {"PATH": str(programs), "PYTHONPATH": "", "FEWMASK_TRAINING_YIELDS": "0"})
        server.command[0] = str(programs / "fewmask")
        with server:
            try:
                check_pages(server)
                check_main_job(server.client(), images, labels, options.minutes)
                assert "eager PyTorch" not in server.log.read_text(), "A model could not be compiled."
            except Exception:
                print(server.log.read_text(), file=sys.stderr)
                raise
    print("The installed package serves, imports, trains, and answers from compiled models.")


main()
