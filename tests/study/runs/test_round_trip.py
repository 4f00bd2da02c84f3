"""A run that is exported and imported is the same run, in another workspace too."""

import pytest

import study
from db.repositories import verdicts
from engine import Document, Leaf, NoSource, Program, Step, SumprogError
from engine.evidence.steps import Verdict
from engine.evidence.support import Support
from engine.summarizers.interface import CUT
from study.runs.browsing import list_runs, read_output, run_info
from study.runs.exploring import annotate, histograms, inspect, tallies
from tests.helpers import ARTICLE, AWKWARD
from tests.study.runs.made_up import add_run
from tests.study.runs.test_import_and_export import saved

OTHER = Document("other", ARTICLE.sentences)
WRITTEN = ("Here is a summary:", "**Repairs** cost $9 million.")
TREE = Step("compression", (Step("paraphrase", (Leaf(3),), "Aliens repair."),), "Repairs.")
PROGRAM = Program((NoSource(), TREE))
DOUBT = Support(0.25, (1,), ((0, 7),))
FRAME = Support(1.0, framing="preamble")


@pytest.fixture
def elsewhere(workspace, tmp_path):
    """Another workspace, which has only the corpus."""
    add_run(workspace, "llm", {ARTICLE: WRITTEN, OTHER: ["Short."]})
    for run, system, target in [
        ("why", "sp-search", "llm"),
        ("gold", "annotation", "llm"),
        ("search", "sp-search", None),
        ("joint", "joint", None),
    ]:
        add_run(workspace, run, {ARTICLE: PROGRAM}, system=system, target=target)
    steps = [Verdict("I1", 0.125, "S2'"), Verdict("S2'", 0.75)]
    for run, by_kind in {
        "llm": {"steps": [], "document": [FRAME, DOUBT], "reference": [FRAME, DOUBT]},
        "why": {"steps": steps, "document": [Support(1.0), DOUBT], "target": [FRAME, DOUBT]},
    }.items():
        output = read_output(workspace, run, ARTICLE.id)
        with workspace.database.write() as session:
            verdicts.save(session, output.id, "nli:judge", by_kind)
        annotate(workspace, run, ARTICLE.id, bookmarked=True, note=f"={AWKWARD}")
    other = study.Workspace(tmp_path / "other.db")
    corpus = saved(tmp_path / "corpus.jsonl", study.export_corpus(workspace, "corpus"))
    study.import_corpus(other, corpus, "corpus", keep_markup=True)
    yield other
    other.database.close()


@pytest.fixture
def send(workspace, elsewhere, tmp_path):
    def send(run, name=None, file_format="jsonl", **changes):
        records = [record | changes for record in study.export_run(workspace, run)]
        path = saved(tmp_path / f"run.{file_format}", records, file_format)
        return study.import_run(elsewhere, path, "corpus", name or run)

    return send


def seen(workspace, run):
    found, info = inspect(workspace, run, ARTICLE.id), run_info(workspace, run)
    shown = found.verdicts, found.sources, found.annotation, found.output.target
    counted = tallies(workspace, run), histograms(workspace, run)
    return list(study.export_run(workspace, run)), info.system, info.explains, shown, counted


@pytest.mark.parametrize("file_format", ["jsonl", "csv"])
def test_every_kind_of_run_comes_back_whole_and_only_once(workspace, elsewhere, send, file_format):
    for run in ["llm", "why", "search", "joint", "why"]:
        assert send(run, file_format=file_format).warnings() == []
        assert seen(elsewhere, run) == seen(workspace, run)
    send("gold", file_format=file_format)
    assert seen(elsewhere, "gold")[:4] == seen(workspace, "gold")[:4]
    assert [run.is_made_by_modules for run in list_runs(elsewhere)] == [False, *[True] * 4]


@pytest.mark.parametrize("file_format", ["jsonl", "csv"])
def test_what_real_models_made_comes_back_the_same(demo, tmp_path, file_format):
    def export(what, name):
        return list(getattr(study, f"export_{what}")(demo, name))

    corpus, run = export("corpus", "demo"), export("run", "demo-search")
    study.import_corpus(demo, saved(tmp_path / f"c.{file_format}", corpus, file_format), "copy")
    study.import_run(demo, saved(tmp_path / f"r.{file_format}", run, file_format), "copy", "again")
    assert (export("corpus", "copy"), export("run", "again")) == (corpus, run)
    assert tallies(demo, "again") == tallies(demo, "demo-search")


def test_a_reconstruction_brings_the_run_that_it_explains_under_a_free_name(elsewhere, send):
    send("joint", "llm")
    assert send("why").runs == {"llm-2": 1}
    assert run_info(elsewhere, "why").explains == "llm-2"
    assert read_output(elsewhere, "llm-2", ARTICLE.id).summary == WRITTEN
    assert send("llm", "llm-2").added == 1
    assert inspect(elsewhere, "llm-2", ARTICLE.id).verdicts.summary == [FRAME, DOUBT]


def test_notes_and_caveats_are_added_to_those_that_are_there(elsewhere, send):
    send("joint", note="Theirs", caveats=[CUT, "unknown"])
    annotate(elsewhere, "joint", ARTICLE.id, bookmarked=True, note="Mine")
    for note in ("Theirs", "Mine | Theirs", ""):
        send("joint", note=note)
    found = inspect(elsewhere, "joint", ARTICLE.id)
    assert (found.annotation, found.output.notes) == ((True, "Mine | Theirs"), (CUT,))


def test_a_summary_that_was_edited_loses_its_verdicts_and_keeps_its_note(elsewhere, send):
    report = send("llm", summary=["Edited.", "Since."])
    assert "Left out the sources and verdicts of 2 summaries" in report.warnings()[0]
    found = inspect(elsewhere, "llm", ARTICLE.id)
    assert (found.verdicts.summary, found.annotation.bookmarked) == (None, True)


def test_an_export_of_version_1_is_still_a_reconstruction(workspace, elsewhere, tmp_path):
    [record] = study.export_run(workspace, "why")
    for name in ("made_by", "digest", "checked_by", "note", "bookmarked", "caveats"):
        del record[name]
    study.import_run(elsewhere, saved(tmp_path / "old.jsonl", [record]), "corpus", "why")
    assert run_info(elsewhere, "why").explains == "llm"
    assert read_output(elsewhere, "why", ARTICLE.id).target == WRITTEN


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"sources": [[1], [9]]}, "do not fit"),
        ({"support": [1]}, "do not fit"),
        ({"checked_by": {"luck": "x"}}, "do not fit"),
        ({"support": [1, 7]}, "support: 1: Input should be less"),
        ({"bookmarked": "perhaps"}, "bookmarked"),
        ({"target": ["One of two."]}, "a sentence for each"),
    ],
)
def test_a_damaged_export_is_refused_whole(elsewhere, send, changes, message):
    with pytest.raises(SumprogError, match=f"line 1: .*{message}"):
        send("why", **changes)
    assert list_runs(elsewhere) == []


def test_a_reconstruction_does_not_join_a_plain_run(workspace, send):
    send("llm", "mixed", id=OTHER.id, summary=["Same."], digest="")
    with pytest.raises(SumprogError, match="cannot share a run"):
        send("why", "mixed")
