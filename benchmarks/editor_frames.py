"""A long generated clip in the editor, in Chromium: `python -m benchmarks.editor_frames`."""

import argparse
from collections.abc import Iterator
from functools import partial
from io import BytesIO

import av
import numpy as np
from PIL import Image
from playwright.sync_api import Browser, Page

from benchmarks import editor_probes as probes
from benchmarks.chromium import headless_chromium, keep_models_idle, new_page
from benchmarks.editor import Row, open_image, ragged_objects, timing
from benchmarks.harness import Server, machine, print_table, temporary_server
from fewmask.client import Client
from fewmask.demo.leaves import draw_leaf

WIDTH, HEIGHT = 854, 480
STEPS = 60
STRIP_SHOWN = "[data-testid=strip]:not([aria-valuemax='1'])"

# As a keyboard repeats: Playwright would wait for the page to take each press.
_HOLD = """async presses => {
    const canvas = document.querySelector("[data-image]"), shown = new Set();
    new MutationObserver(() => shown.add(canvas.dataset.image)).observe(canvas, {attributes: true});
    const began = performance.now();
    for (let press = 1; press <= presses; press++) {
        canvas.dispatchEvent(new KeyboardEvent("keydown", {key: ".", repeat: true, bubbles: true}));
        const wait = began + press * 1000 / 30 - performance.now();
        if (wait > 0) await new Promise(later => setTimeout(later, wait));
    }
    return shown.size * 1000 / (performance.now() - began);
}"""


def drifting_leaf(frames: int) -> bytes:
    pixels = np.asarray(draw_leaf(0).picture.resize((WIDTH, HEIGHT), Image.Resampling.BILINEAR))
    encoded = BytesIO()
    with av.open(encoded, "w", format="mp4") as file:
        stream = file.add_stream("mpeg4", rate=25, width=WIDTH, height=HEIGHT, bit_rate=2_000_000)
        for shift in range(frames):
            file.mux(stream.encode(av.VideoFrame.from_ndarray(np.roll(pixels, shift, 1), format="rgb24")))
        file.mux(stream.encode())
    return encoded.getvalue()


def time_steps(page: Page) -> Iterator[float]:
    for _ in range(STEPS):
        page.wait_for_timeout(150)
        yield probes.seconds_until(
            page, "keydown", partial(page.keyboard.press, "."), probes.another_image(page)
        )


def time_jumps(page: Page) -> Iterator[float]:
    for x in range(300, 1500, 60):
        page.wait_for_timeout(300)
        click = partial(page.get_by_test_id("strip").click, position={"x": x, "y": 12})
        yield probes.seconds_until(page, "pointerdown", click, probes.another_image(page))


def measure(browser: Browser, server: Server, client: Client, frames: int) -> Iterator[Row]:
    project = client.create_project("Clip", ["leaf"])
    ids = [image.id for image in project.add_image(drifting_leaf(frames), "clip.mp4", frame_step=1)]
    for image_id in ids[: STEPS + 1]:
        client.save_annotation(image_id, list(ragged_objects(3, 1, WIDTH, HEIGHT)), revision=0)
    openings = []
    for _ in range(5):
        with new_page(browser, server) as page:
            keep_models_idle(page)
            page.goto(f"/projects/{project.id}/label/{ids[0]}", wait_until="commit")
            probes.wait_until_shown(page, f":has([data-image]) {STRIP_SHOWN}")
            openings.append(page.evaluate("performance.now() / 1000"))
    yield timing(f"Opening {frames:,} frames, empty browser cache", "1 s", openings)
    with new_page(browser, server) as page:
        keep_models_idle(page)
        open_image(page, project.id, ids[0])
        page.wait_for_timeout(1000)
        yield timing(f"Next frame, {WIDTH} x {HEIGHT}, 3 objects", "50 ms", list(time_steps(page)))
        yield timing("A frame clicked in the strip", "", list(time_jumps(page)))
        page.keyboard.press("Home")
        page.wait_for_timeout(1000)
        before = probes.memory_megabytes(browser)
        rate = page.evaluate(_HOLD, min(frames - 1, 600))
        yield "Frames shown a second, with a key repeating 30 times", "", f"{rate:.0f}", ""
        yield (
            "Memory of the browser, before and after that",
            "",
            f"{before:.0f} MB",
            f"{probes.memory_megabytes(browser):.0f} MB",
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, default=3000)
    options = parser.parse_args()
    with temporary_server() as server, server.client() as client, headless_chromium() as browser:
        rows = list(measure(browser, server, client, options.frames))
        print(f"{machine()}, headless Chromium {browser.version}, 1920 x 1080\n")
        print_table(["", "Target", "Median", "95th percentile"], rows)


if __name__ == "__main__":
    main()
