"""Headless Chromium, signed in to a server under test."""

import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.harness import Server

PATIENCE_MS = 120_000


@contextmanager
def headless_chromium() -> Iterator[Browser]:
    with (
        sync_playwright() as playwright,
        closing(playwright.chromium.launch(executable_path=shutil.which("chromium"))) as browser,
    ):
        yield browser


@cache
def _sign_in(server: Server) -> dict[str, str]:
    """The cookies of the first admin, through the one-time link. A download would not carry an API token."""
    (token,) = re.findall(r"/setup#(\S+)", server.log.read_text())
    account = {"token": token, "username": "benchmark", "password": secrets.token_hex(16)}
    with server.http() as http:
        return dict(http.post("/api/auth/setup", json=account).raise_for_status().cookies)


@contextmanager
def new_page(browser: Browser, server: Server, pixel_ratio: float = 1) -> Iterator[Page]:
    with browser.new_context(
        base_url=server.url,
        viewport={"width": 1920, "height": 1080},
        device_scale_factor=pixel_ratio,
    ) as context:
        context.set_default_timeout(PATIENCE_MS)
        context.add_cookies(
            [{"name": name, "value": value, "url": server.url} for name, value in _sign_in(server).items()]
        )
        yield context.new_page()


def keep_models_idle(page: Page) -> None:
    """The editor has the server encode the images ahead, which would compete with the browser for the CPU."""
    # Playwright's own routing would switch off the browser's cache.
    session = page.context.new_cdp_session(page)
    session.send("Network.enable")
    session.send("Network.setBlockedURLs", {"urls": ["*/prepare"]})
