"""The experiments on the demo, whose steps are stored, and once on a real summarizer."""

import json
from collections import Counter
from statistics import fmean

import pytest
from rouge_score.rouge_scorer import RougeScorer

from engine import Hardware, search_settings
from engine.program.tree import shape
from engine.search.settings import DEFAULT_PRESET
from engine.summarizers import oracle_of_ten
from engine.summarizers.catalog import DEFAULT_HUB_MODEL
from study.demo.content import demo_articles, demo_modules
from study.experiments.lab import Lab
from study.experiments.paper_tables import TABLES
from study.runs.browsing import list_runs, read_run
from tests.helpers import sumprog

DOCUMENTS = 2


def lab_on(workspace, limit=DOCUMENTS, oracle=None):
    hardware = Hardware(device="cpu").resolved()
    settings, modules = search_settings(), demo_modules()
    return Lab(workspace, "demo", limit, settings, modules, hardware, oracle, 0, lambda: None)


def rouge_2(summaries):
    scorer = RougeScorer(["rouge2"], use_stemmer=True)
    return fmean(
        100 * scorer.score(" ".join(article.reference), " ".join(summary))["rouge2"].fmeasure
        for article, summary in zip(demo_articles(), summaries, strict=False)
    )


def test_table_1_scores_the_search_its_baselines_and_each_module_removed(demo):
    rows = TABLES["table1"](lab_on(demo)).rows
    searched = [output.summary for output in read_run(demo, "demo-search")[:DOCUMENTS]]
    assert rows["SP-Search"]["rouge2"]["mean"] == pytest.approx(rouge_2(searched))
    assert rows["Random SP"]["rouge2"]["mean"] < rows["SP-Search"]["rouge2"]["mean"]
    assert {f"Without {name}" for name in demo_modules().modules} < rows.keys()
    for row in rows.values():
        assert row["rouge2"]["low"] <= row["rouge2"]["mean"] <= row["rouge2"]["high"]


def test_table_3_tests_against_the_generator_and_reuses_its_runs(demo):
    before = len(list_runs(demo))
    rows = TABLES["table3"](lab_on(demo)).rows
    for row, run in [("Joint", "joint"), ("Extract-and-Build", "extract-and-build")]:
        written = [output.summary for output in read_run(demo, f"demo-{run}")[:DOCUMENTS]]
        assert rows[f"SP Model ({row})"]["rouge2"]["mean"] == pytest.approx(rouge_2(written))
    assert [name for name in rows if rows[name]["rouge2"]["p"] is None] == ["SP Model (Joint)"]
    assert [run.system for run in list_runs(demo)].count("random-sp") == 2
    assert len(list_runs(demo)) == before + 1


def test_table_11_has_the_summarizer_and_says_that_the_generator_is_not_the_corpus_own(demo):
    lab = lab_on(demo, oracle=DEFAULT_HUB_MODEL)
    rows = TABLES["table11"](lab).rows
    written = [output.summary for output in read_run(demo, "demo-hub")[:DOCUMENTS]]
    assert rows[DEFAULT_HUB_MODEL]["rouge2"]["mean"] == pytest.approx(rouge_2(written))
    assert (
        rows["Random SP (Joint)"]["rouge2"]["mean"] < rows["SP-Search (oracle)"]["rouge2"]["mean"]
    )
    assert "--generator" in lab.notes[0]


def test_table_5_counts_the_shapes_of_the_searched_trees(demo):
    outputs = read_run(demo, "demo-search")[:20]
    shapes = Counter(shape(tree) for output in outputs for tree in output.program.trees)
    rows = TABLES["table5"](lab_on(demo, 20)).rows
    assert {name: row["trees"] for name, row in rows.items()} == dict(shapes.most_common(10))


@pytest.mark.parametrize(
    ("table", "row"),
    [("table6", "Greedy"), ("table7", "Optimising ROUGE-1"), ("table8", "Leaves by ROUGE-2")],
)
def test_a_variant_is_tested_against_the_full_search(demo, table, row):
    rows = TABLES[table](lab_on(demo)).rows
    assert rows["SP-Search"]["rouge2"]["p"] is None
    assert 0 < rows[row]["rouge2"]["p"] <= 1


@pytest.mark.slow
def test_the_oracle_keeps_its_samples(demo, monkeypatch):
    monkeypatch.setattr(oracle_of_ten, "OUTPUTS", 2)
    first = lab_on(demo, 1, "facebook/bart-base").oracle(sampling=True)
    monkeypatch.setattr(oracle_of_ten, "oracle_summary", None)
    assert first[0]
    assert lab_on(demo, 1, "facebook/bart-base").oracle(sampling=True) == first


def test_the_command_prints_json_and_latex(demo):
    command = ["experiment", "table10", "demo", "--limit", 2, "--preset", DEFAULT_PRESET]
    rows = json.loads(sumprog(*command, "--no-oracle", "--format", "json").stdout)["rows"]
    lead = [article.sentences[:1] for article in demo_articles()[:2]]
    assert rows["Lead-1"]["rouge2"]["mean"] == pytest.approx(rouge_2(lead))
    latex = sumprog(*command, "--no-oracle", "--format", "latex").stdout
    assert f"{{}}Lead-1 & {rows['Lead-1']['rouge1']['mean']:.1f} [" in latex
    assert latex.startswith("% On only 2 documents, intervals are too narrow")
