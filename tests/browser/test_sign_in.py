import pytest
from playwright.sync_api import expect

from study.workspace.sign_in import set_password
from tests.db.releases.saved import PASSWORD
from tests.ui.web.proxies import PUBLIC_NAME, proxies


def sign_in_and_out(page, url):
    page.goto(f"{url}/playground")
    page.get_by_label("Researcher password").fill("a wrong guess")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_have_text("That is not the password.")
    page.get_by_label("Researcher password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name="Playground")).to_have_attribute("aria-current", "page")
    page.reload()
    other = page.context.new_page()
    other.goto(f"{url}/data")
    expect(other.get_by_text("Corpora and runs")).to_be_visible()
    page.get_by_role("link", name="Sign out").click()
    page.get_by_role("button", name="Sign out").click()
    for tab in (page, other):
        expect(tab.get_by_label("Researcher password")).to_be_visible()
    other.close()


def test_a_sign_in_survives_a_refresh_and_ends_in_every_tab(page, server, workspace):
    set_password(workspace, PASSWORD)
    sign_in_and_out(page, server.url)


@pytest.mark.extra
def test_behind_nginx_the_server_asks_for_a_password_and_then_works(
    browser, server, workspace, tmp_path
):
    with proxies(tmp_path, server) as nginx, browser.new_context(ignore_https_errors=True) as own:
        own.set_default_timeout(60_000)
        page = own.new_page()
        urls = [f"http://{PUBLIC_NAME}:{nginx.silent}", f"https://{PUBLIC_NAME}:{nginx.tls}"]
        for url in urls:
            page.goto(url)
            expect(page.get_by_role("alert")).to_contain_text("sumprog password")
        set_password(workspace, PASSWORD)
        for url in urls:
            sign_in_and_out(page, url)
        assert [cookie["secure"] for cookie in own.cookies() if cookie["httpOnly"]] == [True]
