"""A report says what happened, and what is still to come, in every format."""

import csv
import io
import json
import re
from html import unescape

import pytest

import study
from engine.metrics.tables import escape_latex
from study.core.reporting.formats import FORMATS, as_csv
from study.core.reporting.raters import describe_coverage
from study.kinds.faithfulness.adjudication import adjudicate, disputes
from study.runs.exporting import records_as_text
from study.service import participants as people
from study.service.exports import TABLES
from study.service.lifecycle import set_state
from study.service.study_report import build_report
from tests.study.small_studies import board, exported, output_of, qa_study, rating, rating_study
from tests.study.taking_part import SKIP, first_item, join, take_part


def read(workspace, *answers):
    for given in answers:
        take_part(workspace, join(workspace, "s"), lambda _, given=given: {"q1": given})


def grade(workspace, score="1"):
    take_part(workspace, join(workspace, "s", grader=True), lambda _: {"grade": score})


def csv_rows(workspace):
    return list(csv.reader(io.StringIO(as_csv(build_report(workspace, "s")))))


def test_every_format_has_every_warning_and_each_caption_says_what_is_not_final(workspace):
    qa_study(workspace, 2)
    read(workspace, "a footbridge", "I cannot tell", "a pub")
    report = build_report(workspace, "s")
    caveat = "Not final: 2 of 6 answers ungraded; the study is 75% full, and is not closed."
    assert (report.warnings[0], len(report.warnings)) == (caveat, 4)
    for ending, write in FORMATS.items():
        written = " ".join(unescape(write(report)).split())
        as_written = escape_latex if ending == "tex" else str
        assert all(as_written(warning) in written for warning in report.warnings), ending
    captions = re.findall(r"\\caption\{(.*)", FORMATS["tex"](report))
    assert [escape_latex(caveat) in caption for caption in captions] == [True, True, False]
    assert any(row[0] == "Captions" and caveat in row[3] for row in csv_rows(workspace))

    grade(workspace)
    set_state(workspace, "s", "closed")
    report = build_report(workspace, "s")
    assert report.figures["final"]
    assert report.warnings[0] == "The study is closed short of its plan: it is 75% full."
    assert "Not final" not in FORMATS["tex"](report)


def test_a_full_study_is_final_once_nobody_is_working(workspace):
    rating_study(workspace, 1, people_per_item=1)
    assert not study.study_report(workspace, "s")["final"]
    take_part(workspace, join(workspace, "s"))
    assert study.study_report(workspace, "s")["final"]


def test_the_methods_count_the_graders_who_graded_and_the_people_who_started(workspace):
    qa_study(workspace, 1, graders_per_answer=2)
    for label, remove in [("P1", people.erase), ("P2", people.release)]:
        join(workspace, "s")
        remove(workspace, "s", label)
    join(workspace, "s")
    people.exclude(workspace, "s", "P3", "never came")
    read(workspace, "a pub", "a school", "a shop")
    grade(workspace)
    people.erase(workspace, "s", "P6")
    report = study.study_report(workspace, "s")
    for told in (
        "3 people started (2 finished, 1 erased)",
        "2 people gave 2 answers: 2 texts had 1 reader.",
        "a plan of 2 grades each. 1 grader took part: 2 distinct answers had 1 grade.",
    ):
        assert told in report["methods"]
    assert "2 distinct answers with fewer grades than planned" in report["warnings"][0]
    assert report["exclusions"] == [{"participant": "P3", "reason": "never came"}]


@pytest.mark.parametrize(
    ("sizes", "told"),
    [
        ([0, 0], "2 steps had no rating"),
        ([2, 0, 1, 2], "2 steps had 2 ratings, 1 had 1 rating and 1 had none"),
        ([1, 2, 3, 4, 9, 0], "5 steps had 1 to 9 ratings and 1 had none"),
    ],
)
def test_coverage_is_told_in_a_few_words(sizes, told):
    assert describe_coverage(sizes, "step", "rating") == told


