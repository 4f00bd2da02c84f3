"""What any release saved opens whole, and its studies go on from where they were."""

import sqlite3
from contextlib import closing
from statistics import fmean

import numpy
import pytest
from sqlalchemy import func, select

from db.repositories.filtering import Selection
from db.tables.base import Base
from study import Workspace
from study.core.reporting.formats import FORMATS
from study.runs import managing
from study.runs.exploring import histograms, list_page
from study.service.journey import current_screen
from study.service.models.copies import ModelSettings
from study.service.models.simulating import simulate
from study.service.participants import list_participants, participant_with
from study.service.study_report import build_report
from study.workspace.backups import back_up, restore_backup
from study.workspace.sign_in import is_signed_in, sign_in
from tests.db.releases import since_version_1
from tests.db.releases.saved import PASSWORD, readings, readings_of, unpack
from tests.db.rows import every_row
from tests.helpers import act
from tests.study.taking_part import take_part

every_release = pytest.mark.parametrize("release", ["version_1", "version_2"])


def as_far_as(old, new):
    """Return `new` without the fields that have been added since `old`."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: as_far_as(old[key], value) for key, value in new.items() if key in old}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(as_far_as, old, new))
    return pytest.approx(new) if isinstance(new, float) else new


@every_release
@pytest.mark.parametrize("open_it", [Workspace, restore_backup])
def test_every_row_export_and_link_is_as_it_was(release, open_it, tmp_path):
    then, now = readings_of(release), readings(open_it(unpack(release, tmp_path / "old.db")))
    assert as_far_as(then, now) == then


@every_release
def test_people_go_on_from_where_they_stopped(release, tmp_path):
    workspace = restore_backup(unpack(release, tmp_path / "old.db"))
    assert is_signed_in(workspace, sign_in(workspace, PASSWORD, "http://a"), "http://a")
    for study in readings_of(release)["studies"]:
        [stopped] = [p for p in list_participants(workspace, study) if p.status == "abandoned"]
        person = participant_with(workspace, stopped.token)
        if study == "simulation":
            steps = act(current_screen(workspace, person).builder, "redo").draft.state.tree.steps
            assert [step.module for step in steps] == ["compression", "paraphrase"]
            act(current_screen(workspace, person).builder, "clear")
        take_part(workspace, person)
        report = build_report(workspace, study)
        assert report.figures["people"]["abandoned"] == 0
        assert study in FORMATS["html"](report)


@every_release
def test_the_overview_of_an_upgraded_run_is_that_of_its_summaries(release, tmp_path):
    workspace = restore_backup(unpack(release, tmp_path / "old.db"))
    for run in readings_of(release)["runs"]:
        listings = [row.listing for row in list_page(workspace, run, Selection()).rows]
        found = {chart.measure: chart for chart in histograms(workspace, run)}
        assert {"rouge1", "words"} <= found.keys() and ("support" in found) == (run == "searched")
        for measure, chart in found.items():
            values = [getattr(row, measure) for row in listings]
            assert chart.mean == pytest.approx(fmean(values))
            assert chart.counts == [*numpy.histogram(values, chart.edges)[0]]


def test_version_1_takes_all_that_has_been_added_since_and_keeps_it_in_a_backup(chat, tmp_path):
    with closing(sqlite3.connect(path := unpack("version_1", tmp_path / "old.db"))) as old:
        query = "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c"
        had = set(old.execute(query))
    workspace = restore_backup(path)
    since_version_1.add_all(workspace, tmp_path)
    chat.reply = lambda _: "1: Compression\n2: Factual"
    simulate(workspace, "faithfulness", ModelSettings(endpoint=chat.url, model="tiny"))
    with workspace.database.read() as session:
        unused = {
            column.name
            for table in Base.metadata.sorted_tables
            for column in table.columns
            if (table.name, column.name) not in had
            and not session.scalar(select(func.count(column)))
        }
    assert unused == {"hidden_from"}, "Store something in each new column: see since_version_1.py."
    back_up(workspace, tmp_path / "backup.db")
    restored = restore_backup(tmp_path / "backup.db", tmp_path / "restored.db")
    assert every_row(restored) == every_row(workspace)
    managing.delete(restored, "run", "lead")
    then, now = readings_of("version_1"), readings(restored)
    del then["rows"], then["runs"]["lead"]
    assert as_far_as(then, now) == then
