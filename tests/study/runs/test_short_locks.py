"""Imports and deletions go a piece at a time, and are all or nothing to those who read."""

import json
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

from db.repositories import entailments, names, pieces
from db.repositories.filtering import Range, Selection
from db.repositories.import_lock import import_lock
from db.tables.runs import RunRow
from engine import SumprogError
from study import Workspace, export_corpus, export_run, import_corpus, import_run
from study.kinds.qa import questions
from study.runs import exploring, importing, managing
from study.runs.browsing import list_corpora, list_runs
from study.service import lifecycle
from study.service.participants import list_participants, participant_with
from study.workspace.backups import back_up, restore_backup
from tests.db.rows import every_row
from tests.helpers import ARTICLE, ROOT
from tests.study.small_studies import rating_study
from tests.study.taking_part import join, take_part

SELECTIONS = [
    Selection(),
    Selection(text="bridge"),
    Selection(ranges=(Range("words", 1),), order="rouge1"),
]
KILLED_BEFORE_SHOWING = """
import os, signal, sys
from db.repositories.additions import Addition
from study import Workspace, import_corpus
Addition.showing = lambda _: os.kill(os.getpid(), signal.SIGKILL)
import_corpus(Workspace(), sys.argv[1], sys.argv[2], systems={sys.argv[3]: "gpt"})
"""


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(pieces, "ROWS_PER_PIECE", 2)
    monkeypatch.setattr(importing, "ROWS_PER_BATCH", 3)


def rows_file(path, keys, summary="The bridge closed."):
    texts = {"sentences": ARTICLE.sentences, "reference": ARTICLE.reference, "gpt": summary}
    path.write_text("\n".join(json.dumps({"id": key, **texts}) for key in keys))
    return path


@pytest.fixture
def begun(workspace, tmp_path):
    import_corpus(workspace, rows_file(tmp_path / "ab.jsonl", "ab"), "news", systems={"old": "gpt"})
    return workspace


@pytest.fixture
def more(tmp_path):
    return rows_file(tmp_path / "more.jsonl", "cdefgh")


def seen(workspace):
    """All that commands and pages can find of corpora and runs."""
    found = {
        name: (count, [*export_corpus(workspace, name)])
        for name, count in list_corpora(workspace).items()
    }
    for run in list_runs(workspace):
        pages = [exploring.list_page(workspace, run.name, own) for own in SELECTIONS]
        with workspace.database.read() as session:
            run_id = names.get(session, RunRow, run.name).id
            to_check = len(entailments.missing(session, run_id, ["steps"], "", None))
        found[run.name] = (
            (run.summaries, to_check, [*export_run(workspace, run.name)]),
            [(page.count, [row.key for row in page.rows]) for page in pages],
            [exploring.selected_documents(workspace, run.name, own) for own in SELECTIONS],
            (exploring.tallies(workspace, run.name), exploring.histograms(workspace, run.name)),
        )
    return found


@contextmanager
def after_each_commit(workspace, action):
    write = workspace.database.write

    @contextmanager
    def watched():
        with write() as session:
            yield session
        action()

    workspace.database.write = watched
    try:
        yield
    finally:
        del workspace.database.write


@pytest.mark.parametrize(("corpus", "run"), [("news", "old"), ("news", "new"), ("other", "new")])
def test_an_import_of_many_commits_appears_with_the_last(begun, more, corpus, run):
    before, views = seen(begun), []

    def open_write_and_read():
        with Workspace() as other:  # Opening sweeps, but not an import that is under way.
            exploring.annotate(other, "old", "a", bookmarked=False)
            views.append(seen(other))

    with after_each_commit(begun, open_write_and_read):
        import_corpus(begun, more, corpus, systems={run: "gpt"})
    assert len(views) > 8
    assert views[:-1] == [before] * (len(views) - 1)
    assert [row["id"] for row in export_run(begun, run)][-6:] == [*"cdefgh"]
    assert views[-1] == seen(begun)


def test_an_import_that_fails_at_its_last_row_leaves_no_row(begun, more, tmp_path):
    import_corpus(begun, more, "news")
    before = every_row(begun)
    clashing = rows_file(tmp_path / "clash.jsonl", "cdefgha", "Shops fear.")
    with pytest.raises(SumprogError, match="already has another summary"):
        import_run(begun, clashing, "news", "old", summary_column="gpt")
    assert every_row(begun) == before
    assert exploring.list_page(begun, "old", Selection(text="shops")).count == 2


