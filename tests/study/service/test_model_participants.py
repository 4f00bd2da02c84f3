"""A model as a participant, against a scripted server on loopback."""

import json
import re

import pytest

import study
from engine import SumprogError, load_module_set
from engine.summarizers.catalog import summarizer_settings
from study.core.reporting.formats import FORMATS
from study.core.screens import Form, Option, Question
from study.kinds.faithfulness.adjudication import steps_rated_in
from study.runs.summarizing import summarize_corpus
from study.service import lifecycle, participants
from study.service.models.copies import ModelSettings
from study.service.models.reading import values_in
from study.service.models.simulating import simulate
from study.service.study_report import build_report
from tests.chat_server import completion, editing, failure, module_set_file
from tests.helpers import sumprog
from tests.study.runs.made_up import add_run
from tests.study.small_studies import (
    SHORT,
    annotation_study,
    board,
    document,
    exported,
    output_of,
    qa_study,
    rating,
    rating_study,
)
from tests.study.taking_part import join, take_part

COPY = "s-by-tiny"
PROGRAM = "[fusion(compression(<D1>), <D2>)]"


@pytest.fixture
def tiny(chat):
    return ModelSettings(endpoint=chat.url, model="tiny")


def last_screen(prompt):
    return prompt.rpartition("\n# ")[2]


def rater(prompt):
    """Call every step a factual compression, and pass the checks."""
    if wanted := re.search("choose “(\\w+)”", last_screen(prompt)):
        return wanted[1]
    return "1: Compression\n2: Factual"


@pytest.fixture
def simulation(chat, workspace, tmp_path):
    """A study of a run whose programs and steps the scripted server wrote too."""
    add_run(workspace, "plain", {document(n): ["A summary."] for n in range(6)})
    chat.reply = lambda prompt: PROGRAM if "Write a program" in prompt else editing(prompt)
    settings = summarizer_settings("llm-program", endpoint=chat.url, model="tiny")
    modules = load_module_set(module_set_file(tmp_path, chat.url))
    summarize_corpus(workspace, "corpus", "run", settings, modules=modules)
    chat.requests = []
    sizes = {"name": "s", "run": "run", "training_documents": 2, "test_documents": 2}
    return lambda **more: study.create_study(workspace, SHORT | sizes | more)


def learner(prompt):
    """Copy a sentence, until an example shows a program."""
    if not prompt.startswith("# "):
        return editing(prompt)
    shown = re.search("The model's program: (.*)", prompt)
    return shown[1] if shown else "[<D2>]"


def test_a_model_rates_apart_from_people_and_is_compared_with_them(chat, workspace):
    rating_study(workspace, people_per_item=2, attention_checks=1)
    take_part(workspace, join(workspace, "s"), lambda _: rating("compression"))
    before = exported(workspace)
    chat.reply = rater
    done = sumprog("study", "simulate", "s", "--endpoint", chat.url, "--model", "org/tiny")
    assert f"at most 5 requests to {chat.url}" in done.stderr
    assert len(chat.requests) == 5
    assert "M1\tfinished\t4 of 4 items, 0 skipped" in done.stdout
    assert (exported(workspace), [*board(workspace)]) == (before, ["P1"])
    assert {rater for step in steps_rated_in(workspace, "s-run") for rater in step.ratings} == {
        "P1"
    }

    def second(screen):
        return rating("compression" if "short" in output_of(screen) else "fusion")

    assert len(take_part(workspace, join(workspace, "s"), second)) == 9  # The place was still free.
    [model] = study.study_report(workspace, "s")["models"]
    assert (model["study"], model["model"]) == (COPY, "org/tiny")
    assert model["agreement"]["Compression"] == {
        "items": 4,
        "model_with_people": {"pairs": 8, "mean": 0.75, "kappa": 0.0},
        "among_people": {"pairs": 4, "mean": 0.5, "kappa": 0.0},
    }
    assert study.study_report(workspace, COPY)["models"] == [model]


