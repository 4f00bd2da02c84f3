import pytest
from playwright.sync_api import expect

from study.kinds.qa.questions import read_questions, write_questions
from study.service.lifecycle import list_studies
from tests.browser.driving import choose, press, settled, view


def test_each_kind_brings_its_own_fields_and_a_preset_its_defaults(server, page, workspace):
    page.goto(f"{server.url}/studies?view=New+study")
    expect(page.get_by_label("Test documents")).to_have_value("31")
    choose(page, "Design", "Controlled: two arms")
    expect(page.get_by_label("Documents a test set")).to_have_value("8")
    settled(page)  # Until then, a field that has moved is in both places.
    expect(page.get_by_label("Personal links")).to_have_value("24")
    press(page, "Preview")
    for arm in ("control", "programs"):
        press(page, f"Restart in the {arm} arm")
        expect(page.get_by_text(f"Preview of the {arm} arm.")).to_be_visible()
    press(page, "End preview")

    choose(page, "Kind", "Module faithfulness")
    expect(page.get_by_label("Programs a run")).to_have_value("20")
    settled(page)
    choose(page, "Sample", "Steps by module")
    page.get_by_label("Steps a module").fill("2")
    settled(page)
    page.get_by_label("Name", exact=True).fill("steps")
    page.get_by_role("button", name="Create the study").click()
    expect(page.get_by_text("nobody has started")).to_be_visible()
    [made] = [info.protocol for info in list_studies(workspace) if info.name == "steps"]
    assert (made.sample, made.steps_per_module, made.participants) == ("module", 2, 2)


@pytest.mark.extra
def test_a_new_study_outlives_other_views_an_edit_a_reload_and_clearing(
    page, small_server, workspace
):
    page.goto(f"{small_server.url}/studies?view=New+study")
    name, instructions = page.get_by_label("Name", exact=True), page.get_by_label("read first")
    choose(page, "Kind", "Module faithfulness")
    page.get_by_label("Programs a run").fill("1")
    settled(page)
    name.fill("mine")
    instructions.fill("Rate these.")
    view(page, "Studies")

    press(page, "Edit")
    page.get_by_label("People per item").fill("5")
    press(page, "Save the changes")
    expect(page.get_by_text("4 items × 5")).to_be_visible()
    view(page, "New study")
    expect(name).to_have_value("mine")
    expect(page.get_by_label("People per item")).to_have_value("2")
    page.get_by_role("link", name="Results").click()
    page.get_by_role("link", name="Studies").click()
    view(page, "New study")
    expect(instructions).to_have_value("Rate these.")

    instructions.fill("")
    expect(page.get_by_role("button", name="Clear the form")).to_be_visible()
    page.get_by_role("tab", name="Crowd work").click()
    page.get_by_label("Completion address").fill("example.org")
    press(page, "Create the study")
    expect(page.get_by_role("alert")).to_have_text(
        "Instructions: cannot be empty. "
        "Completion address: must be a whole address that starts with https://."
    )
    page.get_by_label("Completion address").fill("")
    page.get_by_role("tab", name="Instructions").click()
    instructions.fill("Typed, and never left.")
    page.wait_for_timeout(1000)
    expect(page.get_by_text("Enter to apply")).to_have_count(0)
    settled(page)
    page.reload()
    press(page, "Clear the form")
    expect(page.get_by_role("button", name="Clear the form")).to_have_count(0)
    settled(page)
    expect(name).to_have_value("")
    press(page, "Back to the earlier form")
    expect(page.get_by_role("button", name="Clear the form")).to_be_visible()
    settled(page)  # The buttons move while the form is drawn.
    expect(name).to_have_value("mine")
    page.get_by_role("button", name="Create the study").dblclick(delay=100)
    expect(page.get_by_text("2 items × 2")).to_be_visible()
    edited, made = (info.protocol for info in list_studies(workspace))
    assert (edited.people_per_item, made.name) == (5, "mine")
    assert made.instructions == "Typed, and never left."


def test_questions_keep_their_text_and_order_and_go_only_when_confirmed(
    page, small_server, workspace
):
    write_questions(workspace, "corpus", "d0", [("First?", "1"), ("Second?", "2"), ("Third?", "3")])
    page.goto(f"{small_server.url}/studies?view=Questions")
    page.get_by_label("Question 1").fill("Reworded?")
    page.get_by_label("Question 2").fill("")
    page.get_by_label("Answer 2").fill("")
    page.get_by_label("Question 4").fill("Fourth?")
    page.get_by_label("Answer 4").fill("4")
    page.get_by_test_id("stNumberInputStepUp").click()
    expect(page.get_by_text("The reference summary of d1")).to_be_visible()
    expect(page.get_by_text("Not saved yet: document 1.")).to_be_visible()
    page.get_by_test_id("stNumberInputStepDown").click()
    expect(page.get_by_label("Answer 4")).to_have_value("4")
    page.get_by_role("button", name="Save the questions").click()
    expect(page.get_by_text("This removes 1 question: “Second?”")).to_be_visible()
    assert len(read_questions(workspace, "corpus")["d0"]) == 3
    press(page, "Remove and save")
    expect(page.get_by_text("Not saved yet")).to_have_count(0)
    kept = [("Reworded?", "1"), ("Third?", "3"), ("Fourth?", "4")]
    assert read_questions(workspace, "corpus")["d0"] == kept
