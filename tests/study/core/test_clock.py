from datetime import timedelta

import pytest
from sqlalchemy import select

from db.tables.studies import EventRow, ParticipantRow, TaskRow
from study.service.lifecycle import set_state
from tests.study.small_studies import (
    annotation_study,
    board,
    exported,
    rating_study,
    simulation_study,
)
from tests.study.taking_part import first_item, join, take_part

TIMES = {EventRow: "created_at", ParticipantRow: "active_at", TaskRow: "started_at"}


def wait(workspace, minutes):
    """Move all that has happened into the past."""
    with workspace.database.write() as session:
        for table, column in TIMES.items():
            for row in session.scalars(select(table)):
                if time := getattr(row, column):
                    setattr(row, column, time - timedelta(minutes=minutes))


@pytest.mark.parametrize("state", ["paused", "closed"])
@pytest.mark.parametrize("kind", ["simulation", "annotation"])
def test_only_open_time_counts_towards_giving_a_place_away(workspace, kind, state):
    if kind == "simulation":
        simulation_study(workspace, people_per_item=1)
    else:
        annotation_study(workspace, 1, people_per_item=1)
    first_item(workspace, join(workspace, "s"))
    for _ in range(2):
        wait(workspace, 25)
        set_state(workspace, "s", state)
        wait(workspace, 600)
        set_state(workspace, "s", "open")
    assert board(workspace)["P1"].status == "active"
    assert first_item(workspace, late := join(workspace, "s")).title == "This study is full"
    wait(workspace, 11)
    assert board(workspace)["P1"].status == "abandoned"
    assert first_item(workspace, late).is_item


@pytest.mark.parametrize(("state", "status"), [("paused", "active"), ("closed", "abandoned")])
def test_a_paused_study_waits_for_its_people_and_a_closed_one_does_not(workspace, state, status):
    rating_study(workspace)
    first_item(workspace, join(workspace, "s"))
    set_state(workspace, "s", state)
    wait(workspace, 600)
    assert board(workspace)["P1"].status == status


def test_a_pause_is_not_time_on_an_item(workspace):
    rating_study(workspace)
    first_item(workspace, person := join(workspace, "s"))
    wait(workspace, 5)
    set_state(workspace, "s", "paused")
    wait(workspace, 600)
    set_state(workspace, "s", "open")
    take_part(workspace, person)
    assert [row["seconds"] // 60 for row in exported(workspace)] == [5, 0, 0, 0]
