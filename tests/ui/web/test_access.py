"""Against the real server, on a workspace with answers in all three kinds of study."""

from functools import partial
from urllib.parse import urlsplit

import pytest
from sqlalchemy import text
from websockets.exceptions import ConnectionClosed

from engine import SumprogError
from study import Workspace
from study.service.participants import list_participants, open_link, reissue_link, revoke_link
from study.workspace.sign_in import remove_password, set_password
from tests.db.releases.saved import PASSWORD, unpack
from tests.db.rows import every_row
from tests.helpers import wait_until
from tests.rig.annotator import Annotator
from tests.rig.server import Server
from tests.ui.web.proxies import PUBLIC_NAME, proxies
from tests.ui.web.visiting import Browser, survey
from ui.web.server.access import PASS_HEADER, check_address, is_local_request

STUDIES = ("simulation", "faithfulness", "qa")
HALFWAY = "P5"
OUTPUT = {"run": "searched", "document": "council-free-buses"}
EXPLORER_ACTIONS = [
    {"id": "1", "kind": "note", "value": "changed", **OUTPUT},
    {"id": "2", "kind": "download", "value": "svg", **OUTPUT},
]
FORWARDED = {"X-Forwarded-For": "127.0.0.2", "X-Forwarded-Proto": "http"}
BEHIND_NGINX = [pytest.param(name, marks=pytest.mark.extra) for name in ("forwarding", "silent")]


def query_of(workspace, study, label):
    [person] = [person for person in list_participants(workspace, study) if person.label == label]
    return urlsplit(person.link("")).query


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    location = unpack("version_1", tmp_path_factory.mktemp("site") / "workspace.db")
    with Server(env={"SUMPROG_DB": str(location)}) as server:
        server.workspace = Workspace(location)
        server.link_query = query_of(server.workspace, "simulation", HALFWAY)
        yield server


@pytest.fixture(scope="module")
def nginx(site, tmp_path_factory):
    with proxies(tmp_path_factory.mktemp("nginx"), site) as ports:
        yield ports


@pytest.fixture
def local(site):
    set_password(site.workspace, PASSWORD)
    return Browser(site.port, f"127.0.0.1:{site.port}")


@pytest.fixture
def browser(request, site, local):
    if request.param in ("direct", "direct with forwarding headers"):
        return local.sending(**FORWARDED) if "headers" in request.param else local
    port = getattr(request.getfixturevalue("nginx"), request.param)
    return Browser(port, f"{PUBLIC_NAME}:{port}")


@pytest.fixture(scope="module")
def places(site):
    set_password(site.workspace, PASSWORD)
    researcher = Browser(site.port, f"127.0.0.1:{site.port}").signed_in()
    studies = ["", *(f"study={name}" for name in STUDIES[1:])]
    message = {"name": "explorer", "view": OUTPUT, "actions": EXPLORER_ACTIONS}
    requests = {"sumprog_explorer": {"outbox": message}}
    return survey(researcher, {"Studies": studies, "Results": studies}, requests)


def page_names(screen):
    return [page.page_name for page in screen.pages()]


def test_what_the_survey_finds_works_for_the_researcher(site, local, places):
    downloads = {label for place in places.values() for label, _ in place.downloads}
    assert {"All links", "Download CSV", "LaTeX", "Worker ids (identifying), CSV"} <= downloads
    actions = {key[0]: (place, key) for place in places.values() for key in reversed(place.actions)}
    assert {"Start", "Delete", "Erase for good", "Save the ruling", "End preview"} <= set(actions)
    researcher = local.signed_in()
    for label, table in [("sumprog_explorer", "annotations"), ("Add links", "participants")]:
        (place, key), before = actions[label], every_row(site.workspace)[table]
        with researcher.tab() as tab:
            for states in ([], [place.actions[key]]):
                tab.run(*states, page_script_hash=place.page.page_script_hash)
        assert every_row(site.workspace)[table] != before


