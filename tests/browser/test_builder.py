from contextlib import closing

import pytest
from playwright.sync_api import expect

from engine import format_program
from study import Workspace, import_corpus
from study.builder.playground import open_pasted_text, save_pasted_text
from study.demo.content import ARTICLES
from tests.browser.driving import Server, click_through, saved, steps_drawn
from tests.helpers import ARTICLE, AWKWARD


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    """Each test has a pasted text of its own, so they can share a workspace and its server."""
    with closing((shared := Workspace(tmp_path_factory.mktemp("builder") / "w.db")).database):
        import_corpus(shared, [ARTICLES], "news", limit=1)  # Or the server would load the demo.
        yield shared


@pytest.fixture(scope="module")
def server(browser, workspace):
    with Server(env={"SUMPROG_DB": workspace.location}) as running:
        yield running


@pytest.fixture
def builder(page, server, workspace):
    text = "\n".join([*ARTICLE.sentences, AWKWARD])
    key = save_pasted_text(workspace, text, f"{ARTICLE.reference[0]}\n{AWKWARD}")
    page.goto(f"{server.url}/playground?sketch={key}&mode=build")
    saved(page)
    return open_pasted_text(workspace, key).builder


def test_ten_keys_typed_without_waiting_give_ten_actions(page, builder):
    for key in "ArrowDown Space 1 2 z z y ArrowDown Space x 3 Enter".split():  # noqa: SIM905
        page.keyboard.press(key)
    saved(page)
    stored = builder.record()
    assert len(stored.action_ids) == 10
    assert format_program(stored.draft.program()) == "[fusion(<D2>, compression(<D1>))]"
    expect(page.locator(".target[aria-current=true] .text")).to_have_text(AWKWARD)
    expect(page.locator(".sentences [data-node=D5]")).to_contain_text(AWKWARD)


def test_a_double_click_makes_one_step_and_the_model_writes_it(page, builder):
    expect(page.locator("[data-target=compression]")).to_be_disabled()
    click_through(page, ["toggle D1"])
    expect(page.locator("[data-target=fusion]")).to_be_disabled()
    page.locator("[data-target=compression]").dblclick()
    expect(steps_drawn(page)).to_contain_text("bridge", timeout=180_000)
    assert len(builder.record().draft.state.tree.steps) == 1
    click_through(page, ["remove"])
    expect(steps_drawn(page)).to_have_count(0)


def test_a_stale_tab_is_told_and_changes_nothing(page, builder):
    click_through(page, ["toggle D3", "clear"])  # No late first drawing can now refresh this tab.
    other = page.context.new_page()
    other.goto(page.url)
    click_through(other, ["toggle D1", "use"])
    click_through(page, ["toggle D2"])
    expect(page.locator(".advice")).to_contain_text("changed in another tab")
    expect(page.locator(".targets")).to_contain_text("✓ done")
    assert builder.record().draft.state.selection == ()
