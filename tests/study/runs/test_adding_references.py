"""A second import gives references to the documents that were imported with none."""

import pytest

import study
from db.repositories.filtering import Selection
from engine import SumprogError
from study.runs import managing
from study.runs.browsing import list_corpora
from study.runs.exploring import histograms, list_page
from tests.study.runs.test_import_and_export import saved

ROWS = [
    {"text": f"Ferry {n} sailed.", "highlights": f"Ferry {n} departed.", "summary": "A ferry left."}
    for n in range(3)
]


def load(workspace, path, column, corpus="c"):
    systems = {f"{corpus}-llm": "summary"}
    return study.import_corpus(workspace, path, corpus, summary_column=column, systems=systems)


def found(workspace, run, text):
    return len(list_page(workspace, run, Selection(text=text)).rows)


@pytest.mark.parametrize("has_ids", [True, False])
def test_the_corpus_is_then_as_if_it_had_come_with_them(workspace, tmp_path, has_ids):
    rows = [row | ({"id": n} if has_ids else {}) for n, row in enumerate(ROWS)]
    path = saved(tmp_path / "a.jsonl", [*rows, rows[0]])
    load(workspace, path, "highlights", "whole")
    load(workspace, path, "")
    reports = [load(workspace, path, column) for column in ("highlights", "highlights", "")]
    assert [report.warnings() for report in reports] == [
        ["Added references to 3 documents."],
        [],
        [],
    ]
    assert list_corpora(workspace) == {"whole": 3, "c": 3}
    for export, names in [(study.export_corpus, "c whole"), (study.export_run, "c-llm whole-llm")]:
        later, whole = ([r | {"id": ""} for r in export(workspace, n)] for n in names.split())
        assert later == whole
    assert histograms(workspace, "c-llm") == histograms(workspace, "whole-llm")
    assert study.evaluate(workspace, "c-llm")["reference_length"] == 3
    assert found(workspace, "c-llm", "departed sailed") == 3

    managing.delete(workspace, "corpus", "c")
    load(workspace, path, "")  # SQLite gives these summaries the ids of the deleted ones.
    assert (found(workspace, "c-llm", "departed"), found(workspace, "c-llm", "sailed")) == (0, 3)


def test_a_reference_is_never_replaced_and_a_refusal_adds_none(workspace, tmp_path):
    path = saved(tmp_path / "a.jsonl", ROWS)
    study.import_corpus(workspace, path, "c", summary_column="summary")
    report = study.import_corpus(workspace, path, "c", summary_column="highlights")
    assert "same text with another reference: 3 documents" in report.warnings()[0]

    path = saved(
        tmp_path / "b.jsonl", [ROWS[0] | {"id": 1}, ROWS[0] | {"id": 1, "highlights": "B."}]
    )
    study.import_corpus(workspace, path, "d", summary_column="")
    with pytest.raises(SumprogError, match="line 2: the id '1' already belongs"):
        study.import_corpus(workspace, path, "d", summary_column="highlights")
    assert [record["reference"] for record in study.export_corpus(workspace, "d")] == [[]]


def test_a_corpus_that_a_study_uses_stays_as_it_is(demo, tmp_path):
    path = saved(tmp_path / "a.jsonl", ROWS)
    study.import_corpus(demo, path, "demo", summary_column="")
    with pytest.raises(SumprogError, match="cannot be given references while a study uses it"):
        study.import_corpus(demo, path, "demo", summary_column="highlights")
