import json
import signal
import subprocess
from functools import partial

import pytest

import study
from db.repositories import names
from db.tables.runs import RunRow
from engine import SumprogError, load_module_set, search_settings
from engine.program.tree import leaves
from study.demo.content import ARTICLES
from study.runs import searching
from study.runs.browsing import list_runs, read_output
from tests.helpers import ROOT, SUMPROG, fake_modules, sumprog, wait_until


@pytest.mark.slow
def test_ctrl_c_loses_nothing_and_the_same_command_resumes(workspace):
    study.import_corpus(workspace, [ARTICLES], "news", limit=4)
    arguments = ["search", "news", "--run", "r", "--batch-size", "1", "--max-height", "1"]
    # Tests that a script starts in the background inherit a SIGINT that is ignored.
    as_in_a_terminal = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    first = subprocess.Popen([*SUMPROG, *arguments], cwd=ROOT, preexec_fn=as_in_a_terminal)
    wait_until(lambda: [run for run in list_runs(workspace) if run.summaries])
    first.send_signal(signal.SIGINT)
    assert first.wait() == 130
    kept = list(study.export_run(workspace, "r"))
    assert 1 <= len(kept) < 4

    second = sumprog(*arguments)
    assert f"{len(kept)}/4" in second.stderr
    assert "programs for 4 of 4" in second.stdout
    assert list(study.export_run(workspace, "r"))[: len(kept)] == kept
    assert json.loads(sumprog("evaluate", "r", "--json").stdout)["r"]["rouge2"] > 35


def test_a_failing_document_is_recorded_and_other_settings_cannot_resume(news, tmp_path):
    (tmp_path / "bare.jsonl").write_text('{"id": "bare", "text": "No summary here."}')
    study.import_corpus(news, [tmp_path / "bare.jsonl"], "news")
    modules = load_module_set("paper")
    result = study.search_corpus(news, "news", "r", search_settings(max_height=0), modules)
    assert (result.done, result.total, list(result.failures)) == (3, 4, ["bare"])
    assert study.evaluate(news, "r")["failed"] == 1
    with pytest.raises(SumprogError, match="failed on 'bare': A search needs"):
        read_output(news, "r", "bare")
    with pytest.raises(SumprogError, match=r"differs in: max_height \(0\)"):
        study.search_corpus(news, "news", "r", search_settings(), modules)


RELEASED = {
    "top_k": 3,
    "max_height": 0,
    "candidates": 50,
    "metric": "blend",
    "leaf_metric": "blend",
    "leaves_for": "sentence",
    "ranking": "bound",
    "roots_for": "summary",
    "min_gain": 1.0,
}
BEST = {"top_k": 4, "outputs_kept": 2, "metric": "all", "leaf_metric": "all", "fusion_margin": 0.0}


@pytest.mark.parametrize(
    ("preset", "flags", "stored"),
    [
        ("balanced", {}, {"queue_size": 3, "fusion_margin": 12.0}),
        ("balanced", {"queue_size": 7}, {"queue_size": 7, "fusion_margin": 12.0}),
        ("balanced", {"candidates": 1}, {"queue_size": 3, "fusion_margin": 12.0, "candidates": 1}),
        ("fast", {}, {"queue_size": 2, "fusion_margin": 18.0}),
        ("best", {}, {"queue_size": 8, **BEST}),
        ("fast", {}, {"queue_size": 3}),
        ("fast", {"queue_size": 5}, {"queue_size": 5}),
        ("balanced", {}, {"queue_size": 3}),
    ],
)
def test_a_run_of_an_earlier_preset_resumes_as_it_began(news, monkeypatch, preset, flags, stored):
    modules, asked = load_module_set("fast"), search_settings(preset, max_height=0, **flags)
    began = search_settings("paper", **(RELEASED | stored))
    study.search_corpus(news, "news", "r", began, modules, limit=1)
    with pytest.raises(SumprogError, match="roots_for"):
        study.search_corpus(news, "news", "r", asked, modules)
    with news.database.write() as session:
        names.get(session, RunRow, "r").settings = RELEASED | stored
    with pytest.raises(SumprogError, match="top_k"):
        study.search_corpus(news, "news", "r", asked.model_copy(update={"top_k": 9}), modules)

    used, search_each = [], searching.search_each

    def watched(documents, executor, settings, *rest):
        used.append(settings)
        return search_each(documents, executor, settings, *rest)

    monkeypatch.setattr(searching, "search_each", watched)
    assert study.search_corpus(news, "news", "r", asked, modules, limit=2).done == 2
    assert study.search_corpus(news, "news", "r", asked, modules).done == 3
    assert used == [began, began]


@pytest.mark.parametrize(
    ("preset", "then"),
    [
        ("balanced", {"source_probability": 0.2}),
        ("fast", {"source_probability": 0.2}),
        ("best", {"fusion_margin": 0.0}),
    ],
)
def test_a_run_from_before_the_cost_of_doubt_resumes_as_it_began(news, preset, then):
    modules, asked = load_module_set("fast"), search_settings(preset, max_height=0)
    began = search_settings(preset, max_height=0, doubt_cost=0.0, **then)
    study.search_corpus(news, "news", "r", began, modules, limit=1)
    with pytest.raises(SumprogError, match=min(then)):
        study.search_corpus(news, "news", "r", asked, modules)
    with news.database.write() as session:
        stored = began.model_dump(mode="json", exclude={"doubt_cost"})
        names.get(session, RunRow, "r").settings = stored
    unchecked = asked.model_copy(update={"check_steps": False})
    with pytest.raises(SumprogError, match="check_steps"):
        study.search_corpus(news, "news", "r", unchecked, modules)
    assert study.search_corpus(news, "news", "r", asked, modules).done == 3


def test_a_long_summary_reports_its_progress_by_sentence(workspace, tmp_path):
    sentences = [f"The ferry number {n} turned back to the harbour on Monday." for n in range(30)]
    summary = [sentence.replace(" on Monday", "") for sentence in sentences]
    record = {"id": "long", "text": " ".join(sentences), "summary": " ".join(summary)}
    (tmp_path / "long.jsonl").write_text(json.dumps(record))
    study.import_corpus(workspace, [tmp_path / "long.jsonl"], "long")
    heard = []
    study.search_corpus(
        workspace, "long", "r", search_settings(), fake_modules(), on_progress=heard.append
    )
    assert [(progress.done, progress.detail) for progress in heard] == [
        (0, ""),
        (0, "0 of 30 sentences"),
        (0, "12 of 30 sentences"),
        (0, "24 of 30 sentences"),
        (1, ""),
    ]
    trees = read_output(workspace, "r", "long").program.trees
    assert [leaves(tree) for tree in trees] == [[at] for at in range(30)]


def test_module_objects_fill_and_resume_a_run_that_keeps_their_texts(news):
    settings, own = search_settings("paper"), fake_modules()
    assert study.search_corpus(news, "news", "r", settings, own, limit=1).done == 1
    assert study.search_corpus(news, "news", "r", settings, own).done == 3
    output = read_output(news, "r", "c")
    assert output.program.steps() and output.program.is_executed
    assert list_runs(news)[0].fingerprint is None
    with pytest.raises(SumprogError, match="differs in: own_modules"):
        study.search_corpus(news, "news", "r", settings, own[:1])
    with pytest.raises(SumprogError, match="differs in: module set"):
        study.search_corpus(news, "news", "r", settings, load_module_set("paper"))
