"""A draft that the route keeps in memory never outlives what the database says."""

import pytest

from study.service.journey import current_screen, skip
from study.service.lifecycle import set_state
from study.service.participants import (
    erase,
    exclude,
    open_link,
    participant_with,
    reissue_link,
    release,
    revoke_link,
    set_open_link,
)
from tests.db.rows import every_row
from tests.helpers import act
from tests.study.small_studies import simulation_study
from tests.study.taking_part import first_item
from ui.web.components.outbox.transport import Message
from ui.web.components.task.line import Line, Link, LinkError
from ui.web.components.task.view import outbox_of

CHANGES = {
    "revoked": lambda workspace, _: revoke_link(workspace, "s", "P1"),
    "open link replaced": lambda workspace, _: set_open_link(workspace, "s", True),
    "erased": lambda workspace, _: erase(workspace, "s", "P1"),
    "excluded": lambda workspace, _: exclude(workspace, "s", "P1", "too quick"),
    "released": lambda workspace, _: release(workspace, "s", "P1"),
    "paused": lambda workspace, _: set_state(workspace, "s", "paused"),
    "skipped": lambda workspace, who: skip(workspace, who, current_screen(workspace, who).key, "a"),
    "built on": lambda workspace, who: act(current_screen(workspace, who).builder, "toggle D9"),
}


@pytest.fixture
def at_work(workspace):
    """Return a person who came by the open link, and a function that posts their next click."""
    simulation_study(workspace)
    set_open_link(workspace, "s", True)
    link = Link(open_link(workspace, "s", "").partition("=")[2], "W1", "S1")
    person, line = participant_with(workspace, *link), Line(workspace, link)
    key = first_item(workspace, person).key

    def click(revision):
        action = {"id": str(revision), "revision": revision, "kind": "toggle", "target": "D1"}
        actions = [action | {"screen": key}]
        return line.answer(Message(name=outbox_of(person), actions=actions, version=line.version))

    assert [click(revision)["problems"] for revision in (0, 1)] == [{}, {}]
    return person, click


@pytest.mark.parametrize("change", CHANGES)
def test_no_click_is_saved_after_a_change_from_elsewhere(workspace, at_work, change):
    person, click = at_work
    CHANGES[change](workspace, person)
    before = every_row(workspace)
    try:
        assert list(click(2)["problems"]) == ["2"]
    except LinkError:
        assert change in ("revoked", "open link replaced", "erased")
    after = every_row(workspace)
    assert after["actions"] == before["actions"]
    assert len(after["participants"]) == 1


def test_a_repeat_changes_nothing_and_a_new_link_loses_nothing(workspace, at_work):
    _, click = at_work
    answer = click(1)
    assert (answer["acknowledged"], answer["problems"], answer["changed"]) == (["1"], {}, {})
    reissue_link(workspace, "s", "P1")
    assert click(2)["changed"] == {"revision": 3, "selection": ("D1",)}
