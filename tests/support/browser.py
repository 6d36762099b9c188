"""Helpers that open exported pages in the Chromium on the PATH."""

import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest

CHROMIUM_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@contextmanager
def open_in_browser(path, width=1200, height=800, **options):
    """Yield `path` as an offline page, and assert afterwards that it raised no script error."""
    executable = shutil.which("chromium") or pytest.skip("Chromium is not installed")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=CHROMIUM_FLAGS)
        page = browser.new_page(
            viewport={"width": width, "height": height}, offline=True, **options
        )
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(Path(path).absolute().as_uri())
        yield page
        browser.close()
    assert not errors


def expect(locator):
    """Return Playwright's assertions for `locator`, or skip the test without Playwright."""
    return pytest.importorskip("playwright.sync_api").expect(locator)
