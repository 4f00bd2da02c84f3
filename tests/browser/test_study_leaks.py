"""Records all that the server sends to a participant, and looks in it for what must stay hidden."""

import re

import pytest
from playwright.sync_api import expect
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

import study
from engine import Leaf, Program, Step
from study.service.lifecycle import stored_plan
from study.service.participants import list_participants
from tests.browser.driving import begin_study, click_through, go_on, on_screen
from tests.study.small_studies import SHORT, document, executable_run, qa_study, rating_study
from tests.study.taking_part import join, take_part

ARMS = r"\b(arm|control|programs|set [AB])\b"
ANY_PROGRAM = r"<D\d|<svg|children|\bD\d+\b|\"used\": \[\""


@pytest.fixture
def received(page):
    """Return a function that gives what has come since its last call, less components' code."""
    frames, answers = [], []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda f: frames.append(f)))

    def relay(route):
        answers.append((answer := route.fetch()).text())
        route.fulfill(response=answer)

    def since_last_time():
        messages = [ForwardMsg.FromString(frames.pop()) for _ in range(len(frames))]
        for element in (message.delta.new_element for message in messages):
            if element.HasField("bidi_component"):
                for code in ("js_content", "css_content", "html_content"):
                    element.bidi_component.ClearField(code)
        sent = [str(message) for message in messages if not message.HasField("page_config_changed")]
        sent += [answers.pop() for _ in range(len(answers))]
        return "\n".join(sent).replace('\\"', '"')

    page.route("**/outbox?*", relay)
    return since_last_time


@pytest.fixture
def studies(workspace):
    """The middle step of document N's program is `secretN`, which is in no sentence or summary."""
    middles = {n: Step("compression", (Leaf(1),), f"secret{n}") for n in range(3)}
    made = {
        document(n): Program((Step("paraphrase", (middle,), f"Summary {n}."),))
        for n, middle in middles.items()
    }
    executable_run(workspace, "model", made)
    sizes = {"training_documents": 1, "test_documents": 1, "preset": "controlled"}
    study.create_study(workspace, SHORT | sizes | {"name": "simulation", "run": "model"})
    rating_study(workspace, 1, "rating")
    qa_study(workspace, 1)


def new_link(workspace, server, name, grader=False):
    join(workspace, name, grader)
    return list_participants(workspace, name)[-1].link(server.url)


def skip_a_test(page, title):
    go_on(page, title)
    expect(page.locator(".builder .targets")).to_contain_text("Summary")
    page.get_by_role("button", name="Skip").click()
    page.get_by_role("textbox").fill("their own words")
    page.keyboard.press("Control+Enter")


def check_simulation(page, server, workspace, received):
    training, seen = stored_plan(workspace, "simulation").items[0].document, {}
    while len(seen) < 2:
        begin_study(page, new_link(workspace, server, "simulation"))
        skip_a_test(page, "Part 1 of 3: guess the steps")
        on_screen(page, "Part 2 of 3: study the model")
        tests = received()
        go_on(page, "Part 2 of 3: study the model")
        page.get_by_role("button", name="Next").click()
        on_screen(page, "Part 3 of 3: guess again")
        seen[list_participants(workspace, "simulation")[-1].arm] = example = received()
        go_on(page, "Part 3 of 3: guess again")
        expect(page.get_by_text("After training")).to_be_visible()
        tests += received()
        assert len(set(re.findall(r"Summary \d", tests))) == 2
        assert not re.findall(f"secret|their own words|{ANY_PROGRAM}", tests)
        assert not re.findall(ARMS, tests + example)
        click_through(page, ["toggle D2", "module compression"])
        right_step = received()
        assert re.search(ANY_PROGRAM, right_step) and "secret" not in right_step
    assert set(re.findall(r"secret\d", seen["programs"])) == {f"secret{training[1:]}"}
    assert not re.findall(f"secret|{ANY_PROGRAM}", seen["control"])


def check_faithfulness(page, server, workspace, received):
    take_part(workspace, join(workspace, "rating"))
    begin_study(page, new_link(workspace, server, "rating"))
    on_screen(page, "Step 1 of 2")
    sent = received()
    assert re.search("short 0|joined 0", sent)
    assert not re.findall(r'rating-run|by-hand|"module|"values": \{"|P1', sent)


def check_qa(page, server, workspace, received):
    take_part(workspace, join(workspace, "s"), lambda _: {"q1": "their own words"})
    begin_study(page, new_link(workspace, server, "s"))
    on_screen(page, "Article 1 of 1")
    sent = received()
    assert ("Nothing happened" in sent) != ("old bridge" in sent)
    assert not re.findall("telling|silent|bounded|footbridge|shut a bridge|their own words", sent)
    page.goto(new_link(workspace, server, "s", grader=True))
    on_screen(page, "Grading · 1 to go")
    sent = received()
    assert "their own words" in sent
    assert not re.findall("telling|silent|Nothing happened|old bridge|P1", sent)


def test_no_model_program_arm_or_other_answer_reaches_a_browser(
    studies, page, server, workspace, received
):
    for check in (check_simulation, check_faithfulness, check_qa):
        check(page, server, workspace, received)
    expect(page.get_by_role("link", name="Browse")).to_have_count(0)
    page.goto(f"{server.url}/?p=wrong")
    expect(page.get_by_text("This link is not valid")).to_be_visible()
