"""Measurements taken inside Chromium."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import psutil
from playwright.sync_api import Browser, Page

from benchmarks.chromium import PATIENCE_MS

# A task queued from an animation frame runs once that frame has been painted.
_PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"

_WATCH = f"""([type, selector]) => {{
    let began;
    addEventListener(type, event => (began = event.timeStamp), {{capture: true, once: true}});
    window.measured = (async () => {{
        do await {_PAINTED}; while (!document.querySelector(selector));
        await {_PAINTED};
        return (performance.now() - began) / 1000;
    }})();
}}"""

_SHOWN = f"""async ([selector, text]) => {{
    const isThere = () => [...document.querySelectorAll(selector)].some(it => it.textContent.includes(text));
    let watcher;
    if (!isThere()) await new Promise((found, failed) => {{
        watcher = new MutationObserver(() => isThere() && found());
        watcher.observe(document, {{subtree: true, childList: true, attributes: true, characterData: true}});
        setTimeout(() => failed(new Error(`The page shows no ${{selector}} ${{text}}`)), {PATIENCE_MS});
    }});
    watcher?.disconnect();
    await {_PAINTED};
}}"""

_THUMBNAILS_SHOWN = f"""async () => {{
    const inSight = () => [...document.querySelectorAll("[data-testid=tile] img")]
        .filter(image => image.getBoundingClientRect().top < innerHeight);
    do await {_PAINTED}; while (!inSight().length || inSight().some(image => !image.naturalWidth));
    return performance.now() / 1000;
}}"""


def next_frame(page: Page) -> None:
    page.evaluate(_PAINTED)


def wait_until_shown(page: Page, selector: str, text: str = "") -> None:
    """Playwright's own waits poll ever more slowly, and would add up to half a second."""
    page.evaluate(_SHOWN, [selector, text])


def another_image(page: Page) -> str:
    """The selector that matches once the editor shows an image other than the present one."""
    shown = page.locator("[data-image]").get_attribute("data-image")
    return f"[data-image]:not([data-image='{shown}'])"


def seconds_until(page: Page, event: str, act: Callable[[], None], selector: str) -> float:
    """From the input event that `act` causes, to the end of the frame after `selector` first matches."""
    page.evaluate(_WATCH, [event, selector])
    act()
    return float(page.evaluate("measured"))


def seconds_to_thumbnails(page: Page, path: str) -> float:
    """From the start of the navigation until every thumbnail in sight has loaded."""
    page.goto(path, wait_until="commit")
    return float(page.evaluate(_THUMBNAILS_SHOWN))


@dataclass(frozen=True)
class Frame:
    script: float
    main_thread: float
    """Script, style, layout and painting. Without a GPU that includes rasterising the canvases."""


def frames(page: Page, inputs: Iterable[Callable[[], object]]) -> list[Frame]:
    """Gives one input a frame, and reads the main thread's CPU clocks round each."""
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})

    def clocks() -> tuple[float, float]:
        metrics = {item["name"]: item["value"] for item in session.send("Performance.getMetrics")["metrics"]}
        return metrics["ScriptDuration"], metrics["TaskDuration"]

    taken = []
    for act in inputs:
        before = clocks()
        act()
        next_frame(page)
        after = clocks()
        taken.append(Frame(after[0] - before[0], after[1] - before[1]))
    session.detach()
    return taken


def memory_megabytes(browser: Browser) -> float:
    """Of all the browser's processes, with shared pages counted once where the system can tell."""
    session = browser.new_browser_cdp_session()
    processes = session.send("SystemInfo.getProcessInfo")["processInfo"]
    session.detach()
    uses = [psutil.Process(process["id"]).memory_full_info() for process in processes]
    return float(sum(getattr(use, "pss", use.rss) for use in uses)) / 1e6
