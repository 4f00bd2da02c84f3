"""What is erased is in no file of the workspace."""

import json
import random
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest
from sqlalchemy import insert, select, update

import study
from db import purging
from db.database import StorageError
from db.tables.studies import EventRow, TaskRow
from engine.modules.executor import Executor
from study.jobs.worker import Worker
from study.kinds.annotation.gold import annotated_in, rule
from study.service import journey, lifecycle
from study.service import participants as people
from study.service.traces import what_erasure_leaves
from tests.db.rows import every_row
from tests.helpers import act, fake_modules
from tests.study.small_studies import annotation_study, exported, qa_study
from tests.study.taking_part import first_item, join, take_part

WORKER, WORDS = "5f8a7b2c9d1e4f0012345678", "my own words"


def files_with(workspace, *texts):
    """Another process reads them, since closing a file here would drop SQLite's locks on it."""
    path = workspace.database.path
    wanted = [part for text in texts for part in ("-e", text)]
    command = [shutil.which("grep"), "-lF", *wanted, *path.parent.glob(f"{path.name}*")]
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout.split()


def answer_as_a_worker(workspace):
    qa_study(workspace, open_link=True)
    token = people.open_link(workspace, "s", "").partition("=")[2]
    person = people.participant_with(workspace, token, WORKER)
    journey.comment(workspace, person, first_item(workspace, person).key, WORDS)
    take_part(workspace, person, lambda _: {"q1": WORDS})


@pytest.mark.sqlite
@pytest.mark.parametrize("whole_study", [False, True])
def test_erased_text_leaves_the_log_while_the_workspace_is_open(workspace, whole_study):
    answer_as_a_worker(workspace)
    assert f"{workspace.database.path}-wal" in files_with(workspace, WORDS)
    if whole_study:
        lifecycle.delete_study(workspace, "s", with_answers=True)
    else:
        people.erase(workspace, "s", WORKER)
    assert files_with(workspace, WORKER, WORDS) == []


@pytest.mark.sqlite
def test_a_row_that_moved_within_its_table_leaves_no_copy(workspace):
    qa_study(workspace, participants=2)
    rng, place = random.Random(0), {"phase": "comments", "number": 1, "count": 1}
    rows = [{"participant_id": rng.choice([1, 2]), "position": n} | place for n in range(2000)]
    comments = [f"said by P{row['participant_id']}." * rng.randrange(1, 20) for row in rows]
    with workspace.database.write() as session:
        session.execute(insert(TaskRow), rows)
        grown = [{"id": n, "comment": comment} for n, comment in enumerate(comments, 1)]
        session.execute(update(TaskRow), rng.sample(grown, len(grown)))
    people.erase(workspace, "s", "P1")
    assert files_with(workspace, "said by P1.") == []
    with workspace.database.read() as session:
        left = session.scalars(select(TaskRow.comment).order_by(TaskRow.id)).all()
    assert left == [comment for comment in comments if "P2" in comment]


@pytest.mark.sqlite
def test_a_reader_that_keeps_the_log_is_named_and_a_second_erase_finishes(workspace, monkeypatch):
    answer_as_a_worker(workspace)
    monkeypatch.setattr(purging, "LOCK_WAIT_SECONDS", 0.2)
    with closing(sqlite3.connect(workspace.database.path, isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM tasks").fetchall()
        with pytest.raises(StorageError, match=r"still reading it.*sumprog study erase s P1`"):
            people.erase(workspace, "s", WORKER)
    people.erase(workspace, "s", "P1")
    assert files_with(workspace, WORKER, WORDS) == []
    assert study.study_report(workspace, "s")["people"]["erased"] == 1


@pytest.mark.sqlite
def test_the_backup_from_an_upgrade_is_named(workspace):
    assert "upgrade" not in what_erasure_leaves(workspace)
    (copy := workspace.side_file("revision-0009.backup")).touch()
    assert what_erasure_leaves(workspace).endswith(str(copy))


def test_a_ruling_takes_anothers_wording_of_the_tree_or_goes(workspace):
    annotation_study(workspace, 1, people_per_item=4)
    shorter = [["toggle D1", "module compression", f"text I1 {t}", "use"] for t in (WORDS, "Less.")]
    for actions in (*shorter, ["toggle D1", "use"], ["toggle D2", "use"]):
        take_part(workspace, join(workspace, "s"), lambda _, actions=actions: actions)
    rule(workspace, "s", annotated_in(workspace, "s")[0].item_id, {0: "P1"}, "the shortest")
    people.erase(workspace, "s", "P1")
    assert annotated_in(workspace, "s")[0].gold.trees[0].text == "Less."
    people.erase(workspace, "s", "P2")
    [summary] = annotated_in(workspace, "s")
    assert (summary.ruling, summary.unsettled, summary.note) == ({}, [0], "the shortest")
    assert WORDS not in json.dumps(exported(workspace) + exported(workspace, "log"))


def build_on_wordings(workspace):
    """P1 builds on their own words, and then on the model's. Return the worker and its modules."""
    annotation_study(workspace, 1, people_per_item=2)
    worker, modules = Worker(workspace), fake_modules()
    worker.executor = lambda fingerprint: Executor(modules, workspace.step_store(fingerprint))
    builder = first_item(workspace, join(workspace, "s")).builder
    typed = ["toggle D1", "module compression", f"text I1 {WORDS}", *["module paraphrase"] * 2]
    chosen = ["clear", "toggle D2", "module compression", "text I4 0 months.", "module paraphrase"]
    for action in typed + chosen:
        builder.outputs(act(builder, action).draft)
    return worker, modules


@pytest.mark.parametrize("whole_study", [False, True])
def test_a_typed_step_leaves_the_jobs_and_the_step_store_and_the_models_own_stay(
    workspace, whole_study
):
    worker, _ = build_on_wordings(workspace)
    assert worker.do_next_job()
    assert f"{WORDS} too too" in str(every_row(workspace)["steps"])
    if whole_study:
        lifecycle.delete_study(workspace, "s", with_answers=True)
    else:
        people.erase(workspace, "s", "P1")
    rows = every_row(workspace)
    assert WORDS not in str(rows)
    assert len(rows["steps"]) == 3 and "0 months. too" in str(rows["steps"])
    assert not workspace.database.path or files_with(workspace, WORDS) == []


def test_a_step_that_is_being_written_does_not_land_after_the_erasure(workspace):
    worker, (_, paraphrase, _) = build_on_wordings(workspace)
    paraphrase.rule = lambda text: people.erase(workspace, "s", "P1") or [f"{text} too"]
    assert worker.do_next_job() and paraphrase.batches
    rows = every_row(workspace)
    assert WORDS not in str(rows)
    assert "failed" not in str(rows["jobs"]) and "done" in str(rows["jobs"])


def test_a_link_that_an_earlier_release_erased_before_anyone_came_did_not_start(workspace):
    qa_study(workspace, participants=1)
    people.erase(workspace, "s", "P1")
    with workspace.database.write() as session:
        session.scalars(select(EventRow).filter_by(kind="erased")).one().detail = {}
    take_part(workspace, join(workspace, "s"))
    assert "1 person started (1 finished)" in study.study_report(workspace, "s")["methods"]
