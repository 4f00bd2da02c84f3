from collections import Counter

import numpy as np
import pytest
from statsmodels.stats.multicomp import pairwise_tukeyhsd
from statsmodels.stats.oneway import anova_oneway

import study
from engine import SumprogError
from study.kinds.qa.questions import import_questions, read_questions, write_questions
from study.service import journey
from study.service.lifecycle import plan_study
from study.service.progress import study_progress
from tests.study.small_studies import exported, qa_study
from tests.study.taking_part import join, plain_answer, take_part

GRADES = {"the bridge": "1", "something old": "0.5", "a school": "0"}


def read(workspace, from_telling, from_silent, from_nothing="I cannot tell"):
    def answer(screen):
        if not screen.cards:
            return {"q1": from_nothing}
        return {"q1": from_telling if "bridge" in screen.cards[0].text else from_silent}

    return take_part(workspace, join(workspace, "s"), answer)


def grade(workspace, grades=GRADES):
    grader = join(workspace, "s", grader=True)
    return grader, take_part(workspace, grader, lambda s: {"grade": grades[s.cards[2].text]})


def test_every_summary_gets_its_people_and_nobody_sees_a_document_twice(workspace):
    qa_study(workspace, 5, conditions=["bounded", "unbounded"], no_summary=True, people_per_item=1)
    assert "at least 5 people" in study_progress(workspace, "s").text
    for _ in range(5):
        read(workspace, "a", "b")
    rows = exported(workspace)
    assert len({(row["participant"], row["id"]) for row in rows}) == len(rows) == 25
    assert len({(row["id"], row["system"], row["condition"]) for row in rows}) == 25
    assert len({(row["system"], row["condition"]) for row in rows[:5]}) == 5
    shown = {row["condition"]: row["summary"] for row in rows if row["system"] == "telling"}
    assert {name: len(" ".join(text).split()) for name, text in shown.items()} == {
        "bounded": 5,
        "unbounded": 10,
    }


def test_the_report_matches_statsmodels_and_values_worked_out_by_hand(workspace):
    qa_study(workspace, 3, no_summary=True, people_per_item=1)
    read(workspace, "A footbridge.", "I cannot tell")
    read(workspace, "the bridge", "something old", "a school")
    read(workspace, "something old", "a school")
    ungraded = sum(row["answer"] in GRADES for row in exported(workspace))
    assert study.study_report(workspace, "s")["pending"] == ungraded > 0
    grade(workspace)
    report, rows = study.study_report(workspace, "s"), exported(workspace)
    assert Counter(row["system"] for row in rows) == {"telling": 3, "silent": 3, "no summary": 3}
    points = {"A footbridge.": 100, "the bridge": 100, "something old": 50}
    scores, systems = [points.get(r["answer"], 0) for r in rows], [r["system"] for r in rows]
    found = report["conditions"]["unbounded"]
    for name, figures in found["systems"].items():
        own = [score for score, system in zip(scores, systems, strict=True) if system == name]
        assert figures["score"]["mean"] == pytest.approx(sum(own) / 3)
    telling = found["systems"]["telling"]
    assert (report["pending"], telling["rank"], telling["words"]) == (0, 1, 10)
    assert telling["rouge"]["rouge1"] == pytest.approx(100 * 2 * 4 / (10 + 5))
    anova = anova_oneway(np.array(scores), np.array(systems), use_var="equal")
    assert (found["anova"]["f"], found["anova"]["p"]) == pytest.approx(
        (anova.statistic, anova.pvalue)
    )
    assert sorted(difference["tukey_p"] for difference in found["differences"]) == pytest.approx(
        sorted(pairwise_tukeyhsd(scores, systems).pvalues), abs=1e-4
    )


def test_a_study_too_small_to_resample_gives_its_means(workspace):
    qa_study(workspace, 2, no_summary=True, people_per_item=1)
    for answer in ("a footbridge", "I cannot tell", "a footbridge"):
        read(workspace, answer, "I cannot tell")
    differences = study.study_report(workspace, "s")["conditions"]["unbounded"]["differences"]
    assert [difference["difference"]["p"] for difference in differences] == [None] * 3


