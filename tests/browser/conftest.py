import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from study.workspace.browsing import list_corpora
from tests.browser.driving import Server

# The shell comes first, because a whole browser spends seconds on each new window's toolbar.
BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")

expect.set_options(timeout=60_000)


@pytest.fixture(scope="package")
def browser():
    names = [os.environ.get("CHROMIUM", ""), *BROWSERS]
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        pytest.skip("needs Chromium on the PATH, or its path in CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser):
    context = browser.new_context(viewport={"width": 1366, "height": 768})
    context.set_default_timeout(60_000)
    yield context.new_page()
    context.close()


@pytest.fixture
def server(browser, workspace, request):
    if not list_corpora(workspace):
        request.getfixturevalue("demo")  # The server would load it, more slowly.
    with Server() as running:
        yield running
