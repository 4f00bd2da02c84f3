"""A researcher who does not wait for the page, on a line that delivers their clicks together."""

from playwright.sync_api import expect

from study.kinds.qa.questions import read_questions
from study.service.lifecycle import list_studies
from tests.browser.driving import Line, choose, press, settled, view


def fill_new_study(page, server):
    page.goto(f"{server.url}/studies?view=New+study")
    choose(page, "Kind", "Module faithfulness")
    page.get_by_label("Programs a run").fill("1")
    settled(page)
    page.get_by_label("Name", exact=True).fill("mine")
    page.get_by_label("Name", exact=True).press("Enter")
    settled(page)


def names(workspace):
    return [info.name for info in list_studies(workspace)]


def test_create_acts_on_the_form_that_was_just_brought_back(page, small_server, workspace):
    line = Line(page)
    fill_new_study(page, small_server)
    press(page, "Clear the form")
    expect(page.get_by_role("button", name="Back to the earlier form")).to_be_visible()
    with line.holding(2):
        press(page, "Back to the earlier form")
        press(page, "Create the study")
    expect(page.get_by_text("2 items × 2")).to_be_visible()
    assert names(workspace) == ["s", "mine"]


def test_create_pressed_again_and_again_ends_on_the_one_study(page, small_server, workspace):
    line = Line(page)
    fill_new_study(page, small_server)
    with line.holding(3):
        for _ in range(3):
            press(page, "Create the study")
    expect(page.get_by_text("2 items × 2")).to_be_visible()
    page.wait_for_timeout(1500)  # Time for the repeats to lead elsewhere.
    expect(page.get_by_text("2 items × 2")).to_be_visible()
    assert names(workspace) == ["s", "mine"]

    view(page, "New study")  # Once it has been seen, the blank form answers for itself.
    press(page, "Create the study")
    expect(page.get_by_role("alert")).to_contain_text("cannot be simulated")


def test_a_click_is_carried_out_before_the_next_action(page, small_server, workspace):
    line = Line(page)
    fill_new_study(page, small_server)
    with line.holding(2):
        press(page, "Create the study")
        view(page, "Questions")
    page.get_by_label("Question 1").fill("Who?")
    assert names(workspace) == ["s", "mine"]

    page.get_by_label("Answer 1").fill("She")
    page.get_by_label("Answer 1").press("Enter")
    expect(page.get_by_text("Not saved yet: document 1.")).to_be_visible()
    with line.holding(2):
        press(page, "Save the questions")
        page.get_by_test_id("stNumberInputStepUp").click()
    expect(page.get_by_text("The reference summary of d1")).to_be_visible()
    assert read_questions(workspace, "corpus")["d0"] == [("Who?", "She")]
