"""Runs that use an endpoint, against a scripted server on loopback."""

import json
import threading

import pytest

import study
import sumprog as api
from engine import SumprogError, format_program, load_module_set, parse_program, search_settings
from engine.search import sp_search
from engine.summarizers.catalog import summarizer_settings
from engine.summarizers.llm import program_in
from study.builder.playground import open_copy, open_pasted_text
from study.jobs.batch_jobs import start_summarizer
from study.jobs.model_jobs import retry_failed
from study.jobs.worker import Worker
from study.runs.searching import search_corpus
from study.runs.summarizing import summarize_corpus
from tests.chat_server import completion, editing, failure, module_set_file
from tests.helpers import ARTICLE, act, sumprog

KEY = "sk-made-up-4f9a"
ARITIES = {"compression": 1, "fusion": 2}
PROGRAM = "[compression(<D1>)] [fusion(<D2>, <D3>)]"


@pytest.fixture
def towns(workspace, tmp_path):
    rows = [
        {"id": f"t{n}", "sentences": [f"Town {n} shut its old iron bridge.", "It fell.", "Go."]}
        | {"reference": [f"Town {n} shut its old."]}
        for n in range(4)
    ]
    (path := tmp_path / "towns.jsonl").write_text("\n".join(map(json.dumps, rows)))
    study.import_corpus(workspace, [path], "towns")
    return workspace


@pytest.fixture
def modules(chat, tmp_path):
    return load_module_set(module_set_file(tmp_path, chat.url))


def writing(program):
    return lambda prompt: program if "Write a program" in prompt else editing(prompt)


def test_plain_summaries_resume_and_the_key_stays_out_of_everything(
    chat, towns, tmp_path, monkeypatch
):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    command = ["summarize", "towns", "--run", "r", "--system", "llm"]
    command += ["--endpoint", chat.url, "--model", "tiny"]
    chat.reply = lambda prompt: failure(400, f"Bad {KEY}") if "Town 2" in prompt else "Shut. Fell."
    first = sumprog(*command)
    assert f"This makes 4 requests to {chat.url}, up to 4 at a time." in first.stderr
    assert "Failed on 't2'" in first.stderr
    assert "3 of 4 documents" in first.stdout
    chat.reply = lambda _: "Later."
    assert "This makes 1 request to" in sumprog(*command).stderr
    rows = list(study.export_run(towns, "r"))
    assert [row["summary"] for row in rows][1:3] == [["Shut.", "Fell."], ["Later."]]
    assert (len(chat.requests), chat.keys) == (5, {f"Bearer {KEY}"})
    assert KEY not in first.stderr + first.stdout + json.dumps(rows)
    assert not any(KEY.encode() in f.read_bytes() for f in tmp_path.rglob("*") if f.is_file())


def test_documents_are_summarized_side_by_side(chat, towns):
    four = threading.Barrier(4, timeout=60)
    chat.reply = lambda _: f"Number {four.wait()}."
    settings = summarizer_settings("llm", endpoint=chat.url, model="tiny")
    assert summarize_corpus(towns, "towns", "r", settings).done == 4


def test_a_step_that_fails_does_not_cost_its_program_again(chat, towns, modules):
    settings = summarizer_settings("llm-program", endpoint=chat.url, model="tiny")
    cut = completion("Town 1", "length")
    chat.reply = lambda p: cut if 'sentence: "Town 1' in p else writing(PROGRAM)(p)
    result = summarize_corpus(towns, "towns", "r", settings, modules=modules)
    assert (result.done, [*result.failures]) == (3, ["t1"])
    chat.reply, chat.requests = writing(PROGRAM), []
    assert summarize_corpus(towns, "towns", "r", settings, modules=modules).done == 4
    assert chat.prompts == ['Shorten this sentence: "Town 1 shut its old iron bridge."']
    row = list(study.export_run(towns, "r"))[1]
    assert (row["program"], row["summary"]) == (
        PROGRAM,
        ["Town 1 shut its old.", "It fell and Go."],
    )


