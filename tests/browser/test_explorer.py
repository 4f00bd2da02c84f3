import re

import pytest
from playwright.sync_api import expect

from engine import Document, Leaf, Program, Step
from study.runs.exploring import inspect
from study.service.lifecycle import list_studies
from tests.browser.driving import Server, click_through, saved, steps_drawn
from tests.helpers import AWKWARD, wait_until
from tests.study.runs.made_up import add_run

ROCKET = Document(
    "rocket </script>", ("Go 🚀 old rocket", AWKWARD), ("The rocket soared.", AWKWARD)
)
SHORT = Step("compression", (Leaf(0),), "Go 🚀 rocket")
PROGRAM = Program((Step("fusion", (SHORT, Leaf(1)), "Go 🚀 rocket from $5 skywards"), Leaf(1)))
ARE_CUT = """(boxes) => boxes.map(
    (box) => box.scrollWidth > box.clientWidth || box.scrollHeight > box.clientHeight)"""


@pytest.fixture
def browsing(page, workspace):
    plain = {Document(f"d{n}", (f"Item {n}.",), ("Item.",)): Program((Leaf(0),)) for n in range(30)}
    add_run(workspace, "search", {ROCKET: PROGRAM, **plain}, system="sp-search")
    add_run(workspace, "llm", {ROCKET: ["An old rocket.", "Unheard of."]})
    add_run(workspace, "rebuilt", {ROCKET: PROGRAM}, system="sp-search", target="llm")
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    with Server() as server:
        page.goto(server.url)
        expect(page.locator(".heading h2")).to_have_text(ROCKET.id)
        yield server
    assert errors == []


def download(page, label, folder):
    page.get_by_role("button", name="Download").click()
    with page.expect_download() as started:
        page.get_by_role("button", name=label).click()
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path


def test_a_word_is_followed_to_its_source_and_text_stays_text(page, browsing, workspace, tmp_path):
    trail, lit = page.locator(".trail"), page.locator(".drawing .word.lit")
    page.locator(".summaries .word", has_text="skywards").hover()
    expect(trail).to_have_text("“skywards” is introduced by fusion at S1'.")
    page.locator(".summaries .word", has_text="rocket").first.click()
    expect(trail).to_have_text(
        "“rocket” comes from D1, through compression (I1), then fusion (S1')."
    )
    expect(lit).to_have_text(["rocket"] * 3)
    expect(page.locator(".edge.lit")).to_have_count(2)
    page.keyboard.press("3")
    expect(page).to_have_url(re.compile(r"tab=document.*word=S1\.2"))
    page.mouse.move(0, 0)
    page.reload()
    expect(page.locator("[data-pane=document] .lit:visible")).to_have_text(["rocket"])
    expect(page.locator("[data-pane=document] .text").last).to_have_text(AWKWARD)
    expect(page.locator(".summaries .text").nth(1)).to_have_text(AWKWARD)
    page.get_by_role("tab", name="Steps").click()
    expect(page.locator(".step").first.locator("del")).to_have_text(["old"])
    expect(page.locator(".step ins")).to_have_text(["skywards"])

    page.keyboard.type("1tt")
    expect(page.locator(".node.summary")).to_have_count(1)
    width = page.locator(".drawing svg").bounding_box()["width"]
    page.get_by_label("Zoom in").click()
    assert page.locator(".drawing svg").bounding_box()["width"] == pytest.approx(width * 1.2, abs=1)

    page.keyboard.type(f"bn{AWKWARD}\n")
    wait_until(lambda: inspect(workspace, "search", ROCKET.id).annotation == (True, AWKWARD), 60)
    assert download(page, "PDF", tmp_path).read_bytes().startswith(b"%PDF")
    saved = download(page, "HTML", tmp_path)

    page.get_by_label("Compare with").select_option("llm")
    page.locator(".program").nth(1).locator(".summaries .word", has_text="old").click()
    expect(trail.nth(1)).to_have_text("“old” is also in D1.")
    assert not any(page.locator(".summaries .card, .drawing").evaluate_all(ARE_CUT))
    page.get_by_label("Run", exact=True).select_option("rebuilt")
    expect(page.locator(".caveat")).to_contain_text("a summary by llm")
    expect(page.locator(".target .badge")).to_have_text(
        ["from D1", "67% unexplained", "100% unexplained"]
    )

    browsing.kill()
    page.goto(saved.as_uri())
    page.locator(".summaries .word", has_text="rocket").first.click()
    expect(lit).to_have_text(["rocket"] * 3)
    expect(page.get_by_text(f"Note: {AWKWARD}")).to_be_visible()