def test_a_grader_sees_no_system_and_grades_equal_answers_once(workspace):
    qa_study(workspace, 1)
    for answer in ("the bridge", "The  bridge.", "I cannot tell"):
        read(workspace, answer, answer)
    grader, seen = grade(workspace, {"the bridge": "1", "The  bridge.": "1"})
    assert [screen.title for screen in seen] == ["Grading · 1 to go", "Nothing to grade"]
    assert not any(
        word in repr(seen) for word in ("telling", "silent", "P1", "Repairs", "Nothing h")
    )
    assert [row["score"] for row in exported(workspace)] == [1, 1, 0]
    [take_back] = seen[-1].commands
    journey.command(workspace, grader, seen[-1].key, take_back.kind, take_back.target)
    assert journey.current_screen(workspace, grader) == seen[0]
    assert [row["score"] for row in exported(workspace)] == [None, None, 0]


def test_a_different_grade_from_a_stale_tab_is_reported_and_a_repeated_one_is_not(workspace):
    qa_study(workspace, 1)
    read(workspace, "the bridge", "the bridge")
    grader = join(workspace, "s", grader=True)
    key = journey.current_screen(workspace, grader).key
    kept = [journey.respond(workspace, grader, key, {"grade": grade}) for grade in ("1", "1", "0")]
    assert kept == [True, True, False]


def test_a_stale_tab_keeps_its_comment_once_and_is_told_that_its_skip_came_too_late(workspace):
    qa_study(workspace, 2)
    person = join(workspace, "s")
    while not (screen := journey.current_screen(workspace, person)).is_item:
        journey.respond(workspace, person, screen.key, plain_answer(screen))
    journey.respond(workspace, person, screen.key, {"q1": "the bridge"})
    assert not journey.skip(workspace, person, screen.key, "Too hard")
    for _ in range(2):
        assert journey.comment(workspace, person, screen.key, "Odd.\n\nVery odd.")
    [row] = exported(workspace)
    assert (row["comment"], row["skip_reason"]) == ("Odd.\n\nVery odd.", None)


def test_two_graders_are_averaged_and_compared(workspace):
    qa_study(workspace, 1, graders_per_answer=2)
    read(workspace, "the bridge", "the bridge")
    read(workspace, "a school", "a school")
    grade(workspace)
    grade(workspace, GRADES | {"the bridge": "0.5"})
    assert [row["score"] for row in exported(workspace)] == [0.75, 0]
    assert study.study_report(workspace, "s")["grader_agreement"]["raw"] == 0.5
    assert len(grade(workspace)[1]) == 1


def test_questions_are_read_from_a_spreadsheets_csv_and_added_once(workspace, tmp_path):
    qa_study(workspace, 1)
    path = tmp_path / "q.csv"
    path.write_bytes('\ufeffID;Question;Answer\r\nd0;"Who; and\nwhy?";Müller\r\n'.encode())
    assert [import_questions(workspace, path, "corpus").added for _ in range(2)] == [1, 0]
    assert read_questions(workspace, "corpus")["d0"][1] == ("Who; and why?", "Müller")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("id,question,answer\nd0,New?,yes\nd7,Why?,no", "line 3.*no document 'd7'"),
        ("id,question\nd0,Why?", "a question and an answer are needed"),
        ("id,question,answer\nd0,Why?,", "needs its text and an answer"),
        ("id,question,answer\nd0,What did town 0 shut?,a pub", "already has another answer"),
    ],
)
def test_a_wrong_file_of_questions_adds_none(workspace, tmp_path, rows, message):
    qa_study(workspace, 1)
    (tmp_path / "q.csv").write_text(rows, encoding="utf-8")
    with pytest.raises(SumprogError, match=message):
        import_questions(workspace, tmp_path / "q.csv", "corpus")
    assert len(read_questions(workspace, "corpus")["d0"]) == 1


def test_a_reworded_question_keeps_its_place_and_the_others_their_source(workspace):
    qa_study(workspace, 1)
    write_questions(workspace, "corpus", "d0", [("Who?", "a"), ("When?", "b")], "from a paper")
    write_questions(workspace, "corpus", "d0", [("Whom?", "a"), ("When?", "b")], "ours")
    with pytest.raises(SumprogError, match="needs its text and an answer"):
        write_questions(workspace, "corpus", "d0", [("Why?", "")])
    [item] = plan_study(workspace, {"name": "t", "kind": "qa", "runs": ["telling"]}).items
    asked = [(question["question"], question["source"]) for question in item.content["questions"]]
    assert asked == [("Whom?", "ours"), ("When?", "from a paper")]
