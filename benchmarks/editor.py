"""The labelling page and the gallery in Chromium, on generated images: `python -m benchmarks.editor`."""

import argparse
import math
import sqlite3
import statistics
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from io import BytesIO

import numpy as np
from PIL import Image
from playwright.sync_api import Browser, Page

from benchmarks import editor_probes as probes
from benchmarks.chromium import headless_chromium, keep_models_idle, new_page
from benchmarks.harness import Server, duration, machine, percentile, print_table, temporary_server
from fewmask.client import AnnotatedObject, Client
from fewmask.demo import PROJECT, fill_demo
from fewmask.demo.leaves import draw_leaf
from fewmask_ml.masks import Patch, encode_patch

LARGE, CROWDED = (6000, 4000), (4000, 3000)
CENTRE = (900, 540)

Size = tuple[int, int]
Row = tuple[str, str, str, str]


def timing(name: str, target: str, seconds: Sequence[float]) -> Row:
    return name, target, duration(statistics.median(seconds)), duration(percentile(seconds, 0.95))


def open_image(page: Page, project_id: int, image_id: int | None) -> None:
    page.goto(f"/projects/{project_id}/label/{image_id or ''}")
    page.locator("[data-image]").wait_for()


def time_next_image(page: Page, presses: int, pause_ms: int) -> list[float]:
    """The pause stands for the time that a person spends on an image."""
    taken = []
    for _ in range(presses):
        page.wait_for_timeout(pause_ms)
        another = probes.another_image(page)
        taken.append(probes.seconds_until(page, "keydown", partial(page.keyboard.press, "f"), another))
    return taken


def time_boxes(page: Page, images: int) -> list[float]:
    """The first box on each image. The very first, which may wait for the model to load, is left out."""
    taken = []
    for _ in range(images + 1):
        page.mouse.move(CENTRE[0] - 110, CENTRE[1] - 90)
        page.mouse.down()
        page.mouse.move(CENTRE[0] + 110, CENTRE[1] + 90, steps=4)
        page.wait_for_timeout(300)
        answer = "[data-testid=object][data-state=suggested], [data-testid=notice]"
        seconds = probes.seconds_until(page, "pointerup", page.mouse.up, answer)
        if page.get_by_test_id("notice").count() == 0:
            taken.append(seconds)
        page.keyboard.press("Delete")
        time_next_image(page, 1, 0)
    return taken[1:]


def measure_labelling(browser: Browser, server: Server, client: Client, minutes: float) -> Iterator[Row]:
    fill_demo(client)
    project = client.project(PROJECT)
    project.train("prompt", minutes=minutes)
    project.promote(project.models().versions[0].name)
    untouched = [image.id for image in project.images(state="unlabelled")]
    with new_page(browser, server) as page:
        open_image(page, project.id, untouched[0])
        yield timing("Box released to mask, tuned model", "120 ms", time_boxes(page, len(untouched) - 2))
        open_image(page, project.id, None)
        yield timing("Next image, from the queue", "100 ms", time_next_image(page, len(untouched) - 2, 500))


def large_photograph(seed: int, size: Size = LARGE) -> bytes:
    pixels = np.asarray(draw_leaf(seed).picture.resize(size, Image.Resampling.BILINEAR))
    grain = np.random.default_rng(seed).integers(0, 8, (*size[::-1], 1), np.uint8)
    encoded = BytesIO()
    Image.fromarray(pixels ^ grain).save(encoded, "JPEG", quality=90)
    return encoded.getvalue()


