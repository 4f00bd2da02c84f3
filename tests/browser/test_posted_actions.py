"""A participant's actions reach the route over a bad network, and through nginx."""

import pytest
from playwright.sync_api import expect
from sqlalchemy import select

from db.tables.drafts import ActionRow
from study.service.participants import reissue_link, revoke_link
from tests.browser.driving import STATUS, check_page, click_through, saved, steps_drawn
from tests.rig.annotator import STUDY, seat_annotators
from tests.study.small_studies import board
from tests.ui.web.proxies import PUBLIC_NAME, proxies

SLOW = {"offline": False, "latency": 800, "downloadThroughput": 20_000, "uploadThroughput": 10_000}


def stored(workspace):
    with workspace.database.read() as session:
        rows = session.execute(select(ActionRow.kind, ActionRow.target).order_by(ActionRow.id))
        return [" ".join(row).strip() for row in rows]


@pytest.mark.extra
def test_a_phone_on_a_slow_network_that_is_cut_and_a_link_that_is_revoked(phone, server, workspace):
    def network(**conditions):
        devtools.send("Network.emulateNetworkConditions", SLOW | conditions)

    [query] = seat_annotators(workspace, 1)
    phone.goto(f"{server.url}/?{query}")
    saved(phone)
    devtools = phone.context.new_cdp_session(phone)
    devtools.send("Network.enable")
    network()
    for name in ("D1", "D2"):
        phone.locator(f"[data-node={name}]").tap()
    phone.locator("[data-target=fusion]").tap()
    expect(steps_drawn(phone)).to_have_count(1)

    with phone.expect_request("**/outbox?*"):
        phone.locator("[data-target=compression]").tap()
    network(offline=True)
    phone.locator("[data-target=paraphrase]").tap()
    expect(phone.locator(STATUS)).to_contain_text("Not saved yet")
    check_page(phone)
    network()
    expect(steps_drawn(phone)).to_have_count(3)
    saved(phone)
    done = ["toggle D1", "toggle D2", "module fusion", "module compression", "module paraphrase"]
    assert stored(workspace) == done

    network(latency=0, downloadThroughput=-1, uploadThroughput=-1)
    revoke_link(workspace, STUDY, "P1")
    phone.locator("[data-kind=use]").tap()
    expect(phone.get_by_role("alert")).to_contain_text("This link is not valid")
    expect(phone.locator(STATUS)).to_have_text("Not saved")
    check_page(phone)
    assert stored(workspace) == done
    reissue_link(workspace, STUDY, "P1")
    phone.on("dialog", lambda dialog: dialog.accept())
    phone.goto(board(workspace, STUDY)["P1"].link(server.url))
    saved(phone)
    assert stored(workspace) == [*done, "use"]


@pytest.mark.extra
def test_the_manual_s_nginx_block_carries_actions_to_the_route(
    browser, server, workspace, tmp_path
):
    [query] = seat_annotators(workspace, 1)
    with proxies(tmp_path, server) as nginx, browser.new_context(ignore_https_errors=True) as own:
        own.set_default_timeout(60_000)
        page, statuses = own.new_page(), []
        page.on("response", lambda got: "/outbox?" in got.url and statuses.append(got.status))
        page.goto(f"https://{PUBLIC_NAME}:{nginx.tls}/?{query}")
        click_through(page, actions := ["toggle D1", "module compression", "use"])
        assert (stored(workspace), set(statuses)) == (actions, {200})
        revoke_link(workspace, STUDY, "P1")
        page.keyboard.press("z")
        expect(page.get_by_role("alert")).to_contain_text("This link is not valid")