@pytest.mark.parametrize(("corpus", "run"), [("news", "old"), ("other", "new")])
def test_a_killed_import_leaves_nothing_and_can_be_repeated(begun, more, corpus, run, tmp_path):
    rows, view = every_row(begun), seen(begun)
    command = [sys.executable, "-c", KILLED_BEFORE_SHOWING, more, corpus, run]
    assert subprocess.run(command, cwd=ROOT, check=False).returncode == -signal.SIGKILL
    assert (every_row(begun) != rows, seen(begun)) == (True, view)
    back_up(begun, tmp_path / "backup.db")
    assert every_row(restore_backup(tmp_path / "backup.db", tmp_path / "restored.db")) == rows
    assert every_row(Workspace()) == rows
    assert import_corpus(begun, more, corpus, systems={run: "gpt"}).added == 6


def test_a_deletion_is_whole_from_its_first_commit(begun, more):
    import_corpus(begun, more, "news", systems={"old": "gpt"})
    views = []
    with after_each_commit(begun, lambda: views.append(seen(begun))):
        managing.delete(begun, "corpus", "news")
    assert len(views) > 8
    assert not any(views) and not any(every_row(begun).values())


def test_a_name_is_free_before_its_rows_are_swept(begun, articles_file):
    import_corpus(begun, articles_file, "kept")
    with import_lock(begun.database, wait=True):
        managing.delete(begun, "corpus", "news")
        managing.rename(begun, "corpus", "kept", "news")
        assert (list_corpora(begun), len(every_row(begun)["documents"])) == ({"news": 3}, 5)
    assert len(every_row(Workspace())["documents"]) == 3


def test_an_import_into_a_corpus_that_is_deleted_meanwhile_says_so(begun, more):
    def delete():
        with Workspace() as other:
            if list_corpora(other):
                managing.delete(other, "corpus", "news")

    with after_each_commit(begun, delete), pytest.raises(SumprogError, match="'news' was deleted"):
        import_corpus(begun, more, "news", systems={"new": "gpt"})
    assert not any(every_row(begun).values())


def test_a_deleted_study_and_its_links_are_gone_from_the_first_commit(workspace):
    rating_study(workspace)
    for _ in range(2):
        take_part(workspace, join(workspace, "s"))
    token, answers_left = list_participants(workspace, "s")[-1].token, set()

    def look():
        assert lifecycle.list_studies(workspace) == []
        with pytest.raises(SumprogError, match="link"):
            participant_with(workspace, token)
        answers_left.add(len(every_row(workspace)["tasks"]))

    with after_each_commit(workspace, look):
        lifecycle.delete_study(workspace, "s", with_answers=True)
    assert len(answers_left) == 3 and 0 in answers_left


def test_no_study_is_stored_on_a_run_that_is_deleted_but_not_yet_swept(workspace):
    rating_study(workspace)
    plan = lifecycle.plan_study(
        workspace, lifecycle.list_studies(workspace)[0].protocol.model_dump()
    )
    lifecycle.delete_study(workspace, "s")
    with import_lock(workspace.database, wait=True):
        managing.delete(workspace, "corpus", "corpus")
        with (
            pytest.raises(SumprogError, match="was deleted"),
            workspace.database.write() as session,
        ):
            lifecycle.store_plan(session, plan)


def test_questions_that_clash_with_one_written_during_their_import_are_refused(
    news, tmp_path, monkeypatch
):
    def check_then_write(*arguments):
        monkeypatch.setattr(questions, "_new_in", new_in)
        found = new_in(*arguments)
        questions.write_questions(news, "news", "a", [("What closed?", "A road")])
        return found

    (path := tmp_path / "q.csv").write_text(
        "id,question,answer\nb,Who?,Ana\na,What closed?,A bridge"
    )
    new_in = questions._new_in
    monkeypatch.setattr(questions, "_new_in", check_then_write)
    with pytest.raises(SumprogError, match="already has another answer"):
        questions.import_questions(news, path, "news")
    assert questions.read_questions(news, "news") == {"a": [("What closed?", "A road")]}