@pytest.mark.parametrize(
    "browser", ["direct", "direct with forwarding headers", *BEHIND_NGINX], indirect=True
)
def test_no_researcher_page_action_or_download_is_open_to_anyone_else(site, places, browser):
    researcher, workspace = browser.signed_in(), site.workspace
    with researcher.tab() as tab:
        assert "Studies" in page_names(tab.run())
        assert researcher.fetch("/studies").status == 200
    links = [query_of(workspace, study, HALFWAY) for study in STUDIES]
    links += [query_of(workspace, "qa", "G6"), "p=made-up"]
    links += [urlsplit(open_link(workspace, "simulation", "")).query + "&workerId=W1"]
    paths = [f"/{place.page.url_pathname}" for place in places.values() if place.page.url_pathname]
    paths += [url for place in places.values() for url in place.downloads.values()]

    for link in ["", *links]:
        with browser.tab(link) as tab:
            own, before = tab.run(), every_row(workspace)
            assert page_names(own) == ["Study" if link else "sumprog"]
            assert not any(other[2:20] in own for other in links if other != link)
            for place in places.values():
                for address in [{"page_script_hash": place.page.page_script_hash}, {}]:
                    name = place.page.url_pathname
                    got = tab.run(*place.actions.values(), page_name=name, **address)
                    assert _deltas(got) == _deltas(own)
        assert every_row(workspace) == before
        assert browser.fetch(f"/?{link}").status == (200 if link else 403)
        for path in [*paths, "/_stcore/metrics", "/a-route-added-later"]:
            answer = browser.fetch(f"{path}?{link}")
            assert (answer.status, b"Researcher password" in answer.body) == (403, True), path
        upload = browser.fetch(f"/_stcore/upload_file/{tab.session_id}/1?{link}", "PUT", b"x")
        assert b"Researcher password" in upload.body


def test_a_revoked_link_stops_in_a_tab_that_is_open(site, local):
    annotator = Annotator(site.port, site.link_query, 0)
    assert annotator.act()
    revoke_link(site.workspace, "simulation", HALFWAY)
    before = every_row(site.workspace)["actions"]
    assert not annotator.act()
    reissue_link(site.workspace, "simulation", HALFWAY)
    site.link_query = query_of(site.workspace, "simulation", HALFWAY)
    assert (annotator.status, annotator.answer["failure"][:22]) == (403, "This link is not valid")
    assert "This link is not valid" in annotator.tab.run()
    assert every_row(site.workspace)["actions"] == before
    assert Annotator(site.port, site.link_query, 0).view["nodes"] == annotator.view["nodes"]


def _deltas(screen):
    return [message.delta for message in screen.messages if message.HasField("delta")]


@pytest.mark.parametrize(
    "browser", ["direct with forwarding headers", *BEHIND_NGINX], indirect=True
)
def test_with_no_password_a_proxy_gets_only_the_way_to_set_one(site, local, browser):
    remove_password(site.workspace)
    for query in ("", site.link_query):
        with browser.tab(query) as tab:
            screen = tab.run(page_name="studies")
        assert (page_names(screen), "sumprog password" in screen) == (["sumprog"], True)
        answer = browser.fetch(f"/?{query}", Origin=browser.origin)
        assert (answer.status, b"sumprog password" in answer.body) == (403, True)
    posting = partial(browser.fetch, f"/outbox?{site.link_query}", "POST", Origin=browser.origin)
    assert wait_until(lambda: b"sumprog password" in posting().body, seconds=10)
    with local.tab() as tab:
        assert "Studies" in page_names(tab.run())


@pytest.mark.extra
@pytest.mark.parametrize("version", ["defaults", "newer_defaults"])
def test_nginx_with_no_settings_at_all_is_noticed(site, nginx, version):
    remove_password(site.workspace)
    as_browsers_send = {"User-Agent": "Mozilla/5.0", "Connection": "keep-alive"}
    answer = Browser(getattr(nginx, version), PUBLIC_NAME, as_browsers_send).fetch("/")
    assert (answer.status, b"sumprog password" in answer.body) == (403, True)


