import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from ui.web.server import clicks


def rerun(**widget):
    sent = BackMsg(rerun_script={"widget_states": {"widgets": [{"id": "w", **widget}]}})
    return {"type": "websocket.receive", "bytes": sent.SerializeToString()}


def reply(**fields):
    return {"type": "websocket.send", "bytes": ForwardMsg(**fields).SerializeToString()}


CLICK, TYPING = rerun(trigger_value=True), rerun(string_value="typed")
BEGUN, ELEMENT = reply(new_session={"name": "app"}), reply(delta={"fragment_id": "f"})
ENDED = reply(script_finished=ForwardMsg.FINISHED_SUCCESSFULLY)
FRAGMENT_ENDED = reply(script_finished=ForwardMsg.FINISHED_FRAGMENT_RUN_SUCCESSFULLY)
GOES_ON = reply(script_finished=ForwardMsg.FINISHED_EARLY_FOR_RERUN)


@pytest.fixture(autouse=True)
def endless_patience(monkeypatch):
    monkeypatch.setattr(clicks, "BEGIN_SECONDS", 600)
    monkeypatch.setattr(clicks, "END_SECONDS", 600)


def reads_on(first, replies, is_open=True, seconds=0.05):
    """Whether the message after `first` is read once these replies have gone out."""
    coming = iter([first, TYPING])

    async def receive():
        return next(coming)

    async def send(_):
        if not is_open:
            raise OSError

    async def converse():
        line = clicks.ClicksFirst(receive, send)
        assert await line.receive() == first
        for message in replies:
            await line.send(message)
        read, _ = await asyncio.wait([asyncio.create_task(line.receive())], timeout=seconds)
        return [task.result() for task in read] == [TYPING]

    # Playwright may have a loop running in this thread.
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, converse()).result()


@pytest.mark.parametrize("replies", [[], [BEGUN, ELEMENT], [ENDED], [BEGUN, GOES_ON, BEGUN]])
def test_the_next_message_waits_while_a_click_is_at_work(replies):
    assert not reads_on(CLICK, replies)


@pytest.mark.parametrize("end", [ENDED, FRAGMENT_ENDED])
def test_it_is_read_when_the_run_ends(end):
    assert reads_on(CLICK, [BEGUN, ELEMENT, end], seconds=2)


@pytest.mark.parametrize("first", [TYPING, {"type": "websocket.receive", "bytes": b"\xff"}])
def test_only_a_click_holds_it_up(first):
    assert reads_on(first, [], seconds=2)


def test_a_click_outlives_its_tab():
    assert reads_on(CLICK, [BEGUN, ELEMENT, ENDED], is_open=False, seconds=2)


@pytest.mark.parametrize(("limit", "replies"), [("BEGIN_SECONDS", []), ("END_SECONDS", [BEGUN])])
def test_a_run_that_never_begins_or_ends_does_not_hold_the_page(monkeypatch, limit, replies):
    monkeypatch.setattr(clicks, limit, 0.01)
    assert reads_on(CLICK, replies, seconds=2)
