import json

import pytest

from db.repositories import names
from db.tables.runs import RunRow
from engine import SumprogError
from engine.modules.execution import execute_stored
from engine.program.notation import format_program
from engine.program.tree import leaves, shape
from engine.summarizers.catalog import SYSTEMS, summarizer_settings
from engine.summarizers.interface import CUT
from study import import_corpus
from study.runs.browsing import read_run, run_info
from study.runs.importing import import_run
from study.runs.summarizing import summarize_corpus
from tests.helpers import ARTICLE, AWKWARD

real_models = pytest.mark.sqlite


def summarize(workspace, system, run=None, corpus="news", limit=None, **options):
    settings = summarizer_settings(system, **options)
    progress = summarize_corpus(workspace, corpus, run or system, settings, limit=limit)
    return progress, list(read_run(workspace, run or system))


def write_lines(path, records):
    path.write_text("\n".join(map(json.dumps, records)), encoding="utf-8")
    return path


def run_names(workspace):
    with workspace.database.read() as session:
        return [row.name for row in names.every(session, RunRow)]


def test_a_run_resumes_and_only_with_its_own_settings(news):
    _, [first] = summarize(news, "lead", limit=1, sentences=2)
    assert (first.summary, format_program(first.program)) == (
        ARTICLE.sentences[:2],
        "[<D1>] [<D2>]",
    )
    progress, outputs = summarize(news, "lead", sentences=2)
    assert (progress.done, progress.total, outputs[0]) == (3, 3, first)
    with pytest.raises(SumprogError, match=r"differs in: sentences \(2\)"):
        summarize(news, "lead")


@pytest.mark.parametrize(
    ("system", "options", "message"),
    [
        ("bart", {}, "Use one of: joint"),
        ("lead", {"model": "x"}, "takes no --model"),
        ("lead", {"drafts": 2}, "takes no --drafts"),
        ("joint", {"drafts": 17}, "drafts"),
        ("joint", {"ranker": "nowhere"}, "Give --ranker a folder"),
        ("joint", {"ranker": "any", "drafts": 1}, "needs --drafts 2"),
        ("joint", {"model": "facebook/bart-base", "drafts": 2}, "writes one program"),
        ("lead", {"sentences": 0}, "sentences"),
        ("exconsumm-extractive", {"model": "nowhere"}, "does not exist"),
        ("extract-then-compress", {"extracts": "nowhere"}, "nowhere"),
        ("random-sp", {"form": "joint", "extracts": "lead"}, "takes no --extracts"),
    ],
)
def test_a_mistake_is_named_and_leaves_no_run(news, system, options, message):
    with pytest.raises(SumprogError, match=message):
        summarize(news, system, **options)
    assert run_names(news) == []


@real_models
@pytest.mark.parametrize("system", [name for name in SYSTEMS if name != "hub"])
def test_each_system_summarizes_with_its_shipped_weights(workspace, tmp_path, system):
    documents = [ARTICLE.sentences, [AWKWARD], ["?!"]]
    records = [{"sentences": document, "reference": ARTICLE.reference} for document in documents]
    import_corpus(workspace, [write_lines(tmp_path / "odd.jsonl", records)], "news")
    progress, outputs = summarize(workspace, system)
    assert (progress.done, progress.failures) == (3, {})
    with workspace.database.read() as session:
        fingerprint = names.get(session, RunRow, system).fingerprint
    for output in outputs:
        program, sentences = output.program, output.document.sentences
        assert output.summary == program.summary(sentences) and all(output.summary)
        if SYSTEMS[system].runs_modules:
            store = workspace.step_store(fingerprint)
            assert execute_stored([(program, sentences)], store) == [program]
        else:
            assert fingerprint is None and set(map(shape, program.trees)) <= {"·", "compression(·)"}


@real_models
def test_a_joint_run_begun_before_there_were_drafts_resumes_with_none(news):
    _, [first] = summarize(news, "joint", limit=1, drafts=1)
    assert set(run_info(news, "joint").settings) == {"weights"}  # All that those releases stored.
    _, outputs = summarize(news, "joint")
    assert [output.program for output in outputs] == [first.program] * 3
    with pytest.raises(SumprogError, match=r"differs in: drafts \(not given\)"):
        summarize(news, "joint", drafts=4)
    summarize(news, "joint", run="new", limit=1)
    assert run_info(news, "new").settings["drafts"] == 8


@real_models
def test_extract_and_build_uses_only_another_systems_extracts(news, tmp_path):
    extracts = [
        {"id": "a", "summary": [ARTICLE.sentences[2].lower(), ARTICLE.sentences[3].lower()]},
        {"id": "b", "summary": ["Nothing that the story says."]},
    ]
    import_run(news, write_lines(tmp_path / "matchsum.jsonl", extracts), "news", "matchsum")
    progress, [output] = summarize(news, "extract-and-build", extracts="matchsum")
    assert {index for tree in output.program.trees for index in leaves(tree)} <= {2, 3}
    assert "not a sentence of the document" in progress.failures["b"]
    assert "has no summary" in progress.failures["c"]


@real_models
def test_cut_documents_are_counted_across_calls_and_an_oracle_needs_a_reference(
    workspace, tmp_path
):
    long = {"sentences": [f"Fact number {number} holds." for number in range(120)]}
    records = [long, {"sentences": ARTICLE.sentences}, {"sentences": long["sentences"][1:]}]
    import_corpus(workspace, [write_lines(tmp_path / "long.jsonl", records)], "news")
    summarize(workspace, "exconsumm-extractive", limit=1)
    progress, outputs = summarize(workspace, "exconsumm-extractive")
    assert progress.notes == {CUT: 2} and [output.notes for output in outputs] == [
        (CUT,),
        (),
        (CUT,),
    ]
    with pytest.raises(SumprogError, match="reference"):
        summarize(workspace, "oracle-extractive")
    assert "oracle-extractive" not in run_names(workspace)


@real_models
def test_a_hub_model_summarizes_and_as_a_generator_falls_back(news):
    """bart-base mostly copies its input, which is a summary of sorts but never a program."""
    _, [plain] = summarize(news, "hub", limit=1, model="facebook/bart-base")
    assert plain.program is None and "Tolby" in " ".join(plain.summary)
    progress, [output] = summarize(news, "joint", limit=1, model="facebook/bart-base")
    assert progress.notes == {"fallback": 1} and output.summary == ARTICLE.sentences[:3]
