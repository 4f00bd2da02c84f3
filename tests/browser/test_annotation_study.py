import pytest
from playwright.sync_api import expect

from engine import format_program
from study.runs.browsing import read_run
from tests.browser.driving import check_page, choose, click_through, on_screen, steps_drawn
from tests.helpers import ARTICLE, AWKWARD
from tests.study.runs.made_up import add_run
from tests.study.small_studies import board
from tests.study.taking_part import first_item, join, take_part


@pytest.fixture
def one_article(workspace):
    add_run(workspace, "lead", {ARTICLE: ARTICLE.sentences[:1]})


def create_the_study(page, server):
    page.goto(f"{server.url}/studies?view=New+study")
    choose(page, "Kind", "Gold programs")
    choose(page, "Summaries to explain", "The references")
    expect(page.get_by_role("combobox", name="Corpus")).to_be_visible()
    page.get_by_label("Name", exact=True).fill("s")
    page.get_by_role("button", name="Create the study").click()
    expect(page.get_by_text("2 not started")).to_be_visible()


@pytest.mark.slow
def test_two_people_annotate_with_real_modules_and_a_ruling_makes_a_run(
    one_article, page, phone, server, workspace
):
    create_the_study(page, server)
    watching, page = page, phone
    take_part(workspace, join(workspace, "s"), lambda _: ["toggle D1", "use", "toggle D4", "use"])
    first_item(workspace, join(workspace, "s"))
    page.goto(board(workspace)["P4"].link(server.url))

    click_through(page, ["toggle D1", "module compression"])
    expect(steps_drawn(page)).to_contain_text("bridge", timeout=180_000)
    page.get_by_role("button", name="Change text").click()
    other_wording = page.locator(".wording").nth(2)
    other_wording.click()
    check_page(page)
    chosen = page.get_by_role("dialog").get_by_role("textbox").input_value()
    assert chosen in other_wording.inner_text()
    expect(steps_drawn(page)).not_to_have_text(f"I1 {chosen}")
    page.get_by_role("button", name="Use this text").click()
    expect(steps_drawn(page)).to_have_text(f"I1 {chosen}")

    click_through(page, ["toggle D2", "module fusion"])
    page.keyboard.press("e")
    page.get_by_role("dialog").get_by_role("textbox").fill(AWKWARD)
    page.reload()
    page.get_by_role("button", name="Use this text").click()
    expect(steps_drawn(page).last).to_have_text(f"I2 {AWKWARD}")
    click_through(page, ["use", "unsourced"])
    expect(page.locator(".node.summary")).to_contain_text("no source")
    click_through(page, ["submit"])
    on_screen(page, "That was the last one")

    page = watching
    page.get_by_role("tab", name="Adjudication").click()
    expect(page.locator(".node.summary")).to_have_count(4)
    for sentence, person in [("S1", "P4"), ("S2", "P3")]:
        page.get_by_role("radiogroup", name=f"stands for {sentence}").get_by_text(person).click()
    page.get_by_role("button", name="Save the ruling").click()
    expect(page.get_by_text("0 of 1 to settle")).to_be_visible()
    page.get_by_role("button", name="Make a run").click()
    expect(page.get_by_text("1 document with a gold program")).to_be_visible()
    [gold] = read_run(workspace, "s-gold")
    assert format_program(gold.program) == "[fusion(compression(<D1>), <D2>)] [<D4>]"
    assert [step.text for step in gold.program.steps()] == [chosen, AWKWARD]
    page.goto(f"{server.url}/?run=s-gold")
    expect(page.locator(".summaries")).to_contain_text(AWKWARD)
