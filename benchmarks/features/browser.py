"""What a person waits for in the browser.

A row that opens a page loads it afresh, with its scripts in the browser's cache. The time from a box to its
mask, and of each frame, is measured by `benchmarks.editor`.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import cycle
from pathlib import Path

from playwright.sync_api import Page

from benchmarks import editor_probes as probes
from benchmarks.chromium import headless_chromium, keep_models_idle, new_page
from benchmarks.features import inputs
from benchmarks.features.bench import Bench

_NAME = "Browser"
_REPEATS = 3
_IMAGE = "[data-image]"
_PROJECT_PAGES = {
    "Open the project": ("", "a[href$='mode=quick']"),
    "Dashboard": ("/dashboard", "main dl"),
    "Training page": ("/training", "main:has([aria-label='What next']) [aria-label=Train] form"),
    "Open the queue": ("/label", _IMAGE),
}


@dataclass(frozen=True)
class _Visit:
    """A person at a page. Each action returns once its result has been painted."""

    bench: Bench
    page: Page

    def time(self, feature: str, action: Callable[[], object]) -> None:
        self.bench.often(feature, _NAME, action, _REPEATS)

    def open(self, path: str, selector: str, text: str = "") -> None:
        self.page.goto(path, wait_until="commit")
        probes.wait_until_shown(self.page, selector, text)

    def open_next(self, paths: Iterator[str]) -> None:
        self.open(next(paths), _IMAGE)

    def click(self, button: str) -> None:
        self.page.get_by_role("button", name=button, exact=True).click()

    def open_transfers(self, project: str) -> str:
        """Of a new project, whose address it returns."""
        path = f"/projects/{self.bench.python.client.create_project(project).id}"
        self.open(f"{path}/transfers", "h1", "Import and export")
        return path

    def import_files(self, source: Path) -> None:
        picker = "Folder to import" if source.is_dir() else "Files to import"
        self.page.get_by_label(picker).set_input_files(source)
        self.click("Import")
        probes.wait_until_shown(self.page, "[role=dialog]", "Images added")
        self.click("Done")

    def export(self) -> None:
        self.click("Export labels")
        self.click("Export")
        probes.wait_until_shown(self.page, "[role=dialog] a[download]")
        with self.page.expect_download() as download:
            self.page.get_by_role("link", name="Download").click()
        download.value.path()

    def search(self, names: Iterator[str]) -> None:
        name = next(names)
        self.page.get_by_label("Search by name").fill(name)
        probes.wait_until_shown(self.page, "[data-testid=tile]", name)

    def go_on(self, key: str) -> None:
        another = probes.another_image(self.page)
        self.page.keyboard.press(key)
        probes.wait_until_shown(self.page, another)

    def edit(self, keys: Iterator[str]) -> None:
        with self.page.expect_response(lambda response: response.request.method == "PUT"):
            self.page.keyboard.press(next(keys))
        probes.wait_until_shown(self.page, "[data-testid=save-state]", "Saved")


def browser(bench: Bench) -> None:
    with headless_chromium() as chromium, new_page(chromium, bench.server) as page:
        keep_models_idle(page)
        for part in (_projects, _editor, _transfers, _large_project):
            part(_Visit(bench, page))


def _projects(visit: _Visit) -> None:
    client, sizes = visit.bench.python.client, visit.bench.sizes(10)
    for size in sizes:
        for number in range(len(client.projects()), size):
            client.create_project(f"Project {number}")
        visit.time(f"Open the list of {sizes[0]} projects", partial(visit.open, "/", "a", "Project 0"))


def _editor(visit: _Visit) -> None:
    """Each repeat opens another image, or the browser's cache would answer."""
    bench, count = visit.bench, _REPEATS + 1

    def addresses(data: inputs.DataSet) -> Iterator[str]:
        project = bench.python.client.create_project(data.images.parent.name)
        project.import_files(*data)
        return iter([f"/projects/{project.id}/label/{image.id}" for image in project.images()])

    for pixels in ((1900, 1270), (6000, 4000)):
        paths = addresses(inputs.photographs(bench.fresh_path(), count, pixels))
        visit.time("Open an image of 2.4 megapixels", partial(visit.open_next, paths))
    for kind, make, usual in (("objects", inputs.many_objects, 100), ("classes", inputs.many_classes, 20)):
        label = f"{bench.sizes(usual)[0]} {kind}"
        for size in bench.sizes(usual):
            paths = addresses(make(bench.fresh_path(), size))
            visit.time(f"Open an image of {label}", partial(visit.open_next, paths))
            visit.time(f"Next image, of {label}", partial(visit.go_on, "f"))
            visit.page.keyboard.press(".")
            edits = cycle(("Delete", "Control+z"))
            visit.time(f"An edit until it is saved, {label}", partial(visit.edit, edits))


def _transfers(visit: _Visit) -> None:
    bench = visit.bench
    label = f"{bench.sizes(100)[0]} images of 640 x 480"
    for size in bench.sizes(100):
        folder = inputs.photographs(bench.fresh_path(), size).images.parent
        visit.open_transfers(f"{size} photographs")
        bench.once(f"Import {label}", _NAME, partial(visit.import_files, folder))
        bench.once(f"Export {label}, masks", _NAME, visit.export)


def _large_project(visit: _Visit) -> None:
    bench = visit.bench
    sizes = bench.sizes(1000, least=50)
    label = f"{sizes[0]:,} images"
    for size in sizes:
        archive = inputs.tiny_images(bench.fresh_path().with_suffix(".zip"), size)
        path = visit.open_transfers(f"{size} tiny images")
        bench.once(f"Import a zip of {label}", _NAME, partial(visit.import_files, archive))
        visit.time(f"Gallery, {label}", partial(probes.seconds_to_thumbnails, visit.page, f"{path}/images"))
        last_names = (f"{number:06}" for number in reversed(range(size)))
        visit.time(f"Search for a name, {label}", partial(visit.search, last_names))
        for feature, (part, selector) in _PROJECT_PAGES.items():
            visit.time(f"{feature}, {label}", partial(visit.open, path + part, selector))
        visit.time(f"Next image, {label}", partial(visit.go_on, "f"))
        visit.time(
            f"Open the review queue, {label}", partial(visit.open, f"{path}/label?mode=review", _IMAGE)
        )
        visit.time(f"Accept and go on, {label}", partial(visit.go_on, "a"))