@pytest.mark.parametrize("had_password", [True, False])
def test_a_new_password_ends_open_tabs_for_good(site, local, had_password):
    researcher = local.signed_in()
    if not had_password:
        remove_password(site.workspace)
    with researcher.tab() as tab:
        tab.run(page_name="playground")
        set_password(site.workspace, "another password")
        with pytest.raises(ConnectionClosed):
            tab.run()
    with researcher.tab(resume=tab.session_id) as again:
        assert "You are signed out" in again.run()
        assert again.session_id != tab.session_id


def test_only_the_cookie_from_its_own_address_signs_in(local):
    answer = local.give(PASSWORD, "/results?study=a%20b")
    assert (answer.status, answer.getheader("location")) == (303, "?study=a%20b")
    cookie = answer.getheader("set-cookie")
    assert "HttpOnly" in cookie and "SameSite=lax" in cookie
    cookie = cookie.partition(";")[0]
    for stranger in (
        local.sending(Cookie=cookie[:-1]),
        local.sending(**{PASS_HEADER: "RESEARCHER"}),
        Browser(local.port, "localhost:1", {"Cookie": cookie}),
    ):
        with stranger.tab() as tab:
            assert page_names(tab.run()) == ["sumprog"]


def test_guessing_is_cut_off_and_others_can_still_sign_in(local):
    guesser = local.sending(**{"X-Forwarded-For": "127.0.0.9"})
    assert [guesser.give(f"guess {n}").status for n in range(6)] == [403] * 5 + [429]
    refusal = guesser.give(PASSWORD)
    assert (refusal.status, refusal.getheader("set-cookie")) == (429, None)
    assert local.give("x" * 20_000).status == 413
    assert local.give(PASSWORD).status == 303


def test_a_visitor_is_told_nothing_of_the_checkout(local):
    with local.tab() as tab:
        tab.run()
        tab.send(load_git_info=True)
        tab.socket.send("not a message")
        assert not any(message.HasField("git_info_changed") for message in tab.run().messages)


@pytest.mark.parametrize(
    ("fault", "repair"),
    [
        ("ALTER TABLE tasks RENAME TO gone", "ALTER TABLE gone RENAME TO tasks"),
        ("UPDATE studies SET protocol = '{' || protocol", "UPDATE studies SET protocol = substr(protocol, 2)"),  # noqa: E501
    ],
)  # fmt: skip
def test_a_participant_sees_no_traceback_or_path(site, local, fault, repair):
    with site.workspace.database.write() as session:
        session.execute(text(fault))
    try:
        with local.tab(site.link_query) as tab:
            screen = tab.run()
    finally:
        with site.workspace.database.write() as session:
            session.execute(text(repair))
    assert "Reload this page" in screen
    assert not screen.elements("exception")
    shown = repr(_deltas(screen))
    assert [word for word in ("Traceback", "Error", "workspace.db", ".py") if word in shown] == []


def test_another_address_needs_a_password(workspace):
    check_address(workspace, "::1")
    for host in ("0.0.0.0", "study.example", None):
        with pytest.raises(SumprogError, match="Run `sumprog password` first"):
            check_address(workspace, host)
    set_password(workspace, PASSWORD)
    check_address(workspace, "0.0.0.0")


@pytest.mark.parametrize(
    ("headers", "bound_to", "allowed"),
    [
        ({"Host": "localhost:8501", "Origin": "http://localhost:8501"}, "127.0.0.1", True),
        ({"Host": "[::1]:8501"}, "::1", True),
        ({"Host": "localhost:8501"}, None, False),
        ({"Host": "study.example"}, "127.0.0.1", False),
        ({"Host": "localhost", "Origin": "https://study.example"}, "127.0.0.1", False),
        ({"Host": "localhost", "Origin": "null"}, "127.0.0.1", False),
        ({"Host": "localhost", "X-Forwarded-For": "127.0.0.1"}, "127.0.0.1", False),
    ],
)
def test_what_counts_as_local(headers, bound_to, allowed):
    assert is_local_request(headers, bound_to) == allowed
