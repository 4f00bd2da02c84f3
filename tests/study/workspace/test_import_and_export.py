import csv
import io
import json

import pytest

import study
from engine import SumprogError, draw
from study.workspace.browsing import list_corpora, list_runs, read_run
from study.workspace.exporting import write_records
from tests.helpers import ARTICLE, AWKWARD


def saved(path, records, file_format="jsonl"):
    with path.open("w", encoding="utf-8", newline="") as file:
        write_records(records, file, file_format)
    return path


def test_the_authors_files_give_their_published_scores_and_every_program_draws(
    workspace, shared_data
):
    folder = shared_data / "sp_authors"
    study.import_corpus(workspace, [folder / "cnndm_dev_sample.tsv"], "authors")
    study.import_run(workspace, folder / "searched_sp.tsv", "authors", "theirs")
    scores = study.evaluate(workspace, "theirs")
    assert [round(scores[name], 2) for name in ("rouge1", "rouge2", "rougeL")] == [
        63.16,
        36.30,
        57.91,
    ]
    outputs = read_run(workspace, "theirs")
    assert len(outputs) == 10
    for output in outputs:
        svg = draw(output.program, output.document.sentences).decode()
        assert svg.count('class="node summary"') == len(output.summary)


def test_importing_twice_adds_nothing_and_empty_rows_are_reported(news, articles_file, tmp_path):
    more = saved(tmp_path / "more.jsonl", [{"text": " "}, {"text": "New."}])
    report = study.import_corpus(news, [articles_file, more, more], "news")
    assert (report.added, report.already_there) == (1, 4)
    assert report.skipped == [f"{more}, line 1"] * 2


def test_a_failed_import_changes_nothing(news, tmp_path):
    rows = [{"id": str(n), "text": "Fine."} for n in range(600)] + [{"id": "1", "text": "Clash."}]
    path = saved(tmp_path / "clash.jsonl", rows)
    for corpus in ("news", "fresh"):
        with pytest.raises(SumprogError, match="line 601: the id '1' already belongs"):
            study.import_corpus(news, [path], corpus)
    assert list_corpora(news) == {"news": 3}


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"id": "z", "summary": "x"}, "no document 'z'"),
        ({"summary": "x"}, "an id is needed"),
        ({"id": "a", "summary": "Another."}, "another summary"),
        ({"id": "b", "program": "[<D9>]"}, "only 4 sentences"),
        ({"id": "b", "program": "[compression(<D1>)]"}, "steps have no text"),
        ({"id": "b", "program": "[compression(<D1>)]", "steps": [{}]}, "no output for"),
    ],
)
def test_a_bad_run_is_refused_whole(news, tmp_path, row, message):
    path = saved(tmp_path / "run.jsonl", [{"id": "a", "summary": "Fine."}, row])
    with pytest.raises(SumprogError, match=f"line 2: .*{message}"):
        study.import_run(news, path, "news", "r")
    assert list_runs(news) == []


@pytest.mark.parametrize("file_format", ["jsonl", "csv"])
def test_exports_import_back_the_same(demo, tmp_path, file_format):
    corpus, run = (
        list(study.export_corpus(demo, "demo")),
        list(study.export_run(demo, "demo-search")),
    )
    study.import_corpus(demo, [saved(tmp_path / "corpus.jsonl", corpus)], "copy")
    study.import_run(
        demo, saved(tmp_path / f"run.{file_format}", run, file_format), "copy", "again"
    )
    assert list(study.export_corpus(demo, "copy")) == corpus
    assert list(study.export_run(demo, "again")) == run


def test_a_run_exports_the_documented_fields(news, tmp_path):
    row = {"id": "b", "program": "[ compression ( <S3> ) --> <I1> | <I1> --> Repairs. ] [ <S2> ]"}
    study.import_run(news, saved(tmp_path / "run.jsonl", [row]), "news", "r")
    [record] = study.export_run(news, "r")
    assert record["summary"] == ["Repairs.", ARTICLE.sentences[2]]
    assert record["program"] == "[compression(<D4>)] [<D3>]"
    assert record["steps"] == [
        {"module": "compression", "inputs": [ARTICLE.sentences[3]], "output": "Repairs."}
    ]


def test_text_stays_text_in_exports():
    record = {"id": "=1+1", "sentences": ["@home", AWKWARD], "score": -1.5}
    as_csv, as_json = io.StringIO(), io.StringIO()
    write_records([record], as_csv, "csv")
    write_records([record], as_json)
    assert list(csv.reader(io.StringIO(as_csv.getvalue())))[1] == [
        "'=1+1",
        f"'@home\n{AWKWARD}",
        "-1.5",
    ]
    assert json.loads(as_json.getvalue()) == record
