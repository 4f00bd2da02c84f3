import pytest
from playwright.sync_api import expect, sync_playwright

from study.runs.browsing import list_corpora
from tests.browser.driving import Server
from tests.rig.chromium import NO_CHROMIUM, find_chromium
from tests.study.small_studies import rating_study

expect.set_options(timeout=60_000)


@pytest.fixture(scope="package")
def browser():
    if (path := find_chromium()) is None:
        pytest.skip(NO_CHROMIUM)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser):
    context = browser.new_context(viewport={"width": 1366, "height": 768})
    context.set_default_timeout(60_000)
    yield context.new_page()
    context.close()


@pytest.fixture
def phone(browser):
    size = {"width": 360, "height": 640}
    context = browser.new_context(viewport=size, has_touch=True, is_mobile=True)
    context.set_default_timeout(60_000)
    yield context.new_page()
    context.close()


@pytest.fixture
def server(browser, workspace, request):
    if not list_corpora(workspace):
        request.getfixturevalue("demo")  # The server would load it, more slowly.
    with Server() as running:
        yield running


@pytest.fixture
def small_server(workspace, request):
    rating_study(workspace, participants=1)
    return request.getfixturevalue("server")