def test_every_table_and_export_of_a_copy_says_whose_answers_it_has(chat, workspace, tiny):
    rating_study(workspace)
    chat.reply = rater
    simulate(workspace, "s", tiny)
    for table in ("answers", "participants", "log"):
        rows = exported(workspace, table, COPY)
        assert {row["model"] for row in rows} == {"tiny"}
        assert {row["participant"] for row in rows} - {None} == {"M1"}
    report = build_report(workspace, COPY)
    for write in FORMATS.values():
        assert "Answers of the model tiny, not of people" in write(report)
    assert all("model" in section.caption for section in report.sections)
    assert "No person took part" in report.methods
    assert "consented" not in report.methods


def test_no_person_can_enter_a_copy(chat, workspace, tiny):
    protocol = rating_study(workspace, open_link=True)
    chat.reply = rater
    simulate(workspace, "s", tiny)
    assert participants.open_link(workspace, COPY, "") is None
    assert board(workspace, COPY)["M1"].link("") == ""
    for refused in (
        lambda: participants.add_participants(workspace, COPY),
        lambda: participants.set_open_link(workspace, COPY, wanted=True),
        lambda: participants.reissue_link(workspace, COPY, "M1"),
        lambda: lifecycle.revise_study(workspace, protocol | {"name": COPY}),
        lambda: simulate(workspace, COPY, tiny),
    ):
        with pytest.raises(SumprogError, match="a model's"):
            refused()


def test_a_pilot_freezes_nothing_and_a_revised_study_gets_a_new_copy(chat, workspace, tiny):
    protocol = rating_study(workspace)
    chat.reply = rater
    simulate(workspace, "s", tiny)
    lifecycle.revise_study(workspace, protocol | {"instructions": "Rate with care."})
    assert study.study_report(workspace, "s")["models"] == []
    assert simulate(workspace, "s", tiny).study == f"{COPY}-2"
    assert "Rate with care." in chat.prompts[-1]


def test_a_model_sees_only_what_its_phase_and_arm_allow(chat, workspace, simulation, tiny):
    simulation(preset="controlled")
    chat.reply = learner
    simulate(workspace, "s", tiny, participants=4)
    asked = [prompt for prompt in chat.prompts if prompt.startswith("# ")]
    before = [prompt for prompt in asked if last_screen(prompt).startswith("Before")]
    after = [prompt for prompt in asked if last_screen(prompt).startswith("After")]
    assert [prompt.count("Article:") for prompt in before + after] == [1] * 8 + [3] * 8
    assert not any(PROGRAM in prompt for prompt in before)
    assert sorted(prompt.count(PROGRAM) for prompt in after) == [0] * 4 + [2] * 4
    report = study.study_report(workspace, COPY)
    assert (report["answers"], report["pending"]) == (16, 0)
    assert report["baselines"]["random"] is not None
    arms = report["metrics"]["exact_match"]["arms"]
    assert (arms["programs"]["gain"]["mean"], arms["control"]["gain"]["mean"]) == (100, 0)


def test_a_stopped_model_resumes_with_the_same_context(chat, workspace, simulation, tiny, caplog):
    simulation(tutorial=True)

    def reply(prompt):
        if last_screen(prompt).startswith("Practice"):
            return "[compression(<D1>)] [fusion(<D2>, <D3>)]"
        return failure(400) if "After training · 2" in prompt else learner(prompt)

    chat.reply = reply
    assert "400" in simulate(workspace, "s", tiny).failures["M1"]
    assert "at most 5 requests" in caplog.text
    [stopped_at] = [prompt for prompt in chat.prompts if "After training · 2" in prompt]
    assert "# Well done" in stopped_at
    chat.reply, chat.requests = learner, []
    assert simulate(workspace, "s", tiny).failures == {}
    assert "at most 1 request to" in caplog.text
    assert [prompt for prompt in chat.prompts if prompt.startswith("# ")] == [stopped_at]
    take_part(workspace, join(workspace, "s"), lambda _: ["toggle D2", "use"])
    agreed = study.study_report(workspace, "s")["models"][0]["agreement"]
    leaves = [agreed[f"Leaf F1, {phase} training"] for phase in ("before", "after")]
    assert [each["model_with_people"]["mean"] for each in leaves] == [1, pytest.approx(2 / 3)]


