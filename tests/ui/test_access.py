"""Pages, buttons and downloads are found by using the app as its researcher, not listed here."""

import http.client
from dataclasses import dataclass, field
from urllib.parse import urlencode, urlsplit

import pytest
from sqlalchemy import select, text
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.exceptions import ConnectionClosed

from benchmarks.rig.server import Server
from benchmarks.rig.tab import Tab, press
from db.tables.base import Base
from db.tables.studies import StudyRow
from engine import SumprogError
from study import Workspace
from study.participants import add_participants, list_participants
from study.workspace.sign_in import remove_password, set_password
from tests.ui.proxies import PUBLIC_NAME, proxies
from ui.web.access import PASS_HEADER, check_address, is_local_request

PASSWORD = "correct horse battery"
FORWARDED = {"X-Forwarded-For": "127.0.0.2", "X-Forwarded-Proto": "http"}
BEHIND_NGINX = [pytest.param(name, marks=pytest.mark.extra) for name in ("forwarding", "silent")]


@dataclass
class Browser:
    port: int
    host: str
    headers: dict = field(default_factory=dict)

    def fetch(self, path, method="GET", body=None, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=180)
        connection.request(method, path, body, {"Host": self.host} | self.headers | headers)
        response = connection.getresponse()
        response.body = response.read()
        connection.close()
        return response

    def give(self, password, path="/"):
        return self.fetch(path, "POST", urlencode({"password": password}), Origin=self.origin)

    def signed_in(self):
        return self.sending(Cookie=self.give(PASSWORD).getheader("set-cookie").partition(";")[0])

    def sending(self, **headers):
        return Browser(self.port, self.host, self.headers | headers)

    def tab(self, query="", resume=None):
        return Tab(self.port, query, self.host, self.headers, resume)

    @property
    def origin(self):
        return f"http://{self.host}"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    location = str(tmp_path_factory.mktemp("site") / "workspace.db")
    with Server(env={"SUMPROG_DB": location}) as server:
        server.workspace = Workspace(location)
        with server.workspace.database.read() as session:
            server.studies = session.scalars(select(StudyRow.name)).all()
        add_participants(server.workspace, server.studies[0])
        links = list_participants(server.workspace, server.studies[0])
        server.link_query = urlsplit(links[0].link(server.url)).query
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
def found(site):
    """What the researcher gets on each page, for each study and each choice of view."""
    set_password(site.workspace, PASSWORD)
    researcher = Browser(site.port, f"127.0.0.1:{site.port}").signed_in()
    visits, downloads = [], {}
    with researcher.tab() as tab:
        pages = tab.run().pages()
    for page in pages:
        about_studies = page.url_pathname in ("studies", "results")
        for query in ["", *(urlencode({"study": name}) for name in site.studies if about_studies)]:
            with researcher.tab(query) as tab:
                for screen in _views(tab, page):
                    assert not screen.elements("exception")
                    assert "Something went wrong" not in screen
                    visits.append((page, query, screen))
                    for button in screen.elements("download_button"):
                        if (page.page_name, query, button.id) not in downloads:
                            url = tab.download_url(button)
                            assert researcher.fetch(url).status == 200, button.label
                            downloads[page.page_name, query, button.id] = url
    assert len(pages) >= 6 and downloads
    return visits, set(downloads.values())


def _views(tab, page):
    yield (first := tab.run(page_script_hash=page.page_script_hash))
    for group in first.elements("button_group"):
        for option in group.options[1:]:
            choice = WidgetState(id=group.id, string_array_value={"data": [option.content]})
            yield tab.run(choice, page_script_hash=page.page_script_hash)


def researchers_rows(workspace):
    """The worker's tables and a participant's own progress change by themselves."""
    changing = {"jobs", "steps", "participants", "tasks", "drafts", "study_events"}
    with workspace.database.read() as session:
        return {
            name: len(session.execute(select(*table.primary_key)).all())
            for name, table in Base.metadata.tables.items()
            if name not in changing
        }


def page_names(screen):
    return [page.page_name for page in screen.pages()]


@pytest.mark.parametrize(
    "browser", ["direct", "direct with forwarding headers", *BEHIND_NGINX], indirect=True
)
def test_no_researcher_page_action_or_download_is_open_to_anyone_else(site, found, browser):
    visits, downloads = found
    researcher = browser.signed_in()
    before = researchers_rows(site.workspace)
    with researcher.tab() as tab:
        assert "Studies" in page_names(tab.run())
        assert researcher.fetch("/studies").status == 200

    for link in ("", site.link_query):
        with browser.tab(link) as tab:
            own = tab.run()
            assert page_names(own) == ["Study" if link else "sumprog"]
            for page, query, screen in visits:
                tab.query = "&".join(filter(None, [link, query]))
                presses = [press(button) for button in screen.elements("button")]
                for address in [{"page_script_hash": page.page_script_hash}, {}]:
                    got = tab.run(*presses, page_name=page.url_pathname, **address)
                    assert _deltas(got) == _deltas(own)
        paths = {f"/{page.url_pathname}" for page, _, _ in visits} - {"/" if link else ""}
        for path in [*paths, *downloads, "/_stcore/metrics", "/a-route-added-later"]:
            answer = browser.fetch(f"{path}?{link}")
            assert (answer.status, b"Researcher password" in answer.body) == (403, True), path
        upload = browser.fetch(f"/_stcore/upload_file/{tab.session_id}/1?{link}", "PUT", b"x")
        assert b"Researcher password" in upload.body
    assert browser.fetch(f"/?{site.link_query}").status == 200
    assert researchers_rows(site.workspace) == before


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
    with local.tab() as tab:
        assert "Studies" in page_names(tab.run())


@pytest.mark.extra
def test_nginx_with_no_settings_at_all_is_noticed(site, nginx):
    remove_password(site.workspace)
    answer = Browser(nginx.defaults, PUBLIC_NAME).fetch("/")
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