def test_a_run_is_filtered_sorted_and_paged_and_the_url_keeps_the_view(page, browsing):
    heading, count = page.locator(".heading h2"), page.locator(".count")
    page.keyboard.type("j" * 27 + "k")
    expect(heading).to_have_text("d25")
    expect(count).to_have_text("26–31 of 31")
    page.keyboard.type("kk")
    expect(heading).to_have_text("d23")
    page.keyboard.type("/item 17")
    expect(heading).to_have_text("d17")
    page.get_by_label("Module").select_option("fusion")
    page.get_by_role("button", name="Clear the filters").click()
    expect(page.get_by_label("Filter", exact=True)).to_have_value("")

    page.get_by_role("button", name="Overview").click()
    page.get_by_label("ROUGE-1 from 60 to 70: 30 documents").click()
    expect(count).to_have_text("1–25 of 30")
    page.get_by_label("Reverse the order").click()
    expect(heading).to_have_text("d29")
    page.reload()
    expect(count).to_have_text("1–25 of 30")
    expect(heading).to_have_text("d29")
    page.go_back()
    expect(heading).to_have_text("d0")

    page.goto(f"{browsing.url}/?run=search&document=missing&page=99")
    expect(page.get_by_role("alert")).to_contain_text("no summary of 'missing'")
    expect(heading).to_have_text(ROCKET.id)


def test_keys_typed_ahead_reach_the_next_document_and_a_note_outlives_the_server(
    page, browsing, workspace
):
    status = page.locator(".explorer .status")
    page.keyboard.type("jbjnKeep both")
    expect(page.get_by_label("Note", exact=True)).to_have_value("Keep both")
    expect(status).to_have_text("Saved")
    marks = [inspect(workspace, "search", key).annotation for key in (ROCKET.id, "d0", "d1")]
    assert marks == [(False, ""), (True, ""), (False, "Keep both")]

    browsing.kill()
    page.keyboard.type(" of them")
    expect(status).to_contain_text("Not saved yet")
    page.on("dialog", lambda dialog: dialog.accept())
    address = page.url
    page.goto("about:blank")
    browsing.start()
    page.goto(address)
    expect(page.get_by_label("Note", exact=True)).to_have_value("Keep both of them")


def test_two_browsers_that_write_one_note_keep_both_texts(page, browsing, workspace):
    other = page.context.new_page()
    other.goto(page.url)
    mine, theirs = (tab.get_by_label("Note", exact=True) for tab in (page, other))
    theirs.fill("Theirs")
    expect(other.locator(".explorer .status")).to_have_text("Saved")
    mine.press_sequentially("Mine", delay=200)
    expect(page.get_by_role("alert")).to_contain_text("another browser")
    page.keyboard.type(" too\n")
    expect(mine).to_have_value("Theirs | Mine too")
    theirs.press_sequentially(" first\n")
    expect(theirs).to_have_value("Theirs first | Mine too")
    theirs.fill("Agreed")
    wait_until(lambda: inspect(workspace, "search", ROCKET.id).annotation.note == "Agreed", 60)


def test_browse_leads_on_to_the_builder_a_search_and_a_study(page, browsing, workspace):
    def go_back():
        page.go_back()
        expect(page.get_by_label("Run", exact=True)).to_have_value("rebuilt")

    page.get_by_label("Run", exact=True).select_option("rebuilt")
    expect(page.locator(".caveat")).to_be_visible()
    page.get_by_role("button", name="Check facts").click()
    expect(page.get_by_role("combobox", name="Run to check")).to_have_value("rebuilt")
    go_back()
    page.get_by_role("button", name="Edit a copy").dblclick()
    expect(steps_drawn(page)).to_have_count(2)
    expect(page.locator(".builder .drawing")).to_contain_text(PROGRAM.trees[0].text)
    click_through(page, ["toggle I2", "remove"])
    expect(steps_drawn(page)).to_have_count(1)
    # The builder polls while a step is being written, and an answer after Back empties Forward.
    click_through(page, ["toggle I1", "remove"])
    expect(steps_drawn(page)).to_have_count(0)
    saved(page)
    go_back()
    page.go_forward()
    click_through(page, ["undo"])
    expect(steps_drawn(page)).to_have_count(1)
    expect(page.locator(".builder .drawing")).to_contain_text(SHORT.text)
    assert inspect(workspace, "search", ROCKET.id).output.program == PROGRAM

    page.goto(f"{browsing.url}/?run=llm")
    page.get_by_role("button", name="Explain").click()
    expect(page.get_by_label("Name of the new run")).to_have_value("llm-explained")
    page.get_by_role("link", name="Browse").click()
    page.get_by_label("Module").select_option("fusion")
    page.get_by_role("button", name="Send to a study").click()
    expect(page.get_by_text("Limited to the 1 id")).to_be_visible()
    page.get_by_label("Name", exact=True).fill("chosen")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Create the study").click()
    [study] = wait_until(lambda: list_studies(workspace), 60)
    assert (study.protocol.runs, study.protocol.documents) == (("search",), (ROCKET.id,))
