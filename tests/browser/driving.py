"""Uses the builder and a study's forms as a person would."""

import re
from contextlib import contextmanager

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.rig.server import Server

__all__ = ["Server"]

STATUS = ".task > header .status"
OVERFLOW = "(pane) => pane.scrollWidth - pane.clientWidth"
PANES = {"D": "document", "I": "tree"}
IS_NEEDED = "(tab) => tab.ariaPressed === 'false' && innerWidth < 760"


class Line:
    """The page's connections, which can lose what goes either way, or hold up what is sent."""

    def __init__(self, page):
        self.page, self.loses, self.held = page, None, None
        page.route_web_socket("**/_stcore/stream", self._connect)
        page.route("**/outbox?*", self._post)

    def _post(self, route):
        if self.loses == "replies":
            route.fetch()
        route.abort() if self.loses else route.continue_()

    def _connect(self, browser):
        self.browser, server = browser, browser.connect_to_server()
        browser.on_message(lambda message: self.loses == "requests" or self._send(server, message))
        server.on_message(lambda message: self.loses == "replies" or browser.send(message))

    def _send(self, server, message):
        server.send(message) if self.held is None else self.held.append((server, message))

    @contextmanager
    def holding(self, messages):
        """Deliver together what Streamlit sends meanwhile, once there are this many messages."""
        settled(self.page)
        self.held = []
        yield
        for _ in range(600):
            if len(self.held) >= messages:
                break
            self.page.wait_for_timeout(50)
        held, self.held = self.held, None
        assert len(held) >= messages
        for server, message in held:
            server.send(message)


def check_page(page):
    """Axe-core finds nothing serious, and nothing is wider than the screen."""
    found = Axe().run(page).response["violations"]
    serious = [fault for fault in found if fault["impact"] in ("serious", "critical")]
    assert [(fault["id"], fault["nodes"][0]["html"]) for fault in serious] == []
    assert page.get_by_test_id("stMain").evaluate(OVERFLOW) == 0


def choose(page, label, option):
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option, exact=True).click()


def view(page, name):
    page.get_by_role("radio", name=name, exact=True).click()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def settled(page):
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def on_screen(page, title):
    expect(page.get_by_role("heading", name=title, exact=True)).to_be_visible()


def begin_study(page, link):
    """Consent, and read the instructions."""
    page.goto(link)
    page.get_by_role("checkbox", name="I agree").click()
    page.get_by_role("button", name="Start").click()
    go_on(page, "Instructions")


def go_on(page, title):
    """Press Enter on this screen. The arrow stands for the time that reading it would take."""
    on_screen(page, title)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")


def saved(page):
    expect(page.locator(STATUS)).to_have_text("Saved")


def steps_drawn(page):
    return page.locator(".builder .drawing .node[data-node^=I]")


def click_through(page, actions):
    """Do actions such as "toggle D1" with the mouse: sentences in the list, steps in the graph."""
    for action in actions:
        kind, _, target = action.partition(" ")
        if kind == "toggle":
            if (tab := page.locator(f".tab[data-pane={PANES[target[0]]}]")).evaluate(IS_NEEDED):
                tab.click()
            page.locator(f"[data-node={target}]").first.click()
        elif kind == "clear":
            page.keyboard.press("Escape")
        else:
            page.locator(
                f"[data-kind={kind}]" + (f"[data-target='{target}']" if target else "")
            ).click()
        expect(page.locator(STATUS)).to_have_text(re.compile("^(Saved)?$"))
