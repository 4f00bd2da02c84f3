"""A real model behind a real server. It is too small to be good, so little is asked of it."""

import json
import subprocess
import sys

import pytest

import study
from engine import Executor, load_module_set, load_modules
from engine.modules.backends.endpoint import Endpoint, UnusableReply
from engine.modules.interface import Request
from tests.chat_server import module_set_file
from tests.helpers import ARTICLE, sumprog
from tests.rig.server import free_port, wait_for_port
from tests.study.small_studies import board, exported, qa_study

pytestmark = pytest.mark.extra
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(scope="module")
def url():
    pytest.importorskip("fastapi", reason="needs requirements-extras.txt")
    port = free_port()
    command = [sys.executable, "-m", "transformers.cli.transformers", "serve", MODEL]
    flags = ["--host", "127.0.0.1", "--port", str(port), "--device", "cpu", "--dtype", "float32"]
    with subprocess.Popen([*command, *flags]) as process:
        try:
            wait_for_port(port, process)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.terminate()


@pytest.fixture(autouse=True)
def no_key(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)


def test_a_module_writes_a_step(url, tmp_path):
    modules = load_modules(load_module_set(module_set_file(tmp_path, url, MODEL)))
    step = Request("compression", ARTICLE.sentences[:1])
    [made] = Executor(modules).candidates([step])[step]
    assert "Tolby" in made.text


def test_a_reply_that_the_server_cuts_off_is_a_failure(url):
    asked = [{"role": "user", "content": "Tell me a long story about a bridge."}]
    with pytest.raises(UnusableReply, match="cut off"):
        Endpoint(url, MODEL).ask(asked, 8, 0)


def test_a_summary_is_of_its_document(url, news):
    flags = ["--system", "llm", "--endpoint", url, "--model", MODEL, "--limit", 1]
    done = sumprog("summarize", "news", "--run", "r", *flags)
    assert done.returncode == 0, done.stderr
    [row] = study.export_run(news, "r")
    assert "Tolby" in " ".join(row["summary"])


def test_a_participant_answers_questions(url, workspace):
    qa_study(workspace, documents=4, no_summary=False, conditions=["unbounded"])
    flags = ["--endpoint", url, "--model", MODEL, "--max-tokens", 64]
    done = sumprog("study", "simulate", "s", *flags)
    assert done.returncode == 0, done.stderr
    copy = "s-by-SmolLM2-135M-Instruct"
    assert board(workspace, copy)["M1"].status == "finished"
    answers = [row["answer"] for row in exported(workspace, name=copy) if row["answer"]]
    replies = [json.loads(row["detail"]).get("reply") for row in exported(workspace, "log", copy)]
    assert answers
    assert all(any(answer in reply for reply in filter(None, replies)) for answer in answers)
