import json

from playwright.sync_api import expect

from tests.browser.driving import click_through, saved, steps_drawn
from tests.helpers import ARTICLE, AWKWARD


def test_a_pasted_text_is_summarized_explained_and_copied_to_the_builder(page, server):
    page.goto(f"{server.url}/playground?sketch=cut-sho")
    expect(page.get_by_role("alert")).to_contain_text("no text with that link")
    page.get_by_label("Document").fill("\n".join([*ARTICLE.sentences, AWKWARD]))
    page.get_by_role("link", name="Data").click(delay=100)
    expect(page.get_by_text("Corpora and runs")).to_be_visible()
    page.get_by_role("link", name="Playground").click()
    expect(page.get_by_label("Document")).to_contain_text(AWKWARD)
    page.get_by_role("button", name="Search for a program").click()
    expect(page.get_by_text("A search needs a summary")).to_be_visible()

    page.get_by_label("Summary (optional)").fill(" ".join(ARTICLE.reference))
    page.get_by_role("button", name="Generate a summary").click()
    expect(page.get_by_text("ROUGE-2")).to_be_visible(timeout=180_000)
    expect(page.locator(".drawing .node").first).to_be_visible()
    page.get_by_role("tab", name="Document").click()
    expect(page.locator("[data-pane=document]")).to_contain_text(AWKWARD)

    page.get_by_text("Searched program").click()
    page.wait_for_url("**mode=search**")
    page.reload()
    expect(page.locator(".card.target")).to_contain_text("from D1, D2", timeout=180_000)
    figures = page.get_by_text("against your summary")
    searched = figures.text_content()
    page.get_by_role("button", name="Edit a copy in the builder").click()
    saved(page)
    expect(figures).to_have_text(searched)
    expect(steps_drawn(page).first).to_contain_text("bridge")
    expect(page.locator(".target .state")).to_have_text(["✓ done"] * 2)

    click_through(page, ["toggle D3", "use"])
    expect(figures).to_contain_text("[<D3>] [")
    expect(figures).to_be_in_viewport(ratio=1)
    expect(page.locator(".st-key-built-summary")).to_contain_text(ARTICLE.sentences[2])
    page.get_by_role("button", name="Download").click()
    with page.expect_download() as started:
        page.get_by_role("button", name="JSONL").click()
    assert json.loads(started.value.path().read_bytes())["summary"][0] == ARTICLE.sentences[2]

    page.get_by_role("button", name="Change the text").click()
    page.get_by_role("button", name="Build one yourself").click()
    expect(figures).to_contain_text("[<D3>] [")
    page.goto(f"{server.url}/playground")
    page.get_by_role("navigation", name="Recent work").get_by_role("link").first.click()
    expect(figures).to_contain_text("[<D3>] [")
