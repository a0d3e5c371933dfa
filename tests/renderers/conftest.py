"""Chromium, with the libraries of `package.json` at hand and no network."""

import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

LIBRARIES = Path(__file__).parent / "node_modules"


@pytest.fixture(scope="module")
def page_with():
    """Opens a page, runs that JavaScript, and then loads these files of the libraries. No request leaves it."""
    if not LIBRARIES.is_dir():
        give_up = pytest.fail if os.environ.get("UNRENDER_NO_SKIPS") else pytest.skip
        give_up("the renderers are not installed; run: npm install --prefix tests/renderers")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])

        def page_with(settings, *files):
            page = browser.new_page()
            page.route("**/*", lambda route: route.abort())
            page.set_content('<!DOCTYPE html><div id="figure"></div>')
            page.add_script_tag(content=settings)
            for file in files:
                page.add_script_tag(path=LIBRARIES / file)
            return page

        yield page_with
        browser.close()
