"""The route that a participant's actions are posted to, on the real server."""

import gzip
import json
import re
import socket

import pytest

from study import Workspace
from tests.db.rows import every_row
from tests.rig.annotator import HEADERS, Annotator, lost_and_doubled, seat_annotators
from tests.rig.server import Server
from tests.rig.tab import component_value
from tests.ui.web.visiting import Browser
from ui.web.components.task.route import MAX_MESSAGE_BYTES
from ui.web.server.allowance import ACTIONS_A_SECOND, ACTIONS_AT_ONCE, Allowance


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """It starts by `streamlit run`. The other tests of the route start by `sumprog serve`."""
    workspace = Workspace(tmp_path_factory.mktemp("site") / "workspace.db")
    seats = enumerate(seat_annotators(workspace, 8))
    with Server(through_streamlit=True, env={"SUMPROG_DB": workspace.location}) as server:
        server.workspace = workspace
        server.arrive = lambda: Annotator(server.port, *reversed(next(seats)))
        yield server


def post(site, route, body):
    body = body if isinstance(body, bytes) else json.dumps(body).encode()
    answer = Browser(site.port, "study.localhost", HEADERS).fetch(route, "POST", body)
    return answer.status, json.loads(answer.body)


def test_an_answer_holds_only_what_changed_and_adds_up_to_the_page(site):
    annotator = site.arrive()
    assert annotator.act() and annotator.act()
    assert "selection" in annotator.answer["changed"]
    assert annotator.view["sentences"][-1] not in str(annotator.answer)
    for _ in range(4):
        assert annotator.act()
    assert annotator.view == annotator.tab.run().task()[1]["screen"]


def test_another_person_s_item_and_a_made_up_link_are_refused(site):
    one, other = site.arrive(), site.arrive()
    assert one.act() and other.act()
    before = every_row(site.workspace)["actions"]
    status, answer = post(site, one.route, other.message())
    assert (status, answer) == (
        403,
        {"failure": "This page was opened with another person's link."},
    )
    for route in ("/outbox", "/outbox?p=made-up", other.route[:-1]):
        status, answer = post(site, route, other.message())
        assert (status, answer["failure"][:22]) == (403, "This link is not valid")
    assert every_row(site.workspace)["actions"] == before
    assert one.act() and other.act()


def test_a_body_that_is_too_long_or_unreadable_is_refused(site):
    annotator = site.arrive()
    head = f"POST {annotator.route} HTTP/1.1\r\nHost: a\r\n"
    too_long = MAX_MESSAGE_BYTES + 1
    # Neither is ever finished, so the refusal does not wait for the end.
    announced = f"{head}Content-Length: {too_long}\r\n\r\n"
    in_pieces = f"{head}Transfer-Encoding: chunked\r\n\r\n{too_long:x}\r\n{' ' * too_long}"
    for request in (announced, in_pieces):
        with socket.create_connection(("127.0.0.1", site.port), timeout=60) as connection:
            connection.sendall(request.encode())
            assert connection.recv(12) == b"HTTP/1.1 413"
    for body in (b"", b"\xff", b"[" * 100_000, b"[]", b'{"name": "a", "actions": [1]}'):
        status, answer = post(site, annotator.route, body)
        assert (status, "could not read" in answer["failure"]) == (400, True)
    screen = annotator.view["key"]
    odd = [
        {},
        {"id": [], "revision": 0, "screen": screen},
        {"id": "a", "revision": 10**30, "screen": screen, "kind": "toggle"},
        {"id": "b\0", "revision": 0, "screen": screen, "kind": "toggle", "target": "\ud83d"},
        {"id": "c", "screen": "\ud83d", "kind": "comment", "text": "\ud83d"},
    ]
    for action in odd:
        status, answer = post(site, annotator.route, annotator.message() | {"actions": [action]})
        assert (status, len(answer["problems"])) == (200, 1), action
    assert annotator.act()


def test_a_flood_from_one_link_is_refused_and_holds_up_nobody_else(site):
    flooder, bystander = site.arrive(), site.arrive()
    assert flooder.act()
    flood = flooder.message() | {"actions": flooder.saved * 100}
    assert 429 in [post(site, f"{flooder.route}&n={n}", flood)[0] for n in range(5)]
    assert post(site, flooder.route, flood)[1]["failure"].startswith("Not saved yet")
    assert bystander.act()
    flooder.act_until_saved()
    assert lost_and_doubled(site.workspace, [flooder, bystander])[0] == 0


def test_streamlit_s_script_comes_compressed_to_a_browser_that_asks(site):
    browser = Browser(site.port, "study.localhost", HEADERS)
    [path] = re.findall(r'src="\.(/static/[^"]+)"', browser.fetch("/?p=a").body.decode())
    plain, packed = browser.fetch(path), browser.fetch(path, **{"Accept-Encoding": "br, gzip"})
    assert gzip.decompress(packed.body) == plain.body
    assert len(packed.body) < len(plain.body) / 2


def test_an_allowance_comes_back_with_time_and_is_never_saved_up():
    now = [0.0]
    allowance = Allowance(lambda: now[0])
    now[0] += 1000
    assert allowance.has_room()
    allowance.spend(ACTIONS_AT_ONCE + ACTIONS_A_SECOND)
    now[0] += 1
    assert not allowance.has_room()
    now[0] += 0.1
    assert allowance.has_room()


def test_a_tab_that_is_open_since_an_earlier_release_still_saves_through_its_page(site):
    annotator = site.arrive()
    assert annotator.act()
    message = component_value(annotator.widget, {"outbox": annotator.message()})
    _, page = annotator.tab.run(message).task()
    assert (page["acknowledged"], page["screen"]["revision"]) == ([annotator.unsaved["id"]], 2)
    assert annotator.act() and annotator.view["revision"] == 2