def ragged_objects(columns: int, rows: int, width: int, height: int) -> Iterator[AnnotatedObject]:
    """They cover the image. Every fourth is a suggestion, whose outline costs more."""
    across, down = width // columns, height // rows
    reach = min(across, down, 150) * 7 // 15
    y, x = np.mgrid[-reach:reach, -reach:reach] * 70 / reach
    for number in range(columns * rows):
        pixels = np.hypot(x, y) < 55 + 12 * np.sin(5 * np.arctan2(y, x) + number)
        mask = encode_patch(Patch(number % columns * across, number // columns * down, pixels), height, width)
        if number % 4:
            yield AnnotatedObject(id=str(number), class_id=1, mask=mask, state="confirmed")
        else:
            yield AnnotatedObject(
                id=str(number), class_id=1, mask=mask, state="suggested", score=number % 97 / 97
            )


def time_gestures(page: Page, steps: int) -> dict[str, list[probes.Frame]]:
    turns = np.linspace(0, 2 * math.pi, steps)
    circle = [
        partial(page.mouse.move, CENTRE[0] + 300 * math.sin(turn), CENTRE[1] + 200 * (1 - math.cos(turn)))
        for turn in turns
    ]
    page.mouse.move(*CENTRE)
    wheel = [partial(page.mouse.wheel, 0, -60 if step < steps / 2 else 60) for step in range(steps)]
    taken = {"Zoom": probes.frames(page, wheel)}
    page.mouse.down(button="middle")
    taken["Pan"] = probes.frames(page, circle)
    page.mouse.up(button="middle")
    taken["Repaint once the view stops"] = probes.frames(
        page, [partial(page.keyboard.press, key) for key in ["ArrowLeft", "ArrowRight"] * 4]
    )
    for key in "zb]]]]]]]]":
        page.keyboard.press(key)
    taken["Brush"] = probes.frames(page, [page.mouse.down, *circle, page.mouse.up])
    return taken


def measure_large_images(browser: Browser, server: Server, client: Client, steps: int) -> Iterator[Row]:
    project = client.create_project("Large", ["cell"])
    ids = [project.add_image(large_photograph(seed), f"{seed}.jpg")[0].id for seed in range(5)]
    client.save_annotation(ids[0], list(ragged_objects(40, 25, *LARGE)), revision=0)
    peak = 0.0
    for pixel_ratio in (1, 2):
        with new_page(browser, server, pixel_ratio) as page:
            keep_models_idle(page)
            open_image(page, project.id, ids[0])
            page.wait_for_timeout(3000)
            for gesture, frames in time_gestures(page, steps).items():
                name = f"{gesture}, 24 MP, 1,000 objects, pixel ratio {pixel_ratio}"
                yield timing(f"{name}: script a frame", "16 ms", [frame.script for frame in frames])
                yield timing(f"{name}: whole main thread", "", [frame.main_thread for frame in frames])
            peak = max(peak, probes.memory_megabytes(browser))
            if pixel_ratio == 1:
                yield timing("Next image, 24 MP", "100 ms", time_next_image(page, len(ids) - 1, 2000))
                peak = max(peak, probes.memory_megabytes(browser))
    yield "Memory of the whole browser, highest seen", "1 GB", f"{peak:.0f} MB", ""


def time_crowd_tools(page: Page) -> dict[str, list[probes.Frame]]:
    """Each edit is undone again, so that all are timed on the same labels."""

    def presses(*keys: str, untimed: Sequence[str] = (), times: int = 3) -> list[probes.Frame]:
        taken = []
        for _ in range(times):
            taken += probes.frames(page, [partial(page.keyboard.press, key) for key in keys])
            for key in untimed:
                page.keyboard.press(key)
            probes.next_frame(page)
        return taken

    def release_after(tool: str, *path: tuple[int, int]) -> list[probes.Frame]:
        page.keyboard.press(tool)
        page.mouse.move(CENTRE[0] + path[0][0], CENTRE[1] + path[0][1])
        page.mouse.down()
        for x, y in path[1:]:
            page.mouse.move(CENTRE[0] + x, CENTRE[1] + y, steps=4)
        probes.next_frame(page)
        return probes.frames(page, [page.mouse.up])

    order = page.get_by_label("Order of the list")
    taken = {
        "Sort the list": probes.frames(
            page, [partial(order.select_option, by) for by in ("Largest", "By number") * 2]
        ),
        "Colour by object": presses("Shift+O", times=4),
        "Split": release_after("c", (-40, -40), (40, 40)),
        "Lasso": release_after("v", (-300, -300), (300, -300), (300, 300), (-300, 300)),
    }
    for name, key in (
        ("Merge", "m"),
        ("Send to back", "Shift+B"),
        ("Remove specks", "j"),
        ("Delete", "Delete"),
    ):
        release_after("v", (-300, -300), (300, -300), (300, 300), (-300, 300))
        taken[f"{name}, lassoed"] = presses(key, untimed=() if key == "j" else ["Control+z"], times=1)
    page.keyboard.press("Escape")
    taken["Show the gaps"] = presses("g", times=1)
    taken["Fill the gaps"] = presses("Shift+G", untimed=["Control+z"])
    page.keyboard.press("g")
    page.get_by_role("slider", name="Least score").focus()
    taken["A step of the score filter"] = presses("ArrowRight", times=10)
    return taken


def measure_crowded_image(browser: Browser, server: Server, client: Client, steps: int) -> Iterator[Row]:
    project = client.create_project("Crowded", ["cell"])
    (image,) = project.add_image(large_photograph(0, CROWDED), "crowded.jpg")
    client.save_annotation(image.id, list(ragged_objects(100, 50, *CROWDED)), revision=0)
    with new_page(browser, server) as page:
        keep_models_idle(page)
        open_image(page, project.id, image.id)
        page.wait_for_timeout(3000)
        taken = time_gestures(page, steps)
        page.keyboard.press("Control+z")
        for action, frames in (taken | time_crowd_tools(page)).items():
            yield timing(f"{action}, 12 MP, 5,000 objects: script", "", [frame.script for frame in frames])
        yield (
            "Memory of the whole browser after those",
            "1 GB",
            f"{probes.memory_megabytes(browser):.0f} MB",
            "",
        )


def measure_gallery(browser: Browser, server: Server, client: Client, size: int) -> Iterator[Row]:
    """One uploaded image's row is copied. Each copy's thumbnail has its own address, and is fetched."""
    project = client.create_project("Gallery", ["leaf"])
    (image,) = project.add_image(client.view(next(client.project(PROJECT).images()).id), "leaf.jpg")
    with closing(sqlite3.connect(server.data / "fewmask.db", timeout=60)) as database, database:
        names = [column[1] for column in database.execute("PRAGMA table_info(images)")]
        copied = ", ".join(f'"{name}"' for name in names if name not in ("id", "name"))
        database.executemany(
            f"INSERT INTO images (name, {copied}) SELECT ?, {copied} FROM images WHERE id = ?",
            ((f"leaf-{number:06}.jpg", image.id) for number in range(1, size)),
        )
    taken = []
    for _ in range(5):
        with new_page(browser, server) as page:
            taken.append(probes.seconds_to_thumbnails(page, f"/projects/{project.id}/images"))
    yield timing(f"Gallery of {size:,} images, empty browser cache", "1 s", taken)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=0.75, help="to train the tuned model")
    parser.add_argument("--frames", type=int, default=40, help="in each gesture")
    parser.add_argument("--gallery", type=int, default=100_000, help="images in the gallery")
    options = parser.parse_args()
    with temporary_server() as server, server.client() as client, headless_chromium() as browser:
        rows = [
            *measure_labelling(browser, server, client, options.minutes),
            *measure_large_images(browser, server, client, options.frames),
            *measure_crowded_image(browser, server, client, options.frames),
            *measure_gallery(browser, server, client, options.gallery),
        ]
        print(f"{machine()}, headless Chromium {browser.version}, 1920 x 1080\n")
        print_table(["", "Target", "Median", "95th percentile"], rows)


if __name__ == "__main__":
    main()
