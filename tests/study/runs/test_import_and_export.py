import csv
import io
import json

import pytest

import study
from engine import SumprogError, draw
from study.runs.browsing import list_corpora, list_runs, read_run, run_info
from study.runs.exporting import write_records
from tests.helpers import ARTICLE, AWKWARD, sumprog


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
    assert report.skips == [f"{more}, line 1: it has no text."] * 2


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


def test_a_run_that_is_imported_as_documents_gets_a_hint(demo, tmp_path):
    path = saved(tmp_path / "run.csv", study.export_run(demo, "demo-lead"), "csv")
    with pytest.raises(SumprogError, match="looks like an exported run"):
        study.import_corpus(demo, path, "c")


def test_a_run_exports_the_documented_fields(news, tmp_path):
    row = {"id": "b", "program": "[ compression ( <S3> ) --> <I1> | <I1> --> Repairs. ] [ <S2> ]"}
    study.import_run(news, saved(tmp_path / "run.jsonl", [row]), "news", "r")
    [record] = study.export_run(news, "r")
    assert record["summary"] == ["Repairs.", ARTICLE.sentences[2]]
    assert record["program"] == "[compression(<D4>)] [<D3>]"
    assert record["steps"] == [
        {"module": "compression", "inputs": [ARTICLE.sentences[3]], "output": "Repairs."}
    ]


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@home", " =cmd", "\t1", "'=quoted"])
def test_formula_like_text_is_guarded_in_csv_and_nowhere_else(text):
    record = {"id": text, "sentences": [text, AWKWARD], "score": -1.5}
    as_csv, as_json = io.StringIO(), io.StringIO()
    write_records([record], as_csv, "csv")
    write_records([record], as_json)
    key, sentences, score = list(csv.reader(io.StringIO(as_csv.getvalue())))[1]
    assert (key, json.loads(sentences), score) == (f"'{text}", [text, AWKWARD], "-1.5")
    assert json.loads(as_json.getvalue()) == record


def test_guarded_ids_and_given_sentences_come_back_from_csv(workspace, tmp_path):
    records = [
        {"id": key, "sentences": ["=One. Two.", AWKWARD], "reference": ["-Three. Four."]}
        for key in ("=1+1", "'=1+1", "-7", "007")
    ]
    study.import_corpus(workspace, [saved(tmp_path / "a.csv", records, "csv")], "c")
    exported = [record | {"references": [record["reference"]]} for record in records]
    assert list(study.export_corpus(workspace, "c")) == exported


def summaries_of(workspace, run):
    return {record["id"]: record["summary"] for record in study.export_run(workspace, run)}


def test_system_columns_become_runs_and_a_second_import_adds_nothing(workspace, tmp_path):
    path = tmp_path / "a.csv"
    path.write_text(
        "id,article,highlights,Summary,GPT\n1,Hi there.,Hi.,Hi.,A. Bc. De.\n2,Bye.,,No.,\n"
    )
    systems = {"ours": "summary", "gpt": "gpt"}
    first, second = (study.import_corpus(workspace, [path], "c", systems=systems) for _ in "12")
    assert (first.runs, second.runs) == ({"ours": 2, "gpt": 1}, {"ours": 0, "gpt": 0})
    assert first.warnings() == [
        f"Skipped {path}, line 3, column gpt: it has no summary.",
        "No reference summary: 1 document.",
    ]
    assert summaries_of(workspace, "ours") == {"1": ["Hi."], "2": ["No."]}
    assert study.evaluate(workspace, "ours")["rouge1"] == 100
    with pytest.raises(SumprogError, match=r"no column 'bart'\. The columns are: id, article"):
        study.import_corpus(workspace, [path], "d", summary_column="", systems={"bart": "bart"})
    assert list(list_corpora(workspace)) == ["c"]


@pytest.mark.parametrize(
    ("files", "options"),
    [
        ({"a.csv": "Doc ID;Prediction\nc;Three.\na;One."}, {}),
        (
            {"a.json": '[{"id": "a", "by": {"x": "One."}}, {"id": "c", "by": {"x": "Three."}}]'},
            {"summary_column": "by.x"},
        ),
        ({"test.hypo": "One.\r\n\r\nThree.\r\n\r\n"}, {"in_order": True}),
        ({"a.txt": "One.", "c.txt": "Three."}, {}),
    ],
)
def test_a_systems_summaries_come_from_another_file(news, tmp_path, files, options):
    (folder := tmp_path / "system").mkdir()
    for name, content in files.items():
        (folder / name).write_text(content)
    study.import_run(news, folder if len(files) > 1 else folder / name, "news", "r", **options)
    assert summaries_of(news, "r") == {"a": ["One."], "c": ["Three."]}


def test_rows_with_no_id_are_matched_by_their_document_and_never_by_a_guess(workspace, tmp_path):
    rows = [{"text": "One.", "summary": "1.", "gpt": "Uno."}, {"text": "Two.", "gpt": "Dos."}]
    study.import_corpus(workspace, [saved(tmp_path / "a.jsonl", rows)], "c")
    backwards = saved(tmp_path / "b.jsonl", rows[::-1])
    study.import_run(workspace, backwards, "c", "r", summary_column="gpt")
    assert list(summaries_of(workspace, "r").values()) == [["Uno."], ["Dos."]]
    (tmp_path / "short.txt").write_text("Uno.")
    with pytest.raises(SumprogError, match="Cannot match 1 row in order to 2 documents"):
        study.import_run(workspace, tmp_path / "short.txt", "c", "s", in_order=True)


def test_a_russian_corpus_gets_a_warning_and_not_silent_zeros(workspace, tmp_path):
    path = tmp_path / "ru.csv"
    path.write_text(
        "text,summary,gpt\nМост закрыли на ремонт.,Мост закрыли.,Мост закрыли.", "utf-8"
    )
    imported = sumprog("import", path, "--corpus", "ru", "--system-column", "gpt")
    assert "Not in English: 1 document. ROUGE and the modules are English-only" in imported.stderr
    assert "English-only" in sumprog("evaluate", "ru-gpt").stderr
    assert "English-only" in run_info(workspace, "ru-gpt").corpus_note


def test_programs_with_no_step_text_are_executed_by_the_real_modules(news, tmp_path):
    path = tmp_path / "bare.jsonl"

    def imported(run, *rows):
        path.write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")
        study.import_run(news, path, "news", run, execute=True, in_order=True, limit=len(rows))
        return list(study.export_run(news, run))

    bare, copied = imported("bare", {"program": "[compression(<D1>)] []"}, {"program": "[<D2>]"})
    shorter, unsourced = bare["summary"]
    assert "bridge" in shorter and len(shorter) < len(ARTICLE.sentences[0]) and unsourced == ""
    assert copied["summary"] == [ARTICLE.sentences[1]]

    own = {"program": "[compression(<D1>)]", "steps": [{"module": "compression", "output": "Own."}]}
    mixed = imported("mixed", own, {"program": "[compression(<D1>)]"})
    assert [row["summary"] for row in mixed] == [["Own."], [shorter]]
    assert [bool(run.fingerprint) for run in list_runs(news)] == [True, False]
    with pytest.raises(SumprogError, match="line 1: Unknown module 'shout'"):
        imported("odd", {"program": "[shout(<D1>)]"})
