"""Real Chromium against a real server. The frontend must have been built."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

import fewmask_server
from tests.browser.site import Site

AXE = Path(__file__).parents[2] / "frontend" / "node_modules" / "axe-core" / "axe.min.js"
QUIET_CHROMIUM = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PATIENCE_MS = 30_000


@pytest.fixture(scope="package")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if program is None:
        pytest.skip("Chromium is not on PATH")
    if not (Path(fewmask_server.__file__).parent / "static" / "index.html").exists():
        pytest.skip("the frontend is not built: run `npm run build` in frontend/")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=program, args=QUIET_CHROMIUM)
        yield chromium
        chromium.close()


@pytest.fixture(scope="package")
def site(browser, tmp_path_factory):
    """One server with its worker, for every test. Each test makes its own project and people."""
    # On a busy machine, training that yields to everything else would get no time at all.
    with Site(tmp_path_factory.mktemp("site"), {"FEWMASK_TRAINING_YIELDS": "0"}) as running:
        yield running


@pytest.fixture
def open_page(browser, site):
    """`open_page(person, path)` is a page in a browser profile of its own; with no person, signed out.

    Options go to Playwright's `new_context`. An uncaught error, or anything that the content security
    policy blocks, fails the test.
    """
    contexts, faults = [], []

    def note_blocked(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    def open_page(person, path, on=site, **options):
        usual = {"viewport": {"width": 1280, "height": 800}, "reduced_motion": "reduce"}
        context = browser.new_context(base_url=on.url, **usual | options)
        contexts.append(context)
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda uncaught: faults.append(str(uncaught.error)))
        context.on("console", note_blocked)
        if person:
            context.add_cookies(
                [{"name": name, "value": value, "url": on.url} for name, value in person.cookies.items()]
            )
        page = context.new_page()
        page.goto(path)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def serious_faults():
    """`serious_faults(page)` lists what axe finds serious or critical on the page as it stands."""
    if not AXE.exists():
        pytest.skip("axe-core is missing: run `npm ci` in frontend/")
    source = AXE.read_text()

    def serious_faults(page):
        if not page.evaluate("'axe' in window"):
            page.evaluate(source)
        violations = page.evaluate("axe.run({resultTypes: ['violations']}).then(found => found.violations)")
        return [
            f"{violation['id']}: {node['html']} {node['failureSummary']}"
            for violation in violations
            if violation["impact"] in ("serious", "critical")
            for node in violation["nodes"]
        ]

    return serious_faults