def test_a_wrong_program_gets_one_correction_and_is_never_replaced(chat, towns, modules):
    settings = summarizer_settings("llm-program", endpoint=chat.url, model="tiny")
    chat.reply = lambda _: "[<D9>]"
    result = summarize_corpus(towns, "towns", "r", settings, modules=modules, limit=1)
    assert "wrote no program in 2 tries" in result.failures["t0"]
    assert "The document has only 3 sentences" in chat.prompts[1]
    chat.reply = lambda prompt: "[<D2>]" if "cannot be used" in prompt else "[<D9>]"
    summarize_corpus(towns, "towns", "r", settings, modules=modules, limit=1)
    assert [row["summary"] for row in study.export_run(towns, "r")] == [["It fell."]]


@pytest.mark.parametrize(
    "reply",
    [
        PROGRAM,
        f"Here it is:\n```\n{PROGRAM}\n```\nI hope that helps.",
        "1. [Compression(D1)]\n2. [fusion(D2, D3)]",
        "S1 = [compression(<D1>)],\nS2 = [fusion(<D2>, <D3>)].",
    ],
)
def test_a_program_is_found_in_a_chatty_reply(reply):
    assert format_program(program_in(reply, ARITIES, 3)) == PROGRAM


@pytest.mark.parametrize(
    "reply", ["The bridge fell.", "[]", "[fusion(<D1>)]", "[magic(<D1>)]", "[<D4>]", "[<D1>"]
)
def test_a_reply_outside_the_grammar_is_no_program(reply):
    with pytest.raises(SumprogError):
        program_in(reply, ARITIES, 3)


def test_a_search_keeps_to_its_announced_count_and_a_second_is_free(chat, towns, modules, caplog):
    settings = search_settings("paper", queue_size=3)
    assert search_corpus(towns, "towns", "one", settings, modules).done == 4
    assert f"This makes at most 24 requests to {chat.url}" in caplog.text
    assert 0 < (paid := len(chat.requests)) <= 24
    search_corpus(towns, "towns", "two", settings, modules)
    assert len(chat.requests) == paid
    assert {row["program"] for row in study.export_run(towns, "two")} == {"[compression(<D1>)]"}
    with pytest.raises(SumprogError, match="would pay for steps twice"):
        search_corpus(towns, "towns", "three", settings, modules, ray="local")


def test_the_check_of_steps_applies(chat, towns, modules, monkeypatch):
    monkeypatch.setattr(sp_search, "load_judge", lambda **_: lambda pairs: [0.0] * len(pairs))
    search_corpus(towns, "towns", "r", search_settings("paper", check_steps=True), modules, limit=1)
    assert [row["program"] for row in study.export_run(towns, "r")] == ["[<D1>]"]


def test_the_worker_reports_a_failed_step_and_writes_it_later(chat, towns, modules):
    search_corpus(towns, "towns", "r", search_settings("paper", max_height=0), modules, limit=1)
    opened = open_copy(towns, ARTICLE, parse_program("[<D1>]"), modules.fingerprint)
    builder, worker = open_pasted_text(towns, opened["sketch"]).builder, Worker(towns)
    act(builder, "toggle D1", "module compression")

    def outputs():
        builder.outputs(builder.record().draft)
        worker.do_next_job()
        return builder.outputs(builder.record().draft)

    chat.reply = lambda _: completion("")
    assert "was empty" in outputs().error
    chat.reply = editing
    retry_failed(towns)
    assert outputs().program.trees[0].text == "The Tolby bridge, which was."


def test_no_page_and_no_default_names_an_endpoint(towns):
    with pytest.raises(SumprogError, match="needs --endpoint URL and --model NAME"):
        start_summarizer(towns, "towns", "r", "llm")


def test_a_notebook_can_use_an_endpoint(chat):
    chat.reply = lambda _: "It closed."
    summary = api.summarize(" ".join(ARTICLE.sentences), "llm", endpoint=chat.url, model="tiny")
    assert list(summary.sentences) == ["It closed."]
