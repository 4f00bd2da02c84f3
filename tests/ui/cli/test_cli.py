import json
import os
import subprocess
import sys

import pytest

from tests.helpers import AWKWARD, ROOT, sumprog


def test_text_round_trips_under_an_ascii_locale(tmp_path):
    record = {"id": "007", "sentences": [AWKWARD], "reference": []}
    (tmp_path / "a.jsonl").write_text(json.dumps(record, ensure_ascii=False), encoding="utf-8")
    env = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    sumprog("--db", tmp_path / "x.db", "import", tmp_path / "a.jsonl", "--corpus", "c", env=env)
    done = sumprog("export", "corpus", "c", "--db", tmp_path / "x.db", env=env)
    assert json.loads(done.stdout) == record | {"references": []}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["evaluate", "nope"], "no run named 'nope'"),
        (["search", "news", "--run", "r", "--top-k", "0"], "top_k"),
        (["export", "corpus", "nope", "-o", "{out}"], "The workspace has: news"),
    ],
)
def test_a_mistake_prints_one_message_and_changes_nothing(news, tmp_path, arguments, message):
    kept = tmp_path / "kept.jsonl"
    kept.write_text("earlier")
    done = sumprog(*(argument.format(out=kept) for argument in arguments))
    assert (done.returncode, done.stdout, kept.read_text()) == (1, "", "earlier")
    assert message in done.stderr
    assert len(done.stderr.splitlines()) == 1


@pytest.mark.parametrize("command", [["list"], ["evaluate", "r"], ["study", "report", "s"]])
def test_a_mistyped_workspace_is_named_and_not_made(tmp_path, command):
    done = sumprog(*command, "--db", tmp_path / "typo" / "w.db")
    assert (done.returncode, (tmp_path / "typo").exists()) == (1, False)
    assert "There is no workspace at" in done.stderr


def test_a_comparison_on_few_documents_says_that_its_p_values_are_too_small(demo):
    command = ["evaluate", "demo-search", "--against", "demo-lead", "--latex"]
    few = sumprog(*command, "--limit", 2)
    assert "only 2 documents" in few.stderr and "% On only 2 documents" in few.stdout
    assert "On only" not in sumprog(*command, "--limit", 20).stdout


def test_a_study_is_made_from_a_file_and_gives_its_links(demo, tmp_path):
    (tmp_path / "s.toml").write_text('name = "s"\nrun = "demo-top-1"\nparticipants = 2')
    assert sumprog("study", "create", tmp_path / "s.toml").returncode == 0
    lines = sumprog("study", "links", "s", "--add", "1").stdout.splitlines()
    assert [line.partition("?")[0] for line in lines] == [
        f"P{number}\thttp://127.0.0.1:8501/" for number in (1, 2, 3)
    ]


def test_pages_import_neither_torch_nor_transformers():
    code = "import sys, ui.web.server; print(sorted({'torch', 'transformers'} & set(sys.modules)))"
    found = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, env=os.environ)
    assert found.strip() == b"[]"
