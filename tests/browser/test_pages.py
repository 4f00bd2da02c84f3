import pytest
from playwright.sync_api import expect

from study.demo.content import demo_articles
from tests.browser.driving import Server
from tests.helpers import ARTICLE


def search_in_playground(page):
    page.get_by_role("link", name="Playground").click()
    page.get_by_label("Document").fill(" ".join(ARTICLE.sentences))
    page.get_by_label("Summary (optional)").fill(" ".join(ARTICLE.reference))
    page.get_by_role("button", name="Search for a program").click()


@pytest.mark.slow
def test_with_no_model_the_demo_can_be_browsed_and_the_playground_says_why_not(page, tmp_path):
    env = {name: str(tmp_path / name) for name in ("HF_HOME", "HF_HUB_CACHE", "SUMPROG_CACHE")}
    with Server(env=env | {"HF_HUB_OFFLINE": "1"}) as server:
        page.goto(server.url)
        expect(page.locator(".node.summary")).to_have_count(len(demo_articles()[0].reference))
        search_in_playground(page)
        expect(page.get_by_text("could not be downloaded")).to_be_visible(timeout=180_000)


def test_streamlit_run_starts_the_worker_too(page):
    with Server(through_streamlit=True) as server:
        page.goto(server.url)
        search_in_playground(page)
        expect(page.get_by_text("Change the text")).to_be_visible()
        expect(page.locator(".node.summary")).to_have_count(2, timeout=180_000)
        page.reload()
        expect(page.locator(".node.summary")).to_have_count(2)