def test_an_unusable_reply_is_a_skip_and_never_an_answer(chat, workspace, tiny):
    rating_study(workspace, programs=1, tutorial=True, attention_checks=1)
    chat.reply = lambda prompt: completion("1: Fu", "length") if "joined" in prompt else "Lovely."
    simulate(workspace, "s", tiny)
    rows = sorted(exported(workspace, name=COPY), key=lambda row: row["output"])
    assert [row["non_factual"] for row in rows] == [None, None]
    assert "cut off" in rows[0]["skip_reason"]
    assert "Question 1 has no answer" in rows[1]["skip_reason"]
    assert board(workspace, COPY)["M1"].attention_failures == 1
    logged = [json.loads(row["detail"]).get("reply") for row in exported(workspace, "log", COPY)]
    assert "Lovely." in logged


@pytest.mark.parametrize("reply", ["Two", "I do not know."])
def test_a_model_can_fail_the_check_as_a_person_can(chat, workspace, tiny, reply):
    check = {"question": "How many?", "options": ["One", "Two"], "answer": "One"}
    rating_study(workspace, comprehension=[check])
    chat.reply = lambda _: reply
    simulate(workspace, "s", tiny)
    assert (board(workspace, COPY)["M1"].status, len(chat.requests)) == ("screened out", 2)


def test_a_model_answers_questions_from_the_summary_alone(chat, workspace, tiny):
    qa_study(workspace, documents=2, people_per_item=1, no_summary=False, conditions=["unbounded"])
    chat.reply = lambda prompt: "1: a footbridge" if "Repairs" in prompt else "i cannot tell."
    simulate(workspace, "s", tiny, participants=2)
    assert not any(re.search("footbridge|telling|silent", prompt) for prompt in chat.prompts)
    systems = study.study_report(workspace, COPY)["conditions"]["unbounded"]["systems"]
    assert [systems[name]["score"]["mean"] for name in ("telling", "silent")] == [100, 0]
    for _ in range(2):
        take_part(workspace, join(workspace, "s"), lambda _: {"q1": "A footbridge."})
    agreed = study.study_report(workspace, "s")["models"][0]["agreement"]
    assert [each["model_with_people"]["mean"] for each in agreed.values()] == [0.5] * 3
    assert take_part(workspace, join(workspace, COPY, grader=True))[-1].title == "Nothing to grade"


def test_a_model_cannot_take_an_annotation_study(chat, workspace, tiny):
    annotation_study(workspace, 2)
    with pytest.raises(SumprogError, match="simulation, faithfulness, qa"):
        simulate(workspace, "s", tiny)
    assert [info.name for info in lifecycle.list_studies(workspace)] == ["s"]


DONE = Question("done", "many", "What was done?", (Option("c", "Cut"), Option("j", "Join")), False)
FACTS = Question("facts", "one", "Is it?", (Option("f", "Factual"), Option("n", "Non-factual")))
FORM = Form("", questions=(DONE, FACTS))


@pytest.mark.parametrize(
    ("reply", "done", "facts"),
    [
        ("1: Cut, Join\n2: Non-factual", ["c", "j"], "n"),
        ("cut and join\nfactual.", ["c", "j"], "f"),
        ("**1:** none\n**2:** Factual (all of it)", [], "f"),
        ("Question 1: What was done?\n- Cut\n- Join\n\nQuestion 2: Factual", ["c", "j"], "f"),
        ("1. Join (both, in short)\n2. Non-factual - it adds a day\n\nDone!", ["j"], "n"),
    ],
)
def test_answers_are_read_in_the_forms_that_models_use(reply, done, facts):
    assert values_in(reply, FORM) == {"done": done, "facts": facts}


@pytest.mark.parametrize(
    "reply",
    [
        "1: Cut\n2: not factual",
        "1: Cut\n2: Factual, Non-factual",
        "1: Cut\n2:\n- Factual\n- Non-factual",
        "1: no Join\n2: Factual",
        "1: your answer\n2: your answer",
        "1: Cut\n2: Factual\n2: Non-factual",
        "2: Factual",
        "Factual",
    ],
)
def test_an_unclear_answer_is_not_guessed_at(reply):
    with pytest.raises(SumprogError, match=r"Question \d"):
        values_in(reply, FORM)
