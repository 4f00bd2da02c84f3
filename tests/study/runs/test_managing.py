from dataclasses import replace

import pytest
from sqlalchemy import func, select

import study
from db.tables.base import Base
from engine import Leaf, Program, Step, SumprogError, load_module_set, search_settings
from engine.summarizers.catalog import summarizer_settings
from study.kinds.qa.questions import import_questions, write_questions
from study.runs import managing
from study.runs.browsing import list_corpora, list_runs, read_output
from study.runs.exploring import annotate
from study.runs.factuality import score_factuality
from study.runs.summarizing import summarize_corpus
from study.runs.written import written_on
from tests.helpers import ARTICLE, sumprog
from tests.study.runs.made_up import add_run
from tests.study.runs.test_import_and_export import saved

EXTRACTS = search_settings(max_height=0)


def explain(workspace, corpus, run, target):
    modules = load_module_set("fast")
    return study.search_corpus(workspace, corpus, run, EXTRACTS, modules, target=target)


@pytest.fixture
def explained(news, tmp_path):
    (tmp_path / "gpt.csv").write_text("id,summary\nb,Shops fear for their customers.")
    study.import_run(news, tmp_path / "gpt.csv", "news", "gpt")
    explain(news, "news", "why", "gpt")
    return news


def test_a_search_explains_the_target_runs_summaries_and_records_the_target(explained):
    [_, run] = list_runs(explained)
    output = read_output(explained, "why", "b")
    assert (run.summaries, run.explains) == (1, "gpt")
    assert output.target == ("Shops fear for their customers.",)
    assert output.summary == (ARTICLE.sentences[2],)
    assert output.document.reference == ARTICLE.reference
    with pytest.raises(SumprogError, match=r"differs in: target \(gpt\)"):
        explain(explained, "news", "why", None)


def test_deleting_counts_what_people_wrote_and_the_questions_can_be_imported_again(
    explained, tmp_path
):
    annotate(explained, "gpt", "b", bookmarked=True, note="Odd")
    annotate(explained, "why", "b", note="Why?")
    write_questions(explained, "news", "a", [("When?", "Monday")])
    assert "(1 summary, 1 note)" in managing.loss_from_deleting(explained, "run", "why")
    loss = managing.loss_from_deleting(explained, "corpus", "news")
    assert "(3 documents, 2 notes, 1 bookmark, 1 question)" in loss
    written = written_on(explained, "corpus", "news")
    assert written.marks[0] == {"run": "gpt", "id": "b", "bookmarked": True, "note": "Odd"}
    path = saved(tmp_path / "questions.csv", written.questions, "csv")
    assert import_questions(explained, path, "news").already_there == 1


def test_a_reconstruction_says_what_it_is_in_exports_and_drawings(explained, tmp_path):
    [record] = study.export_run(explained, "why")
    assert (record["reconstruction_of"], record["unexplained"]) == ("gpt", [40])
    sumprog("draw", "why", "b", "-o", tmp_path / "b.svg")
    assert "Reconstruction. A search found" in (tmp_path / "b.svg").read_text()


def test_a_search_with_nothing_to_explain_is_refused_and_leaves_no_run(explained, tmp_path):
    (tmp_path / "bare.txt").write_text("No summary here.")
    study.import_corpus(explained, [tmp_path / "bare.txt"], "bare")
    for target, message in [(None, "no reference"), ("gpt", "summarizes 'news'"), ("x", "no run")]:
        with pytest.raises(SumprogError, match=message):
            explain(explained, "bare", "r", target)
    assert len(list_runs(explained)) == 2


def test_a_reconstruction_follows_its_renamed_target_and_keeps_it_from_deletion(explained):
    managing.rename(explained, "run", "gpt", "gpt-4")
    managing.rename(explained, "corpus", "news", "bridges")
    assert explain(explained, "bridges", "why", "gpt-4").done == 1
    with pytest.raises(SumprogError, match="already a run named 'why'"):
        managing.rename(explained, "run", "gpt-4", "why")
    with pytest.raises(SumprogError, match="Delete them first: why"):
        managing.delete(explained, "run", "gpt-4")
    managing.delete(explained, "run", "why")
    assert [run.name for run in list_runs(explained)] == ["gpt-4"]


def test_deleting_a_corpus_leaves_nothing_of_it_or_its_runs(explained):
    managing.delete(explained, "corpus", "news")
    with explained.database.read() as session:
        tables = Base.metadata.sorted_tables
        left = {
            table.name
            for table in tables
            if session.scalar(select(func.count()).select_from(table))
        }
    assert left <= {"adapters", "module_sets"}


@pytest.mark.parametrize(("kind", "name"), [("corpus", "news"), ("run", "r")])
def test_what_a_study_uses_is_neither_renamed_nor_deleted(news, kind, name):
    cut = Program((Step("compression", (Leaf(2),), "Shops fear."),))
    add_run(news, "r", {replace(ARTICLE, id="a"): cut}, "news")
    study.create_study(
        news, {"name": "pilot", "kind": "faithfulness", "runs": ["r"], "programs": 1}
    )
    with pytest.raises(SumprogError, match="a study uses it: pilot"):
        managing.rename(news, kind, name, "other")
    with pytest.raises(SumprogError, match="a study uses it: pilot"):
        managing.delete(news, kind, name)
    assert list_corpora(news) == {"news": 3}


@pytest.mark.parametrize("work", ["search", "summarize", "score"])
def test_work_on_a_deleted_run_never_lands_in_the_run_that_took_its_id(news, tmp_path, work):
    (tmp_path / "gpt.csv").write_text("id,summary\nb,Shops fear for their customers.")

    def replace_the_run(_):
        managing.delete(news, "run", "old")
        study.import_run(news, tmp_path / "gpt.csv", "news", "new")

    lead, meanwhile = summarizer_settings("lead"), {"on_progress": replace_the_run}
    with pytest.raises(SumprogError, match="'old' was deleted"):
        if work == "search":
            study.search_corpus(news, "news", "old", EXTRACTS, load_module_set("fast"), limit=1)
            study.search_corpus(news, "news", "old", EXTRACTS, load_module_set("fast"), **meanwhile)
        elif work == "summarize":
            summarize_corpus(news, "news", "old", lead, limit=1)
            summarize_corpus(news, "news", "old", lead, **meanwhile)
        else:
            summarize_corpus(news, "news", "old", lead)
            score_factuality(news, "old", **meanwhile)
    assert [(run.name, run.summaries) for run in list_runs(news)] == [("new", 1)]
