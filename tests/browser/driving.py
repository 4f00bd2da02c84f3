"""Uses the builder and a study's forms as a person would."""

from playwright.sync_api import expect

from benchmarks.rig.server import Server

__all__ = ["Server", "begin_study", "choose", "click_through", "on_screen", "saved", "steps_drawn"]


def choose(page, label, option):
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option, exact=True).click()


def on_screen(page, title):
    expect(page.get_by_role("heading", name=title, exact=True)).to_be_visible()


def begin_study(page, link):
    """Consent, and read the instructions."""
    page.goto(link)
    page.get_by_role("checkbox", name="I agree").click()
    page.get_by_role("button", name="Start").click()
    on_screen(page, "Instructions")
    page.keyboard.press("Enter")


def saved(page):
    expect(page.locator(".builder .status")).to_have_text("Saved")


def steps_drawn(page):
    return page.locator(".builder .drawing .node[id^=I]")


def click_through(page, actions):
    """Do actions such as "toggle D1" with the mouse: sentences in the list, steps in the graph."""
    for action in actions:
        kind, _, target = action.partition(" ")
        if kind == "toggle":
            page.locator(f"[data-node={target}]").first.click()
        elif kind == "clear":
            page.keyboard.press("Escape")
        else:
            page.locator(
                f"[data-kind={kind}]" + (f"[data-target={target}]" if target else "")
            ).click()
        saved(page)