def test_a_ruling_outlives_an_exclusion_with_a_warning_and_can_be_changed(workspace):
    def settled():
        report = study.study_report(workspace, "s")
        cell = report["producers"]["s-run"]["modules"]["fusion"]["non_factual"]
        return cell["settled_marked"], any("Ruled on before" in w for w in report["warnings"])

    rating_study(workspace, 1)
    for doubted in ("joined 0", None):
        take_part(
            workspace,
            join(workspace, "s"),
            lambda s, d=doubted: rating(facts="non_factual" if output_of(s) == d else "factual"),
        )
    [step] = disputes(workspace, "s")
    assert "Awaiting a ruling: 1 step" in str(study.study_report(workspace, "s")["warnings"])
    adjudicate(workspace, "s", step.item_id, {"non_factual": True})
    assert settled() == (1, False)
    people.exclude(workspace, "s", "P1", "too fast")
    assert settled() == (1, True)
    adjudicate(workspace, "s", step.item_id, {"non_factual": False})
    assert settled() == (0, False)


def test_an_excluded_graders_grades_stay_in_the_exports_and_in_no_score(workspace):
    qa_study(workspace, 1, graders_per_answer=2)
    read(workspace, "a pub")
    grade(workspace, "1")
    grade(workspace, "0")
    people.exclude(workspace, "s", "G2", "careless")
    [row] = exported(workspace)
    assert (row["grade_G2"], row["grade_G3"], row["score"]) == (1, 0, 0)
    assert (row["excluded_graders"], board(workspace)["G2"].done) == (["G2"], 1)


def test_a_csv_report_gives_the_ends_of_intervals_as_numbers_and_reasons_as_typed(workspace):
    qa_study(workspace, 4)
    read(workspace, "a footbridge", "I cannot tell", "a footbridge", "I cannot tell")
    join(workspace, "s")
    people.exclude(workspace, "s", "P5", "007")
    rows = csv_rows(workspace)
    [found] = study.study_report(workspace, "s")["conditions"]["unbounded"]["differences"]
    cells = {column: value for table, _, column, value in rows if table.startswith("Differences")}
    assert found["difference"]["low"] < 0
    for end in ("low", "high"):
        assert float(cells[f"95% interval, {end}"]) == round(found["difference"][end], 2)
    assert not any(cell.startswith("'") for row in rows for cell in row)
    assert ["Exclusions", "P5", "Reason", "007"] in rows


@pytest.mark.parametrize("kind", ["simulation", "faithfulness", "qa", "annotation"])
def test_a_table_has_the_same_header_with_no_rows_as_with_some(demo, kind):
    def lines(table):
        return records_as_text(study.export_study(demo, name, table), "csv").splitlines()

    name = f"demo-{kind}"
    empty = {table: lines(table) for table in TABLES}
    assert [len(empty[table]) for table in ("answers", "participants", "workers")] == [1] * 3
    people.set_open_link(demo, name, wanted=True)
    token = people.open_link(demo, name, "").partition("=")[2]
    take_part(demo, people.participant_with(demo, token, "w1"))
    for table in TABLES:
        header, *rows = lines(table)
        assert rows and header == empty[table][0]


def test_someone_who_skips_everything_is_marked_wherever_they_are_listed(workspace):
    rating_study(workspace, open_link=True)
    token = people.open_link(workspace, "s", "").partition("=")[2]
    take_part(workspace, people.participant_with(workspace, token, "w1"), lambda _: SKIP)
    for skips in (3, 1):
        answers = iter([SKIP] * skips)
        take_part(workspace, join(workspace, "s"), lambda _, a=answers: next(a, rating()))
    first_item(workspace, join(workspace, "s"))
    assert [person.standing for person in board(workspace).values()] == [
        "finished, answered nothing",
        "finished, skipped most items",
        "finished",
        "active",
    ]
    [paid] = exported(workspace, "workers")
    assert (paid["done"], paid["skipped"], paid["flag"]) == (4, 4, "answered nothing")
    warnings = json.dumps(study.study_report(workspace, "s")["warnings"])
    assert "Answered nothing and still included: P1." in warnings


def test_past_six_raters_kappa_is_summarised_and_names_the_odd_one_out(workspace):
    rating_study(workspace, 1, people_per_item=7)
    for doubted in ["joined 0"] * 6 + ["short 0"]:
        take_part(
            workspace,
            join(workspace, "s"),
            lambda s, d=doubted: rating(facts="non_factual" if output_of(s) == d else "factual"),
        )
    tables = {section.title: section.table for section in build_report(workspace, "s").sections}
    assert "Agreement of each pair: s-run" not in tables
    # Each of the six matches 10 of the 12 ratings by others, where chance gives 6.
    summary = ["Non-factual", "7", "0.67", "0.67", "-1.00", "P7"]
    assert tables["Agreement of each rater: s-run"].rows == [summary]
