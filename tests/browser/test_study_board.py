"""The Studies page of a running study, in the hands of a hurried researcher."""

import pytest
from playwright.sync_api import expect

from study.kinds.annotation.gold import annotated_in, rule
from study.service import journey, lifecycle
from study.service import participants as people
from tests.browser.driving import STATUS, choose, on_screen
from tests.helpers import AWKWARD
from tests.study.small_studies import annotation_study, board, qa_study
from tests.study.taking_part import SKIP, first_item, join, take_part

# A tap that is not counted as a second one, at a set time however slow this machine is.
TAP_AT = """(button, value) => button.dispatchEvent(
  Object.defineProperty(new MouseEvent("click", { detail: 1 }), "timeStamp", { value }))"""


@pytest.fixture
def reading(workspace):
    qa_study(workspace)


def double_click(page, name):
    """Slowly enough for the page to change between the two."""
    page.get_by_role("button", name=name, exact=True).dblclick(delay=200)


def only(locator):
    """While a page is drawn anew, Streamlit shows the old element beside the new for a moment."""
    expect(locator).to_have_count(1)
    return locator


def downloaded(page, name):
    with page.expect_download() as download:
        page.get_by_role("button", name=name).click()
    lines = download.value.path().read_text(encoding="utf-8-sig").splitlines()
    return download.value.suggested_filename, [line.partition(",")[0] for line in lines]


def test_the_page_follows_the_study_and_no_double_click_acts_twice(
    reading, page, server, workspace
):
    page.goto(f"{server.url}/studies")
    expect(page.get_by_text("nobody has started")).to_be_visible()
    person = join(workspace, "s")
    journey.comment(workspace, person, first_item(workspace, person).key, AWKWARD)
    take_part(workspace, person, lambda _: SKIP)
    expect(page.get_by_text("frozen on")).to_be_visible()
    expect(page.get_by_role("cell", name="finished, answered nothing")).to_be_visible()

    double_click(page, "Add graders")
    expect(page.get_by_text("A grader's link shows")).to_be_visible()
    assert downloaded(page, "Graders' links") == ("s-grader-links.csv", ["grader", "G2"])
    assert downloaded(page, "Participants' links")[1] == ["participant", "P1"]
    double_click(page, "Pause")
    expect(page.get_by_text("Paused", exact=True)).to_be_visible()

    page.get_by_role("tab", name="Comments").click()
    expect(page.get_by_role("cell", name="too hard")).to_have_count(4)
    assert page.locator(".st-key-remarks td:last-child").first.text_content() == AWKWARD
    assert lifecycle.list_studies(workspace)[0].state == "paused"
    lifecycle.set_state(workspace, "s", "closed")
    expect(page.get_by_text("Closed", exact=True)).to_be_visible()

    page.get_by_role("tab", name="Participants").click()
    choose(page, "Participant or grader", "P1")
    expect(page.get_by_text("A grader's link shows")).to_have_count(0)
    only(page.get_by_role("button", name="Erase")).click()
    double_click(page, "Erase for good")
    expect(page.get_by_text("Erased P1.")).to_be_visible()
    expect(page.get_by_role("cell", name="erased")).to_be_visible()
    assert [person.status for person in board(workspace).values()] == ["erased", "not started"]

    only(page.get_by_role("button", name="Exclude")).click()
    page.get_by_role("button", name="Exclude from the report").click()
    expect(page.get_by_role("alert")).to_contain_text("Give a reason")
    expect(page.get_by_role("cell", name="erased")).to_be_visible()

    page.get_by_role("link", name="Results").click()
    page.get_by_role("button", name="Export the data").click()
    assert downloaded(page, "Worker ids (identifying), CSV") == ("s-workers.csv", ["participant"])


def test_a_double_tap_takes_back_one_grade(reading, phone, server, workspace):
    take_part(workspace, join(workspace, "s"), lambda _: {"q1": "a pub"})
    take_part(workspace, join(workspace, "s", grader=True))
    phone.goto(board(workspace)["G2"].link(server.url))
    take_back = phone.get_by_role("button", name="Take back")
    take_back.dblclick(delay=200)
    on_screen(phone, "Grading · 1 to go")
    phone.wait_for_timeout(600)
    take_back.evaluate(TAP_AT, 10**6)
    on_screen(phone, "Grading · 2 to go")
    take_back.evaluate(TAP_AT, 10**6 + 300)
    expect(phone.locator(STATUS)).not_to_have_text("Saving…")
    assert board(workspace)["G2"].done == 2


@pytest.fixture
def outlived(workspace):
    annotation_study(workspace, 2)
    for sentence in ("D1", "D2"):
        take_part(workspace, join(workspace, "s"), lambda _, s=sentence: [f"toggle {s}", "use"])
    for summary in annotated_in(workspace, "s"):
        rule(workspace, "s", summary.item_id, {0: "P1"})
    people.exclude(workspace, "s", "P1", "too fast")


def test_a_ruling_that_outlived_its_author_can_be_changed_and_its_note_is_kept(
    outlived, page, server, workspace
):
    page.goto(f"{server.url}/studies")
    page.get_by_role("tab", name="Adjudication").click()
    expect(page.get_by_text("which nobody who is included built")).to_be_visible()
    page.get_by_role("radiogroup", name="stands for S1").get_by_text("P2").click()
    page.get_by_label("Note (optional)").fill("on reflection")
    choose(page, "Documents with differences", "d1 (review): settled")
    expect(page.get_by_label("Note (optional)").first).to_have_value("")
    choose(page, "Documents with differences", "d0 (review): settled")
    expect(page.get_by_label("Note (optional)").first).to_have_value("on reflection")
    only(page.get_by_role("button", name="Save the ruling")).click()
    expect(page.get_by_text("which nobody who is included built")).to_have_count(0)
    first = annotated_in(workspace, "s")[0]
    assert (first.gold, first.note) == (first.programs["P2"], "on reflection")
