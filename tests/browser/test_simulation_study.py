from playwright.sync_api import expect

import study
from engine import format_program, parse_program
from engine.modules.interface import Request
from study.demo.content import demo_modules
from study.participants import list_participants
from study.workspace.browsing import read_run
from tests.browser.driving import click_through, saved, steps_drawn
from tests.helpers import actions_for, wait_until


def create_study_in_the_form(page, server):
    page.goto(f"{server.url}/studies")
    for label, value in [("Name", "trial"), ("Test documents", "1"), ("Training examples", "2")]:
        page.get_by_label(label, exact=True).fill(value)
    page.get_by_role("button", name="Create the study").click()
    expect(page.get_by_text("not started")).to_have_count(3)
    return page.get_by_role("link", name="Open").first.get_attribute("href")


def test_a_participant_loses_no_step_to_a_refresh_or_a_killed_server(page, server, workspace):
    link = create_study_in_the_form(page, server)
    received = []
    page.on("websocket", lambda socket: socket.on("framereceived", received.append))
    page.goto(link)
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_text("Before training · 1 of 1")).to_be_visible()
    [model] = read_run(
        workspace, "demo-top-1", page.locator("[data-node=D1] span").nth(1).inner_text()
    )
    sentences = model.document.sentences
    store = workspace.step_store(demo_modules().fingerprint)
    never_run = Request("fusion", (sentences[11], sentences[10]))
    assert store.get([never_run]) == {}

    click_through(page, ["toggle D12", "toggle D11", "module fusion", "module compression"])
    page.reload()
    expect(steps_drawn(page)).to_have_count(2)

    server.kill()
    page.keyboard.press("2")
    expect(page.locator(".status")).to_contain_text("Not saved yet")
    server.start()
    saved(page)
    expect(steps_drawn(page)).to_have_count(3)
    page.reload()
    click_through(page, ["undo"])
    expect(steps_drawn(page)).to_have_count(2)
    assert steps_drawn(page).locator("text").all_text_contents() == ["I1", "I2"]

    expect(page.locator("[data-kind=submit]")).to_be_disabled()
    click_through(page, ["use", *["toggle D1", "use"] * (len(model.summary) - 1)])
    page.locator("[data-kind=submit]").dblclick()
    page.get_by_role("button", name="Continue").click()
    for number in (1, 2):
        expect(page.get_by_text(f"Training · {number} of 2")).to_be_visible()
        expect(page.locator(".node.summary").first).to_be_visible()
        page.get_by_role("button", name="Next").click()
    page.get_by_role("button", name="Continue").click()

    expect(page.get_by_text("After training · 1 of 1")).to_be_visible()
    expect(steps_drawn(page)).to_have_count(0)
    click_through(page, actions_for(model.program))
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("Thank you")).to_be_visible()
    frames = b"".join(frame for frame in received if isinstance(frame, bytes))
    assert sentences[0].split()[-1].encode() in frames
    assert format_program(model.program).encode() not in frames

    wait_until(lambda: not study.study_report(workspace, "trial")["pending"])
    before, after = study.export_study(workspace, "trial")
    assert before["program"].startswith("[compression(fusion(<D12>, <D11>))]")
    assert store.get([never_run])
    assert before["rouge2"] < 60
    assert parse_program(after["program"]) == model.program.without_text()
    assert [after[name] for name in ("rouge1", "rouge2", "rougeL", "rougeLsum")] == [100] * 4

    page.goto(f"{server.url}/results?study=trial")
    expect(page.get_by_role("row", name="ROUGE-2 (primary)")).to_contain_text(
        f"{before['rouge2']:.2f}100.00"
    )


def test_a_link_opens_its_task_and_no_researcher_page(page, server, workspace):
    study.create_study(workspace, {"name": "s", "run": "demo-top-1"})
    page.goto(list_participants(workspace, "s")[0].link(server.url))
    expect(page.get_by_role("button", name="Start")).to_be_visible()
    expect(page.get_by_role("link", name="Browse")).to_have_count(0)
    page.goto(f"{server.url}/?p=wrong")
    expect(page.get_by_text("This link is not valid")).to_be_visible()
